"""The one reader of drying curves from tables."""
