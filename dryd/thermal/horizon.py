"""The air over the next few minutes, as a linear function of what is known and what is planned."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from math import ceil

import numpy as np

from dryd.api.thermal import ThermalModel
from dryd.thermal.chamber import LOAD, STATES, Array, Chamber, Chambers, chamber, follow
from dryd.thermal.discrete import AIR, PROBE

STORED, GIVEN = STATES, STATES + 1
"""What is known: a chamber's states, the element's heat, then the heat given, newest first."""

MOST_POINTS = 120

Stretches = Sequence[tuple[int, Chamber]]


@dataclass(frozen=True)
class Headroom:
    """The air with the heater off, and what a pulse adds to it, wherever that tells."""

    coasting: Array
    pulse: Array

    def power(self, known: Array, peak_c: float) -> float:
        """The pulse's most power that keeps the air under this rise."""
        return max(
            float(((peak_c - self.coasting.dot(known)) / self.pulse).min(initial=np.inf)), 0.0
        )


class Horizon:
    """Looks ahead in strides of whole periods. Temperatures are above ambient."""

    def __init__(self, model: ThermalModel, period_s: float, length_s: float, history: int) -> None:
        """`history` is for how many periods the heat given is known."""
        self.stride = ceil(length_s / period_s / MOST_POINTS)
        self.points = max(ceil(length_s / period_s / self.stride), 6)
        self.chambers = Chambers(model, self.stride * period_s)
        self._history = history

    def forecast(self, stretches: Stretches, shapes: Array) -> tuple[Array, Array]:
        """Two matrices: each stride ends with the air at coasting @ known + forced @ plan.

        `shapes` has a column for each number in a plan: the power that it gives in each stride.
        """
        knowns = GIVEN + ceil(max(each.delay for _, each in stretches)) + 1
        cases = np.eye(knowns + shapes.shape[1])
        powers = np.hstack([np.zeros((self.points, knowns)), shapes])
        stored, given = cases[STORED] / self.stride, cases[GIVEN:knowns][::-1]
        air = follow(stretches, cases[:, :STATES], stored, given, powers)[:, :, AIR]
        by_period = np.repeat(air[:, GIVEN:knowns] / self.stride, self.stride, axis=1)
        coasting = np.zeros((self.points, GIVEN + self._history))
        used = min(by_period.shape[1], self._history)
        coasting[:, :GIVEN], coasting[:, GIVEN : GIVEN + used] = air[:, :GIVEN], by_period[:, :used]
        return coasting, air[:, knowns:]

    def headroom(self, stretches: Stretches, held_s: float) -> Headroom:
        held = np.clip(held_s / self.chambers.period_s - np.arange(self.points), 0, 1)
        coasting, forced = self.forecast(stretches, held[:, None])
        felt = forced[:, 0] > 0.1 * forced.max()
        return Headroom(coasting[felt], forced[felt, 0])


def load_per_degree(model: ThermalModel, after_s: float) -> float:
    """The sudden load, as a share of full power, that moves the air by 1 °C in this time."""
    return -1 / chamber(model, model.fan, model.vent, after_s).transition.item(AIR, LOAD)


@lru_cache(maxsize=8)
def pulse_per_degree(air: Chamber) -> float:
    """The seconds at full power that lift the reading by 1 °C at its peak."""
    here, points = air.model, 40
    stride_s = (3 * here.response_s + 30) / points
    coarse, powers = chamber(here, here.fan, here.vent, stride_s), np.eye(points)[:, :1]
    past = np.zeros((ceil(coarse.delay) + 1, 1))
    states = follow([(points, coarse)], np.zeros((1, STATES)), np.zeros(1), past, powers)
    return stride_s / float(states[:, 0, PROBE].max())
