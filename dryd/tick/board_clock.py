"""Time as the board tells it."""

from dataclasses import dataclass

from dryd.api import PERIOD_S, Sample


@dataclass
class BoardClock:
    """Adds up across board resets, and across daemon restarts if it is stored."""

    total_ms: int = 0
    boot_id: int | None = None
    uptime_ms: int = 0

    def advance(self, sample: Sample) -> float:
        """Return the seconds since the previous sample. Across a reset, at least this many."""
        if sample.boot_id == self.boot_id and sample.uptime_ms > self.uptime_ms:
            step_ms = sample.uptime_ms - self.uptime_ms
        else:
            step_ms = max(sample.uptime_ms, round(PERIOD_S * 1000))
        self.total_ms += step_ms
        self.boot_id, self.uptime_ms = sample.boot_id, sample.uptime_ms
        return step_ms / 1000
