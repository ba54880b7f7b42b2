"""What the air has been since loading, and a clock that runs faster in hotter air.

By that clock one drying curve serves every temperature. Its pace is Arrhenius's factor,
exp(energy · warmth), and 1 at 55 °C.
"""

import math
from bisect import bisect_left, bisect_right
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from dryd.api import Observation

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Degrees = TypeVar("Degrees", float, "NDArray[np.float64]")

REFERENCE_C = 55.0
USUAL_ENERGY_KJ_MOL = 30.0
"""An activation energy in the middle of those reported for foods."""
_UNHEATED_C = 38.0
_GAS_KJ_MOL_K = 8.314e-3
_WATER_KJ_MOL = 43.0  # the heat of evaporation, by which saturation rises with warmth
_ROOM_C, _ROOM_HUMIDITY = 25.0, 0.5  # the air that is taken to be heated, without a hygrometer
_MOST_MARKS = 1024
_ALIKE_FLOW = 0.15
_BRIEF_S, _UNLIKE_C = 300.0, 10.0


def warmth(temperature_c: Degrees) -> Degrees:
    """The logarithm of the pace, for each kJ/mol of activation energy."""
    return (1 / (REFERENCE_C + 273.15) - 1 / (temperature_c + 273.15)) / _GAS_KJ_MOL_K


def temperature_of(warmth: float) -> float:
    """The temperature in °C that has this warmth."""
    return 1 / (1 / (REFERENCE_C + 273.15) - warmth * _GAS_KJ_MOL_K) - 273.15


class Blown(NamedTuple):
    temperature_c: float
    fan: float
    vent: float

    def heats_like(self, other: "Blown") -> bool:
        """Whether both are heated, and so alike that the clock makes up for the difference."""
        return (
            min(self.temperature_c, other.temperature_c) >= _UNHEATED_C
            and abs(self.temperature_c - other.temperature_c) < _UNLIKE_C
            and abs(self.fan - other.fan) + abs(self.vent - other.vent) < _ALIKE_FLOW
        )


class Air:
    """Remembers more coarsely as the run grows long."""

    def __init__(self) -> None:
        self.temperature_c = REFERENCE_C
        self._pace: float | None = None
        self._now = (0.0, 0.0)  # drying time, and the clock's reading at the usual energy
        self._marks = [self._now]
        self._others: list[tuple[float | None, float, float]] = [
            (None, 1.0, 1.0)
        ]  # humidity, fan, vent
        self._spacing_s = 30.0
        self.gaps_s: list[float] = []  # when each long gap in control ended

    @property
    def measured(self) -> bool:
        return self._pace is not None

    def observe(self, seen: Observation) -> None:
        before, drying_s, temperature_c = self._pace, seen.drying_s, seen.temperature_c
        if seen.after_gap and not self._unchanged(seen):
            self.gaps_s.append(drying_s)
        if temperature_c is not None and (temperature_c != self.temperature_c or before is None):
            self.temperature_c = temperature_c
            self._pace = math.exp(USUAL_ENERGY_KJ_MOL * warmth(temperature_c))
        pace, (last_s, reading_s) = self._pace or 1.0, self._now
        if drying_s <= last_s:
            return
        self._now = (drying_s, reading_s + (drying_s - last_s) * (pace + (before or pace)) / 2)
        if drying_s - self._marks[-1][0] >= self._spacing_s:
            self._marks.append(self._now)
            fan, vent = (1.0 if each is None else each for each in (seen.fan, seen.vent))
            self._others.append((seen.humidity, fan, vent))
            if len(self._marks) > _MOST_MARKS:
                del self._marks[1::2], self._others[1::2]
                self._spacing_s *= 2

    def _unchanged(self, seen: Observation) -> bool:
        """Air that is still as hot shows that a gap was brief."""
        least_c = max(self.temperature_c - _UNLIKE_C, _UNHEATED_C)
        return seen.drying_s - self._now[0] < _BRIEF_S and (seen.temperature_c or 0.0) > least_c

    def clock_s(self, drying_s: float) -> float:
        """The clock's reading then, for the usual activation energy."""
        if drying_s >= self._now[0]:
            return self._now[1] + (drying_s - self._now[0]) * (self._pace or 1.0)
        index = bisect_right(self._marks, (max(drying_s, 0.0), math.inf))
        start_s, start = self._marks[index - 1]
        end_s, end = self._marks[index] if index < len(self._marks) else self._now
        return start + (end - start) * (drying_s - start_s) / (end_s - start_s)

    def mean_warmth(self, start_s: float, end_s: float) -> float:
        """The steady warmth that dries as much as the air did between these times."""
        if end_s - start_s < 1e-3:
            return warmth(self.temperature_c)
        pace = (self.clock_s(end_s) - self.clock_s(start_s)) / (end_s - start_s)
        return math.log(pace) / USUAL_ENERGY_KJ_MOL

    def mean_c(self, start_s: float, end_s: float) -> float:
        return temperature_of(self.mean_warmth(start_s, end_s))

    def elapsed_s(self, start_s: float, end_s: float, energy_kj_mol: float) -> float:
        """How far the clock of a product with this activation energy ran between these times."""
        pace = math.exp(energy_kj_mol * self.mean_warmth(start_s, end_s))
        return max(end_s - start_s, 0.0) * pace

    def humidity_at(self, drying_s: float) -> float:
        """Relative humidity over the last tenth of the time until then: measured, or assumed."""
        first, last = (bisect_left(self._marks, (s, 0.0)) for s in (0.9 * drying_s, drying_s))
        read = [each for each, _, _ in self._others[first:last] if each is not None]
        warmer = self.mean_warmth(0.9 * drying_s, drying_s) - warmth(_ROOM_C)
        assumed = _ROOM_HUMIDITY * math.exp(-_WATER_KJ_MOL * warmer)
        return min(max(sum(read) / len(read) if read else assumed, 0.01), 0.95)

    def blown(self, start_s: float, end_s: float) -> Blown:
        """Its mean temperature between these times, and its fan and vent at the end."""
        _, fan, vent = self._others[bisect_right(self._marks, (max(end_s, 0.0), math.inf)) - 1]
        return Blown(self.mean_c(start_s, end_s), fan, vent)

    def changed_s(self, drying_s: float) -> float:
        """When, up to then, the clock last lost track of the drying."""
        return max((each_s for each_s in self.gaps_s if each_s <= drying_s), default=0.0)
