"""Eases any controller up a large rise, so that an error in its model cannot overshoot far.

Overshoot grows with the speed at which the air arrives. So the controller is shown the plan less
a margin, which shrinks ever more slowly until it is gone. Small steps pass through untouched.
"""

from collections.abc import Mapping
from math import exp, inf

import numpy as np

from dryd.api import PREVIEW_PERIODS, AirflowAware, Controller, Setpoints, Situation, ThermalModel

LARGE_RISE_C = 7.0
"""A step that leaves the air further than this below the setpoint is eased."""

LARGE_UPSET_C = 12.0
"""So is a gap of this size from any other cause, such as a long-open door."""

JUMP_C = 1.0
"""A setpoint that rises more than this in one period has stepped."""

FIRST_STEP_C = 4.0
"""How much of a large rise is shown at once."""

PAST_C = 0.2
"""The margin decays toward this much past zero, so that it ends."""


class SoftStart:
    """A controller round another. Once the air has arrived, it costs a few comparisons a step."""

    def __init__(self, controller: Controller, model: ThermalModel, period_s: float) -> None:
        self.controller = controller
        self._aware = controller if isinstance(controller, AirflowAware) else None
        self._model, self._period_s = model, period_s
        self._goal_c = -inf
        self._margin_c = self._command = 0.0
        self._pace(model.fan)

    def foresee(self, situation: Situation) -> None:
        if situation.ahead[0].fan != self._fan:
            self._pace(situation.ahead[0].fan)
        if self._aware:
            self._aware.foresee(situation)

    def _pace(self, fan: float) -> None:
        self._fan, period_s = fan, self._period_s
        response_s = self._model.at(fan, self._model.vent).response_s + period_s
        # From 80 s for a quick dryer to 145 s for a heavy one, which must still warm up in time.
        taper_s = 16.5 * response_s**0.5
        self._decay = exp(-period_s / taper_s)
        self._taper = self._decay ** np.arange(PREVIEW_PERIODS)
        self._ahead = round(1.5 * taper_s / period_s)

    def step(self, temperature_c: float, setpoints_c: Setpoints) -> float:
        goal_c = float(setpoints_c[0])
        gap_c, moved_c = goal_c - temperature_c, goal_c - self._goal_c
        self._goal_c = goal_c
        ahead = self._ahead if self._ahead < len(setpoints_c) else -1
        if setpoints_c[ahead] > goal_c + LARGE_RISE_C:
            # A controller that saw the whole rise coming would race at it before it is eased.
            setpoints_c = np.minimum(setpoints_c, goal_c + FIRST_STEP_C)
        if gap_c > LARGE_RISE_C and (
            moved_c > JUMP_C or (gap_c > LARGE_UPSET_C and not self._margin_c)
        ):
            self._margin_c = gap_c - FIRST_STEP_C
        elif self._margin_c:
            shrunk_c = (self._margin_c + PAST_C) * self._decay - PAST_C + min(moved_c, 0.0)
            # The margin waits for air that lags far behind, as it does in a full dryer.
            self._margin_c = max(0.0, shrunk_c, (gap_c - FIRST_STEP_C) / 2)
        if self._margin_c:
            setpoints_c = self._eased(setpoints_c)
        self._command = self.controller.step(temperature_c, setpoints_c)
        return self._command

    def _eased(self, setpoints_c: Setpoints) -> Setpoints:
        eased_c = np.full(PREVIEW_PERIODS, setpoints_c[-1], dtype=float)
        eased_c[: len(setpoints_c)] = setpoints_c[:PREVIEW_PERIODS]
        eased_c -= np.maximum((self._margin_c + PAST_C) * self._taper - PAST_C, 0.0)
        return eased_c

    def applied(self, heater: float, *, learn: bool = True) -> None:
        if heater < self._command / 2:
            # Power is being withheld, so any large rise begins afresh from the next reading.
            self._goal_c = -inf
        self.controller.applied(heater, learn=learn)

    def start(self, temperature_c: float, heater: float) -> None:
        self._goal_c, self._margin_c = temperature_c, 0.0
        self.controller.start(temperature_c, heater)

    def diagnostics(self) -> Mapping[str, float]:
        return self.controller.diagnostics()
