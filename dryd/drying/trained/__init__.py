"""Drying models that are trained: `mlp`, `deep-bed`, `rbf`, and the plain kinetics beside them.

The modules that predict need only numpy, since estimators load them in the daemon.
"""
