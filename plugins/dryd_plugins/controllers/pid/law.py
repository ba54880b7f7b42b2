"""The incremental PID law, and the controller that runs it with fixed gains."""

from collections.abc import Callable, Mapping
from typing import Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from dryd.api import ControllerSetup, Setpoints, Situation, ThermalModel
from dryd_plugins.controllers.pid.rules import Gains, derivative_filter_s

Value = TypeVar("Value", float, NDArray[np.float32])
"""One loop's number, or the same for many loops simulated together."""

ROUNDING = 0.01
"""Applied power further than this from the command means that the command was overruled."""


class Law(Generic[Value]):
    """u(k) = u(k-1) + Δ(kp e) + ki e T + Δ(kd s), where s is a filtered slope.

    With fixed gains this is the usual incremental form. Changing gains stay inside the differences,
    or a move made with one gain and taken back with another would leave a false offset.

    The slope is the error's if `kick` is set, and otherwise the falling reading's. `demand` is
    never clipped, since a clipped move would later be taken back in full. It relaxes toward the
    power really applied, at the pace of the integral time: the integral then follows the heat that
    the dryer holds, and cannot wind up.
    """

    demand: Value
    applied: Value  # its owner sets this after each step
    terms: tuple[Value, Value, Value]  # the last move's derivatives with respect to the gains
    _error_c: Value
    _signal_c: Value
    _slope: Value
    _direct: Value  # kp e + kd s

    def __init__(self, usual: Gains, filter_s: float, period_s: float, kick: bool = False) -> None:
        self._period_s = period_s
        self._kick = kick
        self.pace(usual, filter_s)

    def pace(self, usual: Gains, filter_s: float) -> None:
        period_s = self._period_s
        self._smoothing = period_s / (filter_s + period_s)
        self._tracking = usual.ki * period_s / (usual.kp + usual.ki * period_s)

    def settle(self, reading_c: Value, heater: Value) -> None:
        self.demand = self.applied = heater
        self._error_c = self._slope = self._direct = 0 * reading_c
        self._signal_c = self._error_c if self._kick else -reading_c

    def step(
        self, kp: Value, ki: Value, kd: Value, error_c: Value, reading_c: Value, integrate: bool
    ) -> Value:
        signal_c = error_c if self._kick else -reading_c
        bend = self._smoothing * ((signal_c - self._signal_c) / self._period_s - self._slope)
        slope, area = self._slope + bend, error_c * self._period_s
        direct = kp * error_c + kd * slope
        move = direct - self._direct
        if integrate:
            move += ki * area + self._tracking * (self.applied - self.demand)
        self.terms = error_c - self._error_c, area, bend
        self._error_c, self._signal_c, self._slope, self._direct = error_c, signal_c, slope, direct
        self.demand = self.demand + move
        return self.demand

    @property
    def integral(self) -> Value:
        return self.demand - self._direct

    def unwind(self) -> None:
        """Let the integral follow the applied power for one period, whatever the error."""
        self.demand = self.demand + self._tracking * (self.applied - self.integral)


class Pid:
    """Aims at the setpoint one dead time ahead, the first that its command can affect.

    It works in power, so that a regulator's curve does not change its gains. At each change of fan
    or vent it takes the gains for the new airflow, and scales its integral by the new loss.
    """

    def __init__(
        self,
        rule: Callable[[ThermalModel, float], Gains],
        setup: ControllerSetup,
        kick: bool = False,
    ) -> None:
        self._rule, self._period_s = rule, setup.period_s
        self._model = self._here = setup.model
        self._law: Law[float] = Law(rule(setup.model, setup.period_s), 0.0, setup.period_s, kick)
        self._lead = (setup.model.dead_time_s + 0.3 * setup.model.element_lag_s) / setup.period_s
        self._command = 0.0
        self._started = False
        self._learn = True
        self._schedule(setup.model)

    def foresee(self, situation: Situation) -> None:
        before, (_, fan, vent) = self._here, situation.ahead[0]
        for later in situation.ahead[1:]:
            if later.periods <= self._lead:  # heat that is sent now meets that airflow
                _, fan, vent = later
        if (fan, vent) != (before.fan, before.vent):
            self._schedule(self._model.at(fan, vent))
            if self._started:
                holding = min(max(self._law.integral, 0.0), 1.0)
                self._law.demand += min(holding * before.gain_c / self._here.gain_c, 1.0) - holding

    def _schedule(self, here: ThermalModel) -> None:
        self._here, self._ahead = here, round(here.dead_time_s / self._period_s)
        gains = self._rule(here, self._period_s)
        self._law.pace(gains, derivative_filter_s(gains))
        self._gains: tuple[float, float, float] = gains

    def step(self, temperature_c: float, setpoints_c: Setpoints) -> float:
        reading_c = float(temperature_c)
        if not self._started:
            self.start(reading_c, 0.0)
        target_c = float(setpoints_c[self._ahead if self._ahead < len(setpoints_c) else -1])
        kp, ki, kd = self._gains_for(target_c, reading_c)
        demand = self._law.step(kp, ki, kd, target_c - reading_c, reading_c, self._learn)
        self._learn = True
        self._command = self._law.applied = 0.0 if demand < 0 else 1.0 if demand > 1 else demand
        return self._model.heater_for(self._command)

    def _gains_for(self, target_c: float, reading_c: float) -> tuple[float, float, float]:
        return self._gains

    def applied(self, heater: float, *, learn: bool = True) -> None:
        power = self._model.power(heater)
        self._law.applied, self._learn = power, learn
        if not learn and power < self._command - ROUNDING and power < self._law.integral:
            # The dryer is losing heat that a frozen integral would take for granted.
            self._law.unwind()

    def start(self, temperature_c: float, heater: float) -> None:
        self._started = True
        self._law.settle(temperature_c, self._model.power(heater))

    def diagnostics(self) -> Mapping[str, float]:
        """The gains, in the units of the options: percent of heater power, °C and seconds."""
        kp, ki, kd = self._gains
        return {"kp": 100 * kp, "ki": 100 * ki, "kd": 100 * kd}
