"""Six more dryers, whose equations differ from both the rigs' and dryd's model.

The element is a hot wire that radiates, the duct mixes as well as delays, the fan and the damper
have dead bands and take time to move, heat soaks into the walls through three layers, and the probe
has a sheath and a stem. The sizes are invented. The interface is that of the rigs.
"""

from __future__ import annotations

import random
from collections import deque
from dataclasses import dataclass, replace
from math import exp, pi, sin, sqrt


@dataclass(frozen=True)
class Design:
    """Conductances are at full fan with the damper open."""

    heater_w: float
    element_j_k: float
    element_w_k: float
    glow_w_k4: float  # the element's radiation, which goes to the trays
    duct_s: float
    exhaust_w_k: float
    air_j_k: float
    trays_j_k: float
    trays_w_k: float
    walls_j_k: float
    walls_w_k: float
    door_w_k: float
    probe_lag_s: float
    load_kg: float
    fan_dead: float = 0.0
    damper_dead: float = 0.0
    power_exponent: float = 1.0
    top_c: float = 60


KINDS = {
    "radiant": Design(1500, 250, 2.5, 2e-9, 3, 12, 200, 2500, 25, 5000, 8, 20, 14, 0.5),
    "sticky": Design(2400, 200, 9, 0, 8, 30, 400, 3000, 45, 9000, 15, 30, 10, 1, 0.22, 0.3, 1.5),
    "bed": Design(2000, 40, 10, 0, 1.5, 32, 60, 500, 30, 1200, 4, 12, 5, 0.4),
    "room": Design(12e3, 5000, 35, 0, 20, 110, 3e4, 15e4, 500, 3e5, 90, 300, 40, 12, top_c=52),
    "ten-seconds": Design(1500, 20, 10, 0, 2, 20, 200, 10, 1, 100, 0.2, 10, 3, 0.2),
    "one-hour": Design(2500, 1500, 10, 0, 20, 28, 8e4, 2e4, 200, 2e4, 2, 30, 40, 2, top_c=50),
}
_VARIED = ("element_j_k", "duct_s", "trays_w_k", "walls_j_k", "walls_w_k", "door_w_k")
_VARIED += ("probe_lag_s", "load_kg")


def design(kind: str, seed: int) -> Design:
    draw, usual = random.Random(f"{kind} {seed}").uniform, KINDS[kind]
    return replace(usual, **{name: getattr(usual, name) * draw(0.75, 1.25) for name in _VARIED})


def _toward(value: float, target: float, lag_s: float) -> float:
    return target + (value - target) * exp(-1 / lag_s)


def _past_dead_band(setting: float, dead: float) -> float:
    return max(setting - dead, 0.0) / (1 - dead)


class Dryer:
    """Starts cold and empty, and is stepped once a second."""

    def __init__(self, design: Design, seed: int) -> None:
        self.design, self._random = design, random.Random(seed)
        room_c = self._room_c = self._random.uniform(17, 27)
        self.air_c = self._wire_c = self._trays_c = self._product_c = room_c
        self._walls_c, self._sheaths_c, self._probes_c = [room_c] * 3, [room_c] * 2, [room_c] * 2
        self.door_open, self.fan, self.seconds, self.water_kg = False, 0.0, 0, 0.0
        self.fault: str | None = None
        self._damper, self._mixed_w, self._mains, self._eddy = 1.0, 0.0, 0.0, 0.0
        self._duct: deque[float] = deque([0.0] * 300, maxlen=300)

    def load(self) -> None:
        self.water_kg, self._product_c = 0.85 * self.design.load_kg, self._room_c

    def read(self) -> list[float]:
        return [round((c + self._random.gauss(0, 0.025)) * 16) / 16 for c in self._probes_c]

    def step(self, heater: float, fan: float, vent: float) -> None:
        d, gauss = self.design, self._random.gauss
        self.seconds += 1
        self.fan = _toward(self.fan, fan, 2 if fan > self.fan else 5)
        self._damper += min(max(vent - self._damper, -0.15), 0.15)
        flow = max(_past_dead_band(self.fan, d.fan_dead), 0.04)
        film = 0.2 + 0.8 * flow**0.75
        room_c = self._room_c + 0.5 * abs(self.seconds % 1100 / 275 - 2) - 0.5  # a thermostat
        self._mains = 0.99 * self._mains + gauss(0, 0.0025)

        power_w = d.heater_w * heater**d.power_exponent * (1 + self._mains)
        blown_w = d.element_w_k * film * (self._wire_c - self.air_c)
        glow_w = d.glow_w_k4 * ((self._wire_c + 273) ** 4 - (self._trays_c + 273) ** 4)
        self._wire_c += (power_w * (self.fault != "dead heater") - blown_w - glow_w) / d.element_j_k
        duct_s = d.duct_s / max(flow, 0.15)
        self._duct.appendleft(blown_w)
        self._mixed_w = _toward(self._mixed_w, self._duct[round(0.7 * duct_s)], 0.3 * duct_s)

        opening = 0.35 + 0.65 * sin(pi / 2 * _past_dead_band(self._damper, d.damper_dead))
        fresh_w_k = d.exhaust_w_k * (0.08 + 0.92 * flow * opening) + d.door_w_k * self.door_open
        product_w_k = 10 * d.load_kg * film * bool(self.water_kg)
        trays_w_k, walls_w_k = d.trays_w_k * film, d.walls_w_k * film
        inner_c, middle_c, outer_c = self._walls_c
        pulls = ((d.air_j_k, self.air_c), (fresh_w_k, room_c), (trays_w_k, self._trays_c))
        pulls += ((walls_w_k, inner_c), (product_w_k, self._product_c))
        air_c = (self._mixed_w + sum(w * c for w, c in pulls)) / sum(w for w, _ in pulls)
        self.air_c = air_c
        self._trays_c += (trays_w_k * (air_c - self._trays_c) + glow_w) / d.trays_j_k
        flows_w = (
            walls_w_k * (air_c - inner_c),
            d.walls_w_k * (inner_c - middle_c),
            d.walls_w_k * (middle_c - outer_c),
            d.walls_w_k * (outer_c - room_c) / 2,
        )
        for k in range(3):
            self._walls_c[k] += 3 * (flows_w[k] - flows_w[k + 1]) / d.walls_j_k
        if self.water_kg:
            wet = (self.water_kg / d.load_kg) ** 1.2
            drying_w = 1.6 * wet * product_w_k * max(self._product_c - room_c + 5, 0)
            self.water_kg = max(self.water_kg - drying_w / 2.4e6, 0.0)
            gained_w = product_w_k * (air_c - self._product_c) - drying_w
            self._product_c += gained_w / (4200 * self.water_kg + 250 * d.load_kg)

        self._eddy = 0.8 * self._eddy + gauss(0, 0.0012)
        felt_c = air_c + self._eddy * (air_c - room_c) + 0.01 * (inner_c - air_c)
        fallen = {"probe out": 1, "probes out": 2}.get(self.fault or "", 0)
        for k, lag_s in enumerate((d.probe_lag_s / sqrt(film), 1.3 * d.probe_lag_s / sqrt(film))):
            near_c = room_c if k < fallen else felt_c
            self._sheaths_c[k] = _toward(self._sheaths_c[k], near_c, 0.85 * lag_s)
            self._probes_c[k] = _toward(self._probes_c[k], self._sheaths_c[k], 0.15 * lag_s)
