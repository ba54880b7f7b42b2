"""Estimates the air, the heat stored round it, and the load on it.

A Kalman filter is linear, so its estimate is the sum of two parts: what the readings alone would
give, and what the heater alone would, times its gain. The filter is run on the reading and on the
heat at every candidate dead time, as columns of one table. The estimate for any gain and dead time
is then a sum of two columns, so `Adaptation` can change its mind at any moment, and no history
needs replaying.
"""

from math import exp

import numpy as np

from dryd.api import ThermalModel
from dryd.thermal.chamber import LOAD, Chamber, Chambers
from dryd.thermal.discrete import AIR, PROBE, TRAY, steady_state
from dryd.thermal.horizon import GIVEN, STORED
from dryd_plugins.controllers.mpc.adaptation import Adaptation
from dryd_plugins.controllers.mpc.dynamics import (
    ACCEPTED,
    FADING,
    FADING_S,
    FILTERED,
    HEAT,
    MAINS,
    SWELL,
    Dynamics,
)
from dryd_plugins.controllers.mpc.qp import Vector
from dryd_plugins.controllers.mpc.temper import temper_for
from dryd_plugins.controllers.mpc.upsets import Upsets

MOST_STRENGTH = 5000.0
WARMEST_ROOM_C = 5.0  # over the model's ambient; air warmer than that is taken to be cooling
DOOR_WANDER = 4.0  # times the usual
# A sudden heavy loss of heat is most often a door, and heat sent to meet it would arrive after it
# has closed. So only this much of a new load is planned for at once, and as much again each time.
FRESH_LOAD_C = 8.0
FRESH_LOAD_S = 40.0
DOOR_C, LOADING_DOOR_C = 3.0, 5.0  # of a door's drop that is met, and none is accepted
BATCH_SHARE = 0.3  # of the dryer's own loss: the likely load of a fresh batch, and its spread
BATCH_FADES = 0.5
BATCH_S = 100.0  # for which any load is taken as the batch's

# The table's columns: the covariance (which one update serves too), the reading, the candidates.
READING = FILTERED


