"""The most power that keeps the air under a peak, should heat stop going missing this moment."""

from itertools import islice

import numpy as np

from dryd.thermal.chamber import Chamber
from dryd.thermal.horizon import Headroom, Horizon
from dryd.thermal.plant import Plant

NOTICE_S = 8.0  # for a door that has shut to show in the balance


class HeaterCap:
    def __init__(self) -> None:
        self._made: tuple[Chamber, Headroom] | None = None

    def power(self, plant: Plant, load: float, peak_c: float) -> float:
        """For a dryer in the state of `plant`, under `load` from now on."""
        here, chambers = plant.chamber.model, plant.chambers
        history = min(int(1.5 * plant.chamber.delay) + 8, len(plant.given))
        if self._made is None or self._made[0] is not plant.chamber:
            length_s = 30 + here.dead_time_s + 2.5 * here.element_lag_s
            horizon = Horizon(chambers.model, chambers.period_s, length_s, history)
            stretch = horizon.points, horizon.chambers.at(here.fan, here.vent)
            held_s = NOTICE_S + chambers.period_s + 0.1 * here.probe_lag_s
            self._made = plant.chamber, horizon.headroom([stretch], held_s)
        known = np.array([*plant.state, load, plant.stored, *islice(plant.given, history)])
        return self._made[1].power(known, peak_c - here.ambient_c)
