"""How long a plan of setpoints takes to run a product's clock on, as `Air` keeps it."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise

from dryd.weighing.air import warmth

UNHEATED_C = 30.0
"""The air's assumed temperature while a recipe has the heater off."""
_PIECE_C = 2.0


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
