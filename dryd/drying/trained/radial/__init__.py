"""The radial basis model, `rbf`, and the microwave model that it can learn from."""
