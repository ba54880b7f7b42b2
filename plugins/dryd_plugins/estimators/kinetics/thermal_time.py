"""A clock that runs faster in hotter air, so that one drying curve serves every temperature.

Its pace is Arrhenius's factor, exp(energy · warmth), and 1 at 55 °C.
"""

import math
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import TypeVar

from dryd.drying.curve import Array

Degrees = TypeVar("Degrees", float, Array)

REFERENCE_C = 55.0
USUAL_ENERGY_KJ_MOL = 30.0
"""An activation energy in the middle of those reported for foods."""
UNHEATED_C = 30.0
"""The air's assumed temperature while a recipe has the heater off."""
_GAS_KJ_MOL_K = 8.314e-3
_MOST_MARKS = 1024
_PIECE_C = 2.0


def warmth(temperature_c: Degrees) -> Degrees:
    """The logarithm of the pace, for each kJ/mol of activation energy."""
    return (1 / (REFERENCE_C + 273.15) - 1 / (temperature_c + 273.15)) / _GAS_KJ_MOL_K


def temperature_of(warmth: float) -> float:
    """The temperature in °C that has this warmth."""
    return 1 / (1 / (REFERENCE_C + 273.15) - warmth * _GAS_KJ_MOL_K) - 273.15


class Clock:
    """Remembers the air's temperature since loading, more coarsely as the run grows long."""

    def __init__(self) -> None:
        self.temperature_c = REFERENCE_C
        self._pace: float | None = None
        self._now = (0.0, 0.0)  # drying time, and the clock's reading at the usual energy
        self._marks = [self._now]
        self._spacing_s = 30.0

    def advance(self, drying_s: float, temperature_c: float | None) -> None:
        before = self._pace
        if temperature_c is not None and (temperature_c != self.temperature_c or before is None):
            self.temperature_c = temperature_c
            self._pace = math.exp(USUAL_ENERGY_KJ_MOL * warmth(temperature_c))
        pace, (last_s, reading_s) = self._pace or 1.0, self._now
        if drying_s <= last_s:
            return
        self._now = (drying_s, reading_s + (drying_s - last_s) * (pace + (before or pace)) / 2)
        if drying_s - self._marks[-1][0] >= self._spacing_s:
            self._marks.append(self._now)
            if len(self._marks) > _MOST_MARKS:
                del self._marks[1::2]
                self._spacing_s *= 2

    def _reading_s(self, drying_s: float) -> float:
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
        pace = (self._reading_s(end_s) - self._reading_s(start_s)) / (end_s - start_s)
        return math.log(pace) / USUAL_ENERGY_KJ_MOL

    def elapsed_s(self, start_s: float, end_s: float, energy_kj_mol: float) -> float:
        """How far the clock of a product with this activation energy ran between these times."""
        pace = math.exp(energy_kj_mol * self.mean_warmth(start_s, end_s))
        return max(end_s - start_s, 0.0) * pace


def time_needed(
    clock_s: Sequence[float],
    setpoints: Sequence[tuple[float, float | None]],
    energy_kj_mol: float,
    offset: float = 0.0,
) -> list[tuple[float, float]]:
    """For each rising reading of the clock, how long the plan takes to it, and its mean warmth.

    `offset` is the warmth by which the air is expected to miss its setpoints.
    """

    def level(setpoint_c: float | None) -> float:
        return warmth(UNHEATED_C) if setpoint_c is None else warmth(setpoint_c) + offset

    def pieces() -> Iterator[tuple[float, float]]:
        yield setpoints[0][0], level(setpoints[0][1])
        for (start_s, start_c), (end_s, end_c) in pairwise(setpoints):
            if start_c is None or end_c is None or start_c == end_c:
                yield end_s - start_s, level(start_c)
                continue
            count = math.ceil(abs(end_c - start_c) / _PIECE_C)
            for index in range(count):
                middle_c = start_c + (end_c - start_c) * (index + 0.5) / count
                yield (end_s - start_s) / count, level(middle_c)
        yield math.inf, level(setpoints[-1][1])

    found: list[tuple[float, float]] = []
    elapsed_s = reading_s = weighted = 0.0
    for length_s, piece in pieces():
        pace = math.exp(energy_kj_mol * piece)
        while (wanted_s := clock_s[len(found)]) <= reading_s + pace * length_s:
            rest_s = wanted_s - reading_s
            mean = (weighted + rest_s * piece) / wanted_s if wanted_s > 0 else piece
            found.append((elapsed_s + rest_s / pace, mean))
            if len(found) == len(clock_s):
                return found
        elapsed_s += length_s
        reading_s += pace * length_s
        weighted += pace * length_s * piece
    raise ValueError("the clock's readings must be finite")
