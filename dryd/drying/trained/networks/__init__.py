"""The perceptrons, `mlp` and `deep-bed`, and how they are trained."""
