"""A model's steady curves, tabulated once, and followed through air whose temperature changes.

At each change the product is taken to have dried at the new temperature all along, for however
long gives its present moisture.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

import numpy as np

from dryd.api import PastCurve
from dryd.drying.conditions import TEMPERATURE, Value
from dryd.drying.curve import Array
from dryd.drying.trained.model import Model
from dryd.weighing.air import USUAL_ENERGY_KJ_MOL, warmth
from dryd_plugins.estimators.kinetics.thermal_time import UNHEATED_C

_TEMPERATURES = 21
_SHARES = np.linspace(0.0, 1.0, 121) ** 2  # of a curve's length: closer where it bends most
_RAMP_PIECES = 4
_MOST_PIECES = 48
_LEAST_DB = 1e-4


class SteadyCurves:
    """Progress is -ln(M), which only rises. It stops where the trained curves do."""

    def __init__(self, model: Model, values: Mapping[str, Value], scale: float) -> None:
        self.air = model.find(TEMPERATURE)
        low_c, high_c = (self.air.low, self.air.high) if self.air else (0.0, 0.0)
        self._air_c = np.unique(np.linspace(low_c, high_c, _TEMPERATURES))
        each = [{**values, TEMPERATURE: float(air_c)} for air_c in self._air_c]
        self._time_s = np.array([model.reach_s(at) * _SHARES for at in each])
        moisture_db = scale * np.array(list(map(model.moisture, each, self._time_s)))
        progress = np.maximum.accumulate(-np.log(np.maximum(moisture_db, _LEAST_DB)), axis=1)
        self._progress = progress + 1e-9 * _SHARES
        self.start = float(progress[:, 0].min())

    def _curve(self, air_c: float) -> tuple[Array, Array]:
        """Times and progress. Outside the trained range, the nearest curve at Arrhenius's pace."""
        place = float(np.interp(air_c, self._air_c, np.arange(len(self._air_c))))
        below, above, share = math.floor(place), math.ceil(place), place % 1
        time_s, progress = (
            table[below] + share * (table[above] - table[below])
            for table in (self._time_s, self._progress)
        )
        if self.air and not self.air.low <= air_c <= self.air.high:
            time_s *= math.exp(USUAL_ENERGY_KJ_MOL * (warmth(self._air_c[below]) - warmth(air_c)))
        return time_s, progress

    def after(self, progress: float, air_c: float, duration_s: float) -> tuple[float, bool]:
        """The progress then, and whether that is past the end of the trained curves."""
        time_s, curve = self._curve(air_c)
        then_s = np.interp(progress, curve, time_s) + duration_s
        return max(float(np.interp(then_s, time_s, curve)), progress), bool(then_s > time_s[-1])

    def time_to(
        self,
        progress: float,
        goals: Sequence[float],
        setpoints: Sequence[tuple[float, float | None]],
    ) -> list[float]:
        """Seconds along the setpoints to each rising goal, as far as the trained curves go."""
        found: list[float] = []
        elapsed_s = 0.0
        for length_s, air_c in _pieces(setpoints):
            time_s, curve = self._curve(air_c)
            now_s, *goals_s = np.interp([progress, *goals], curve, time_s).tolist()
            for goal, goal_s in list(zip(goals, goals_s, strict=True))[len(found) :]:
                if goal <= max(progress, curve[-1]) and goal_s - now_s <= length_s:
                    found.append(elapsed_s + max(goal_s - now_s, 0.0))
            if len(found) == len(goals):
                break
            progress = max(float(np.interp(now_s + length_s, time_s, curve)), progress)
            elapsed_s += length_s
        return found

    def as_earlier_runs(self, air_c: float, thickness_mm: float | None) -> list[PastCurve]:
        """The coolest, middle and hottest curves. `air_c` stands in if temperature is no input."""
        rows = sorted({0, len(self._air_c) // 2, len(self._air_c) - 1})
        return [
            PastCurve(
                tuple(self._time_s[row, ::4].tolist()),
                tuple(np.exp(-self._progress[row, ::4]).tolist()),
                (float(self._air_c[row]) if self.air else air_c,) * len(_SHARES[::4]),
                thickness_mm,
            )
            for row in rows
        ]


def _pieces(setpoints: Sequence[tuple[float, float | None]]) -> Iterator[tuple[float, float]]:
    """Lengths and steady temperatures. A long intermittent recipe is cut short by its mean."""
    pieces = [(setpoints[0][0], setpoints[0][1])]
    for (start_s, start_c), (end_s, end_c) in pairwise(setpoints):
        if start_c is None or end_c is None or start_c == end_c:
            pieces.append((end_s - start_s, start_c))
        else:
            middles_c = np.linspace(start_c, end_c, 2 * _RAMP_PIECES + 1)[1::2].tolist()
            pieces += [((end_s - start_s) / _RAMP_PIECES, each_c) for each_c in middles_c]
    steady = [(s, UNHEATED_C if c is None else c) for s, c in pieces if s > 0]
    yield from steady[:_MOST_PIECES]
    if rest := steady[_MOST_PIECES:]:
        lengths_s, airs_c = np.transpose(rest)
        yield float(lengths_s.sum()), float(np.average(airs_c, weights=lengths_s))
    yield math.inf, UNHEATED_C if setpoints[-1][1] is None else setpoints[-1][1]
