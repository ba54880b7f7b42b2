"""The readings of an experiment so far."""

from bisect import bisect_left

import numpy as np


class Trace:
    def __init__(self) -> None:
        self.times_s: list[float] = []
        self.readings_c: list[float] = []
        self._moved_s = 0.0

    @property
    def now_s(self) -> float:
        return self.times_s[-1]

    @property
    def reading_c(self) -> float:
        """The middle one of the last three, so that one wild reading decides nothing."""
        last_c = sorted(self.readings_c[-3:])
        return last_c[len(last_c) // 2]

    @property
    def period_s(self) -> float:
        return self.times_s[-1] - self.times_s[-2]

    @property
    def still_s(self) -> float:
        """How long every reading has been exactly the same."""
        return self.now_s - self._moved_s

    def add(self, time_s: float, reading_c: float) -> None:
        if self.readings_c[-1:] != [reading_c]:
            self._moved_s = time_s
        self.times_s.append(time_s)
        self.readings_c.append(reading_c)

    def slope_c_per_s(self, window_s: float) -> float:
        first = min(bisect_left(self.times_s, self.now_s - window_s), len(self.times_s) - 2)
        times_s = np.array(self.times_s[first:])
        times_s -= times_s.mean()
        return float(times_s @ self.readings_c[first:] / max(times_s @ times_s, 1e-9))
