"""The work with results, as notebooks and commands call it. `dryd` itself offers these names."""
