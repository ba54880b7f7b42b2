"""How the daemon's own process is watched: systemd, hung ticks, latency and its log."""
