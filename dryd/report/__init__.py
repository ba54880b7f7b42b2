"""Stored runs as pages, figures and exports."""