class Observer:
    def __init__(self, model: ThermalModel, period_s: float) -> None:
        self._model, self._period_s = model, period_s
        self.chambers = Chambers(model, period_s)
        self.adaptation = Adaptation(model, period_s)
        self.upsets = Upsets(period_s, 0.0 if model.eddy_c else model.rmse_c)
        self.history = self.chambers.longest_delay + self.adaptation.offsets[-1]
        self.load = 0.0
        self.fresh = 0.0  # of the load, beyond what has been accepted
        self._made: dict[Chamber, Dynamics] = {}
        self.air = self._dynamics(self.chambers.at(model.fan, model.vent))
        self._heater = np.zeros(GIVEN + self.history)  # laid out as what is known, at a gain of 1
        self._table = np.zeros((HEAT + 1, READING + 1 + len(self.adaptation.offsets)))
        self._accept_rate = 1 - exp(-period_s / FRESH_LOAD_S)
        self._batch_s = 0.0  # left

    def set_air(self, fan: float, vent: float) -> None:
        chamber, before = self.chambers.felt(fan, vent), self.air.chamber
        if chamber is not before:
            self.air = self._dynamics(chamber)
            self._heater[GIVEN:] *= chamber.carried / before.carried
            moved = min(abs(1 - chamber.model.gain_c / before.model.gain_c), 1)
            doubt = temper_for(self._model).airflow_doubt * moved * self._loss()
            self._table[LOAD, LOAD] += doubt**2

    def expect_batch(self) -> None:
        """The door has shut on a load that is yet to be found."""
        table, batch = self._table, np.zeros(FILTERED)
        batch[[LOAD, FADING]] = BATCH_SHARE * self._loss() * np.array([1, -BATCH_FADES / FADING_S])
        table[LOAD, READING:] = table[ACCEPTED, READING:]
        table[:FILTERED, READING] += batch
        table[:FILTERED, :FILTERED] += np.outer(batch, batch)
        self._batch_s = BATCH_S

    def start(self, temperature_c: float, power: float) -> None:
        """Steady, with whatever load makes this power hold this temperature."""
        chamber, table, per_rise = self.air.chamber, self._table, self.air.per_rise
        self._heater[STORED], self._heater[GIVEN:] = chamber.element_lag * power, power
        rise_c, held_c = temperature_c - self._model.ambient_c, chamber.model.gain_c * power
        table[:] = 0
        table[:LOAD, READING] = steady_state(chamber.model, rise_c, 0.0)
        table[TRAY, READING + 1 :] = steady_state(chamber.model, 0.0, power)[TRAY]
        table[[LOAD, ACCEPTED], READING] = -rise_c * per_rise
        table[[LOAD, ACCEPTED], READING + 1 :] = held_c * per_rise
        table[:LOAD, :LOAD] = self.upsets.noise_variance
        table[LOAD, LOAD] = per_rise**2
        self.upsets.forget()
        self.adaptation.forget()

    def start_unheated(self, temperature_c: float) -> None:
        self.start(temperature_c, 0.0)
        cooling_c = max(temperature_c - self._model.ambient_c - WARMEST_ROOM_C, 0.0)
        self._table[[LOAD, ACCEPTED], READING] += cooling_c * self.air.per_rise
        self._table[LOAD, LOAD] += (cooling_c * self.air.per_rise) ** 2

    def advance(self, power: float, door: bool) -> None:
        air, heater, table = self.air, self._heater, self._table
        heater[GIVEN + 1 :] = heater[GIVEN:-1]
        heater[STORED], given = air.chamber.element(heater.item(STORED), power)
        heater[GIVEN] = given
        self._batch_s -= self._period_s
        air.drift[LOAD, LOAD] = air.wander * (DOOR_WANDER**2 if door or self._batch_s > 0 else 1)
        air.drift[MAINS, MAINS] = air.mains * given**2
        table[HEAT, READING + 1 :] = air.arriving.dot(heater[GIVEN:])
        table = self._table = air.step.dot(table)
        table[:, :READING] = table[:, :READING].dot(air.transposed) + air.drift

    def correct(self, temperature_c: float, door: bool) -> None:
        table, upsets, adaptation = self._table, self.upsets, self.adaptation
        news_c = -table[PROBE]
        news_c[READING] += temperature_c - self._model.ambient_c
        own_c = -adaptation.gain * news_c.item(READING + 1 + adaptation.choice)
        noise = upsets.noise_variance
        variance = table.item(PROBE, PROBE) + noise
        surprise_c = news_c.item(READING) - own_c
        if upsets.is_glitch(surprise_c, variance):
            return
        if (strength := upsets.strength(surprise_c, own_c, variance, door)) > 0:
            table[:FILTERED, :READING] += self.air.upset * min(strength, MOST_STRENGTH)
            news_c[:READING] = -table[PROBE, :READING]
            variance = table.item(PROBE, PROBE) + noise
        if door or self._batch_s > 0:
            adaptation.forget()
        else:
            adaptation.learn(news_c[READING:], variance, upsets.doubt())
        table[:FILTERED] += (table[PROBE, :READING, None] / variance).dot(news_c[None])

    def known(self, door: bool, empty: bool) -> tuple[Vector, float]:
        """As a `Horizon` takes it, with as much of the load as it is wise to plan for; and how much
        of that would go with the door."""
        air, state = self.air, self._state()
        self.load = state.item(LOAD)
        self.fresh = self.load - state.item(ACCEPTED)
        if door:
            met = min(self.fresh, (LOADING_DOOR_C if empty else DOOR_C) * air.per_degree)
            rate = 0.0
        elif self._batch_s > 0:
            met, rate = self.fresh, min(5 * self._accept_rate, 1)
        else:
            met = min(self.fresh, max(FRESH_LOAD_C * air.per_rise, DOOR_C * air.per_degree))
            rate = self._accept_rate * (met / self.fresh if met < self.fresh else 1)
        air.step[ACCEPTED, LOAD], air.step[ACCEPTED, ACCEPTED] = rate, 1 - rate
        known = self.adaptation.gain * self._heater
        known[:LOAD] = state[:LOAD]
        faded = air.chamber.model.dead_time_s * state.item(FADING)
        known[LOAD] = self.load - self.fresh + met + faded - state.item(SWELL) / air.chamber.film
        return known, met if door else 0.0

    def _state(self) -> Vector:
        table, adaptation = self._table, self.adaptation
        return table[:, READING] + adaptation.gain * table[:, READING + 1 + adaptation.choice]

    def _loss(self) -> float:
        """The empty dryer's, as a load."""
        return max(self._state().item(AIR), 0.0) * self.air.per_rise

    def _dynamics(self, chamber: Chamber) -> Dynamics:
        if (made := self._made.get(chamber)) is None:
            if len(self._made) >= Chambers.MOST:
                self._made.clear()
            made = Dynamics(chamber, self._period_s, self.adaptation.offsets, self.history)
            self._made[chamber] = made
        return made
