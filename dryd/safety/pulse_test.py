"""Does the reading still answer the heater?

An open door, a dead heater and a probe on the floor all look like missing heat. To tell them apart,
the heater gives a pulse and then rests, which together add little heat, so the test is safe
whatever the cause. Air that is merely cooling follows a smooth curve, so the test fails only if the
reading has next to none of the wiggle that the model expects.
"""

from dataclasses import dataclass, field
from enum import Enum

import numpy as np

from dryd.safety.heat_balance import HeatBalance
from dryd.thermal.chamber import Array
from dryd.thermal.horizon import pulse_per_degree

BLOCKS = 16  # into which the readings are averaged, against noise
FEWEST_READINGS = 14
PULSE_C = 2.5
LEAST_WIGGLE_C = 0.05  # RMS, as expected
SILENT = 0.2  # of that
ANSWERED = 0.3


class Result(Enum):
    ANSWERED = "answered"
    MOVED = "moved"  # but not as the heater would make it
    FAINT = "faint"  # the pulse was too small to tell
    SILENT = "silent"


@dataclass
class PulseTest:
    base: float  # the power before and after
    ends_s: list[float]  # of the wait before the pulse, the pulse, the rest, and the wait after it
    time_s: float = 0.0
    blocks: list[list[float]] = field(default_factory=lambda: [[0.0] * 3 for _ in range(BLOCKS)])

    @classmethod
    def sized(cls, balance: HeatBalance, base: float, strength: float) -> "PulseTest":
        """One that moves the reading by about PULSE_C times `strength`, if it can do so soon."""
        here, period_s = balance.here, balance.period_s
        heat_s = strength * PULSE_C * pulse_per_degree(balance.seen.chamber)
        longest_s = strength * (15 + 0.2 * here.response_s + 2 * period_s)
        pulse_s = min(heat_s / max(1 - base, 0.01), longest_s)
        rest_s = min(heat_s / max(base, 0.01), longest_s)
        tail_s = 15 + balance.answer_s
        lengths_s = np.array([0.2 * tail_s, max(pulse_s, period_s), max(rest_s, period_s), tail_s])
        spare_s = max(FEWEST_READINGS * period_s - lengths_s.sum(), 0.0)
        lengths_s += spare_s * np.array([0.6, 0.0, 0.1, 0.3])
        return cls(base, np.cumsum(lengths_s).tolist())

    @property
    def power(self) -> float:
        before_s, pulse_s, rest_s, _ = self.ends_s
        if before_s <= self.time_s < rest_s:
            return float(self.time_s < pulse_s)
        return self.base

    def observe(self, balance: HeatBalance, step_s: float) -> Result | None:
        """None until it is over."""
        block = self.blocks[min(int(BLOCKS * self.time_s / self.ends_s[-1]), BLOCKS - 1)]
        block[:] = block[0] + 1, block[1] + balance.reading_c, block[2] + balance.blind.reading_c
        self.time_s += step_s
        if self.time_s < self.ends_s[-1]:
            return None
        counts, *sums = np.array([block for block in self.blocks if block[0]]).T
        curves_c = np.transpose(sums / counts)
        times_s = (np.cumsum(counts) - counts / 2) * self.ends_s[-1] / counts.sum()
        fall = np.exp(-times_s / max(balance.here.probe_lag_s, times_s[0]))

        def wiggles_c(degree: int) -> Array:
            """Seen and expected, less a polynomial and what a probe makes of a sudden fall."""
            smooth = np.column_stack([np.vander(times_s / times_s[-1], degree + 1), fall])
            return np.transpose(curves_c - smooth @ np.linalg.lstsq(smooth, curves_c)[0])

        seen_c, expected_c = wiggles_c(3)
        # A slow dryer's wiggle is itself much like a cubic, so a stiffer curve may show it better.
        for rough_c, wanted_c in ((seen_c, expected_c), wiggles_c(2)):
            silent = max(rough_c.std(), SILENT * LEAST_WIGGLE_C) < SILENT * wanted_c.std()
            if silent and seen_c.std() < 2 * SILENT * expected_c.std():
                return Result.SILENT
        if expected_c.std() < LEAST_WIGGLE_C or balance.at_room:
            return Result.FAINT
        share = seen_c @ expected_c / (expected_c @ expected_c)
        alike = share * expected_c.std() > 0.7 * seen_c.std()
        return Result.ANSWERED if share > ANSWERED and alike and not balance.cold else Result.MOVED
