"""The supervisor and its rules."""
