"""The thermal model in the form that survives a change of airflow.

Heat is counted in shares of the heater's full power, which no setting changes. The element is kept
apart from the chamber, since a change of fan reaches the air at once, but the element's answer to
it only a dead time later.
"""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import exp

import numpy as np
from numpy.typing import NDArray

from dryd.api.thermal import ThermalModel
from dryd.thermal.discrete import ELEMENT, discretise

Array = NDArray[np.float64]

LOAD = 4
"""After air, trays, walls and probe comes the heat that a product takes at the model's own fan."""
STATES = 5
FAN_S = 2.0  # from a new setting of fan or vent until the air follows
EDDY_S = 7.0  # about how long an eddy stays at the probe


@dataclass(frozen=True, eq=False)
class Chamber:
    """One period at one airflow: x[k+1] = transition x[k] + heat * given[k - delay]."""

    model: ThermalModel  # at this airflow
    film: float  # what a load of one takes here
    carried: float  # a change of airflow scales the heat on its way by the ratio of these
    transition: Array
    heat: Array
    delay: float  # in periods
    element_lag: float  # in periods
    kept: float  # of the heat stored in the element

    def element(self, stored: float, power: float) -> tuple[float, float]:
        """The heat left in the element after a period at this power, and the heat that it gave."""
        left = self.kept * stored + self.element_lag * (1 - self.kept) * power
        return left, power + stored - left


def chamber(model: ThermalModel, fan: float, vent: float, period_s: float) -> Chamber:
    here, film = model.at(fan, vent), model.film(fan)
    system = discretise(replace(here, element_lag_s=0.0, dead_time_s=0.0), period_s)
    transition = np.eye(STATES)
    transition[:LOAD, :LOAD] = system.transition[:LOAD, :LOAD]
    transition[:LOAD, LOAD] = -system.load[:LOAD] * here.gain_c * film
    lag = here.element_lag_s / period_s
    # The instant element is taken to be at its power already.
    heat = np.append(system.newer[:LOAD] + here.gain_c * system.transition[:LOAD, ELEMENT], 0.0)
    delay = here.dead_time_s / period_s
    kept = exp(-1 / lag) if lag else 0.0
    return Chamber(here, film, model.carried(fan), transition, heat, delay, lag, kept)


class Chambers:
    """A model's chambers, each made when it is first asked for."""

    MOST = 64

    def __init__(self, model: ThermalModel, period_s: float) -> None:
        self.model, self.period_s = model, period_s
        self.longest_delay = int(model.at(0.0, model.vent).dead_time_s / period_s) + 3
        self.lateness = round(FAN_S / period_s)
        self._made: dict[tuple[float, float], Chamber] = {}
        self._settings: deque[tuple[float, float]] = deque(maxlen=self.lateness + 1)

    def felt(self, fan: float, vent: float) -> Chamber:
        """Given each period's settings in turn, the chamber that the air was like in it."""
        self._settings.append((fan, vent))
        return self.at(*self._settings[0])

    def at(self, fan: float, vent: float) -> Chamber:
        if (found := self._made.get((fan, vent))) is None:
            if len(self._made) >= self.MOST:
                self._made.clear()
            found = self._made[fan, vent] = chamber(self.model, fan, vent, self.period_s)
        return found


def _accumulate(transition: Array, first: Array, pushes: Array) -> Array:
    """Every x[k+1] = transition x[k] + pushes[k], in place. Each pass doubles the reach."""
    size, leap, reach = len(transition), transition.T, 1
    pushes[0] += first @ leap
    while reach < len(pushes):
        pushes[reach:] += (pushes[:-reach].reshape(-1, size) @ leap).reshape(pushes[reach:].shape)
        leap, reach = leap @ leap, 2 * reach
    return pushes


def follow(
    stretches: Sequence[tuple[int, Chamber]],
    state: Array,
    stored: Array,
    given: Array,
    powers: Array,
) -> Array:
    """The states after each period, by period, case and state, for many cases at once.

    `stretches` says how many periods each airflow lasts. For each case there is a row of `state`,
    a heat `stored` in the element, a column of heat `given` so far (oldest first, and reaching back
    past the longest delay) and a column of `powers` to come.
    """
    past = len(given)
    given = np.concatenate([given, powers])
    parts, begin, before = [], 0, stretches[0][1]
    for periods, each in stretches:
        end = begin + periods
        given[: past + begin] *= each.carried / before.carried
        filling = each.element_lag * (1 - each.kept) * powers[begin:end, :, None]
        left = _accumulate(np.array([[each.kept]]), stored[:, None], filling)[:, :, 0]
        given[past + begin : past + end] += np.concatenate([stored[None], left[:-1]]) - left
        whole, fraction = divmod(each.delay, 1)
        first = past + begin - int(whole)
        arriving = (1 - fraction) * given[first : first + periods]
        arriving += fraction * given[first - 1 : first - 1 + periods]
        parts.append(_accumulate(each.transition, state, arriving[:, :, None] * each.heat))
        state, stored, begin, before = parts[-1][-1], left[-1], end, each
    return np.concatenate(parts)
