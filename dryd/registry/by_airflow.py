"""Schedules a controller that knows nothing of airflow, by giving each airflow one of its own."""

from collections.abc import Mapping

from dryd.api import Controller, Setpoints, Situation, ThermalModel

Air = tuple[float, float]


class ByAirflow:
    """At a change of fan or vent, the next takes over from the power that the new loss needs."""

    def __init__(self, model: ThermalModel, controllers: Mapping[Air, Controller]) -> None:
        self._model, self._controllers = model, controllers
        self._air = self._wanted = next(iter(controllers))
        self._holding: float | None = None  # recent power, once there has been any

    def foresee(self, situation: Situation) -> None:
        _, fan, vent = situation.ahead[0]
        if (fan, vent) in self._controllers:  # a rest needs none of its own
            self._wanted = fan, vent

    def step(self, temperature_c: float, setpoints_c: Setpoints) -> float:
        if self._wanted != self._air:
            before, after = (self._model.at(*air) for air in (self._air, self._wanted))
            self._air = self._wanted
            if self._holding is not None:
                power = self._holding * before.gain_c / after.gain_c
                self.start(temperature_c, self._model.heater_for(power))
        return self._controllers[self._air].step(temperature_c, setpoints_c)

    def applied(self, heater: float, *, learn: bool = True) -> None:
        power = self._model.power(heater)
        self._holding = power if self._holding is None else 0.9 * self._holding + 0.1 * power
        self._controllers[self._air].applied(heater, learn=learn)

    def start(self, temperature_c: float, heater: float) -> None:
        self._air, self._holding = self._wanted, self._model.power(heater)
        self._controllers[self._air].start(temperature_c, heater)

    def diagnostics(self) -> Mapping[str, float]:
        return self._controllers[self._air].diagnostics()
