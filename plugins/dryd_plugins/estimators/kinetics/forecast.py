"""Carries a weighing forward along a learnt drying curve: to now, and on to a target."""

import math
from bisect import bisect_right
from collections.abc import Sequence

import numpy as np

from dryd.api import Interval
from dryd.api.estimator import Z90
from dryd_plugins.estimators.kinetics.drying_pace import EDGES, MIDDLES, STAGES, Belief, stage_spans
from dryd_plugins.estimators.kinetics.thermal_time import time_needed

_EDGES: list[float] = EDGES[:-1].tolist()
_LEAST_RATIO = 1e-4


def progress_of(moisture_db: float, initial_db: float) -> float:
    return -math.log(min(max(moisture_db / initial_db, _LEAST_RATIO), 1.0))


class Forecast:
    """Quick enough for the tick. Ranges are log-normal, from the belief's covariance."""

    def __init__(self, belief: Belief) -> None:
        self.energy_kj_mol = max(float(belief.mean[-1]), 0.0)
        self._belief = belief
        self._slowness_s = np.exp(belief.mean[:-1])
        self._slowness: list[float] = self._slowness_s.tolist()
        ends_s = np.cumsum(self._slowness_s * np.diff(EDGES))
        self._starts_s: list[float] = [0.0, *ends_s[:-1].tolist()]

    def clock_s(self, progress: float) -> float:
        """The clock's reading when the curve has come this far."""
        stage = bisect_right(_EDGES, progress) - 1
        return self._starts_s[stage] + (progress - _EDGES[stage]) * self._slowness[stage]

    def after(self, progress: float, clock_s: float) -> float:
        """The progress once the clock has run on by this much."""
        reading_s = self.clock_s(progress) + clock_s
        stage = bisect_right(self._starts_s, reading_s) - 1
        return _EDGES[stage] + (reading_s - self._starts_s[stage]) / self._slowness[stage]

    def progress_per_s(self, progress: float, warmth: float) -> float:
        log_slowness = np.interp(progress, MIDDLES, self._belief.mean[:-1])
        return math.exp(self.energy_kj_mol * warmth - log_slowness)

    def doubt(self, start: float, end: float, warmth: float) -> float:
        """The factor by which the pace from `start` to `end` may be out, nine times in ten."""
        weights = np.empty(STAGES + 1)
        weights[:-1] = stage_spans(start, max(end, start + 1e-6)) * self._slowness_s
        weights[:-1] /= weights[:-1].sum()
        weights[-1] = -warmth
        return math.exp(Z90 * math.sqrt(weights @ self._belief.covariance @ weights))

    def time_at_rate(
        self, start: float, end: float, share_per_s: float, pace: float, warmths: Sequence[float]
    ) -> Interval:
        """Seconds, if this share of the initial water leaves each second that two warmths allow."""
        edges = np.clip(np.append(EDGES[:-1], np.inf), start, max(start, end))
        steady_s = -np.diff(np.exp(-edges)) / share_per_s
        clock_s = np.diff(edges) * self._slowness_s / pace
        slowest_s, quickest_s = (clock_s * math.exp(-self.energy_kj_mol * w) for w in warmths)
        doubt = self.doubt(start, end, warmths[1])
        return Interval(
            *(
                float(np.clip(steady_s, quickest_s * factor, slowest_s * factor).sum())
                for factor in (1.0, 1 / doubt, doubt)
            )
        )

    def time_to(
        self,
        start: float,
        end: float,
        done_s: float,
        pace: float,
        setpoints: Sequence[tuple[float, float | None]],
        offset: float,
    ) -> Interval:
        """Seconds along these setpoints, when the clock has run `done_s` since `start`."""
        clock_s = max(self.clock_s(end) - self.clock_s(start), 0.0)

        def needed(*readings_s: float) -> list[tuple[float, float]]:
            left_s = [max(reading_s - done_s, 0.0) / pace for reading_s in readings_s]
            return time_needed(left_s, setpoints, self.energy_kj_mol, offset)

        [(value_s, warmth)] = needed(clock_s)
        doubt = self.doubt(start, end, warmth)
        (low_s, _), (high_s, _) = needed(clock_s / doubt, clock_s * doubt)
        return Interval(value_s, low_s, high_s)
