"""Notifications and heartbeats."""
