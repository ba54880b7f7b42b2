"""The parameters of a dryer's thermal model. `dryd.thermal` fits, steps and stores it."""

from bisect import bisect_right
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from dryd.api.options import Json

STILLEST_FAN = 0.15
"""Warm air rises by itself, so a stopped fan counts as this."""


@dataclass(frozen=True)
class ThermalModel:
    """Heater -> element lag -> dead time -> air <-> trays and walls, read through a probe lag.

    With `p` the delayed, lagged `power(heater)`, and temperatures above ambient:

        own_lag_s  * d(air)/dt  = (1 - radiant_share) * gain_c * p - direct_loss * air
                                  - tray_coupling * (air - tray) - wall_coupling * (air - wall)
        tray_lag_s * d(tray)/dt = radiant_share * gain_c * p / tray_coupling + air - tray
        wall_lag_s * d(wall)/dt = air - wall - wall_leak * wall

    A lag, share or coupling of zero leaves its term out. The numbers hold at `fan` and `vent`,
    and `at` gives the same dryer at other settings.
    """

    gain_c: float  # steady rise over ambient at full power
    air_lag_s: float  # of the air together with the trays
    dead_time_s: float
    element_lag_s: float = 0.0
    probe_lag_s: float = 0.0
    wall_coupling: float = 0.0
    wall_lag_s: float = 1000.0
    power_exponent: float = 1.0
    ambient_c: float = 25.0
    rmse_c: float = 0.0  # of the fit that gave it
    fan: float = 1.0  # the settings at which it was measured
    vent: float = 1.0
    tunings: Mapping[str, Json] = field(default_factory=dict)  # results of `ControllerPlugin.tune`

    tray_share: float = 0.0  # of the heat that `air_lag_s` stands for
    tray_lag_s: float = 100.0
    radiant_share: float = 0.0  # of the heater's power, which reaches the trays past the air
    wall_leak: float = 0.0  # the walls' conductance to the room, over that to the air
    power_curve: tuple[float, ...] = ()  # at even steps of the command; replaces the exponent
    eddy_c: float = 0.0  # the air stream's own noise at the probe

    # How the airflow tells. Unless it was measured, these are a usual dryer's.
    airflow_measured: bool = False
    exhaust_share: float = 0.7  # of the direct loss, at full fan with the vent open
    fan_exponent: float = 1.0  # of the exhaust, against the fan
    shut_vent: float = 0.5  # the exhaust that a shut vent still lets by
    vent_exponent: float = 1.0
    film_exponent: float = 0.6  # of the couplings, against the fan
    element_exponent: float = 0.6  # of each of these three times, against one over the fan
    probe_exponent: float = 0.5
    delay_exponent: float = 0.8
    carried_share: float = 0.5  # 1 if the heat on its way arrives more thinly as the air slows

    @property
    def own_lag_s(self) -> float:
        return self.air_lag_s * (1 - self.tray_share)

    @property
    def tray_coupling(self) -> float:
        return self.air_lag_s * self.tray_share / self.tray_lag_s

    @property
    def direct_loss(self) -> float:
        """The share of the steady loss that does not pass through the walls."""
        return 1 - self.wall_coupling * self.wall_leak / (1 + self.wall_leak)

    @property
    def response_s(self) -> float:
        """How long the reading takes to answer the heater."""
        return self.dead_time_s + self.element_lag_s + self.probe_lag_s

    def power(self, heater: float) -> float:
        """The share of full power that this command delivers."""
        if not (curve := self.power_curve):
            return float(heater**self.power_exponent)
        place = heater * (len(curve) - 1)
        below = min(int(place), len(curve) - 2)
        return curve[below] + (place - below) * (curve[below + 1] - curve[below])

    def heater_for(self, power: float) -> float:
        """The command that delivers this share of full power, or comes nearest."""
        if not 0 < power < 1:
            return float(power >= 1)
        if not (curve := self.power_curve):
            return float(power ** (1 / self.power_exponent))
        below = bisect_right(curve, power) - 1
        part = (power - curve[below]) / (curve[below + 1] - curve[below])
        return (below + part) / (len(curve) - 1)

    def holding_heater(self, temperature_c: float) -> float:
        """The command that holds this temperature in an empty dryer with warm walls."""
        return self.heater_for((temperature_c - self.ambient_c) / self.gain_c)

    def film(self, fan: float) -> float:
        """How well surfaces take heat from the air at this fan, against the model's own."""
        return float(self._faster(fan) ** self.film_exponent)

    def carried(self, fan: float) -> float:
        """How fast heat that is already on its way arrives at this fan, against the model's own."""
        return float(self._faster(fan) ** (self.delay_exponent * self.carried_share))

    def at(self, fan: float, vent: float) -> "ThermalModel":
        """The same dryer with its fan and vent at these settings, 0 to 1."""
        if (fan, vent) == (self.fan, self.vent):
            return self
        faster, film = self._faster(fan), self.film(fan)
        direct = self.direct_loss * self._exhaust(fan, vent) / self._exhaust(self.fan, self.vent)
        coupling, leak = self.wall_coupling * film, self.wall_leak / film
        loss = direct + coupling * leak / (1 + leak)
        return replace(
            self,
            fan=fan,
            vent=vent,
            gain_c=self.gain_c / loss,
            air_lag_s=self.air_lag_s / loss,
            wall_coupling=coupling / loss,
            wall_leak=leak,
            wall_lag_s=self.wall_lag_s / film,
            tray_lag_s=self.tray_lag_s / film,
            element_lag_s=self.element_lag_s / faster**self.element_exponent,
            probe_lag_s=self.probe_lag_s / faster**self.probe_exponent,
            dead_time_s=self.dead_time_s / faster**self.delay_exponent,
        )

    def _faster(self, fan: float) -> float:
        return max(fan, STILLEST_FAN) / max(self.fan, STILLEST_FAN)

    def _exhaust(self, fan: float, vent: float) -> float:
        opening = self.shut_vent + (1 - self.shut_vent) * vent**self.vent_exponent
        flow = max(fan, STILLEST_FAN) ** self.fan_exponent * opening
        return float(1 - self.exhaust_share + self.exhaust_share * flow)
