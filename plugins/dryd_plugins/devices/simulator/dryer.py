"""The true state of the simulated dryer: switchgear, fan, air, walls and batch."""

from collections.abc import Mapping
from dataclasses import replace
from math import exp

from dryd.api import ThermalModel
from dryd.thermal.chamber import chamber
from dryd.thermal.plant import Plant
from dryd_plugins.devices.simulator.interlocks import Outputs
from dryd_plugins.devices.simulator.slices import LATENT_J_G, Slices, saturation_g_m3

_RATING_W = 2100.0
_ROOM_HUMIDITY = 0.5
_WET_BULB_DROP_C = 7.0  # at that humidity and 25 °C
_EXCHANGE_M3_S = 0.008  # with the room, at full fan and vent
_AIRFLOW_FAN = 0.2  # where the airflow switch closes


def pull(lag_s: float) -> float:
    """How much of the way to its input a first-order lag goes in a second."""
    return 1 - exp(-1 / lag_s) if lag_s else 1.0


_FAN_PULL = pull(0.7)
# Trays and racks give up the heat of evaporation first, and take it back from the air.
_COOLING_PULL = pull(900)


class Dryer:
    """A `ThermalModel`'s equations, with a door, a batch and a fan that takes time."""

    def __init__(self, plant: ThermalModel) -> None:
        self.plant = plant
        self.air_c = plant.ambient_c
        self.fan = 0.0  # its true speed
        self.contactor_closed = False
        self.power = 0.0  # into the element over the last second, against its rating
        self.batch: Slices | None = None
        self.vapour_g_m3 = self._room_g_m3 = _ROOM_HUMIDITY * saturation_g_m3(plant.ambient_c)
        self._cooling_w = 0.0
        self._thermal = Plant(plant)
        self._air = (plant.fan, plant.vent, 1.0)

    @property
    def airflow(self) -> bool:
        return self.fan >= _AIRFLOW_FAN

    def probe_c(self, number: int) -> float:
        """What this probe, counted from 1, would read with no noise. They sit side by side."""
        return self._thermal.reading_c

    def step(self, outputs: Outputs, injected: Mapping[str, float]) -> None:
        """One second."""
        welded = self.contactor_closed and "welded-contactor" in injected
        self.contactor_closed = outputs.contactor or welded
        self.fan += _FAN_PULL * ((0.0 if "fan-failure" in injected else outputs.fan) - self.fan)

        self.power = 0.0
        if self.contactor_closed and "dead-heater" not in injected:
            duty = 1.0 if "shorted-relay" in injected else outputs.heater
            mains = 1 - injected.get("mains-sag", 0.0) + injected.get("mains-swell", 0.0)
            self.power = mains**2 * self.plant.power(duty)

        door = injected.get("door", 1.0)
        self._dry(door * _EXCHANGE_M3_S * (0.2 + 0.8 * self.fan) * (0.15 + 0.85 * outputs.vent))
        # Evaporation cannot take the air below the room's wet-bulb temperature.
        room_to_cool = min(
            max(1 + (self.air_c - self.plant.ambient_c) / _WET_BULB_DROP_C, 0.0), 1.0
        )
        cooling_c = room_to_cool * self._cooling_w * self.plant.gain_c / _RATING_W
        self.heat(outputs.vent, door, cooling_c + injected.get("wet-load", 0.0))

    def _dry(self, exchange_m3_s: float) -> None:
        evaporation_g_s = 0.0
        if self.batch:
            self.batch.step(self.air_c, self.fan, exchange_m3_s, self._room_g_m3)
            evaporation_g_s = self.batch.evaporation_g_s
        self._cooling_w += _COOLING_PULL * (LATENT_J_G * evaporation_g_s - self._cooling_w)
        self.vapour_g_m3 = self._room_g_m3 + evaporation_g_s / exchange_m3_s

    def heat(self, vent: float, door: float, load_c: float) -> None:
        """One second of the air, at the present `power` and `fan`."""
        thermal, air = self._thermal, (round(self.fan, 2), vent, door)
        if air != self._air:
            self._air, shut = air, thermal.chambers.at(air[0], vent)
            if door == 1:
                thermal.use(shut)
            else:
                opened = chamber(_with_door(shut.model, self.plant, door), air[0], vent, 1.0)
                thermal.use(replace(opened, carried=shut.carried))
        thermal.load = load_c / self.plant.gain_c / thermal.chamber.film
        thermal.heat(self.power)
        self.air_c = thermal.air_c


def _with_door(here: ThermalModel, plant: ThermalModel, factor: float) -> ThermalModel:
    """A door loses the same heat at any airflow: `factor` less one times the plant's own loss."""
    loss = 1 + (factor - 1) * here.gain_c / plant.gain_c
    return replace(
        here,
        gain_c=here.gain_c / loss,
        air_lag_s=here.air_lag_s / loss,
        wall_coupling=here.wall_coupling / loss,
    )
