"""Masses: the operator's entries, their screening, the load cell and the tray."""
