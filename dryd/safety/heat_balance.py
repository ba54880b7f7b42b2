"""Where is the heat that was sent? The thermal model is run twice beside the dryer.

`seen` is corrected by every reading, and puts what it cannot explain down to a load on the air.
`blind` is the dryer as it would be if the probe were lying: it follows `seen` only while nothing is
amiss, and otherwise runs on by itself. Heat is in shares of the heater's full power.
"""

from collections import deque
from itertools import islice
from math import ceil, exp

import numpy as np

from dryd.api import Json, ThermalModel
from dryd.thermal.chamber import LOAD, STATES, Chamber
from dryd.thermal.discrete import PROBE
from dryd.thermal.plant import Plant

EARLY, LATE = 0.6, 1.4  # the true delay, against the model's
LAG_DOUBT = 0.3  # of the heat that the element is storing or giving up
SETTLING_S = 12.0  # of the load's estimate
LOAD_NOISE_C = 0.5  # how fast that follows, as the load's wander in each √s against
READING_NOISE_C = 0.06  # this noise
ROOM_C = 10.0  # how far today's room may be from the model's
FALLEN_SHARE = 0.15
HIGH_SHARE = 0.6  # of the setpoint's rise
STILL_AIR, SLOWEST_FALL_S = (
    6.0,
    120.0,
)  # a fallen probe's lag is under this times its own, plus this
BRIDGED = 3.5  # periods
LONGEST_GAP_S = 600.0  # past this, little of the old state is left


def _filter_gains(chamber: Chamber, period_s: float) -> list[float]:
    """Those of the steady Kalman filter. Each pass doubles the steps of its Riccati equation."""
    step, sight, doubt = (
        chamber.transition.T,
        np.zeros((STATES, STATES)),
        np.zeros((STATES, STATES)),
    )
    sight[PROBE, PROBE] = READING_NOISE_C**-2
    doubt[LOAD, LOAD] = (LOAD_NOISE_C / chamber.model.gain_c / chamber.film) ** 2 * period_s
    for _ in range(10):
        blend = np.linalg.inv(np.eye(STATES) + sight @ doubt)
        doubt = doubt + step.T @ doubt @ blend @ step
        step, sight = step @ blend @ step, sight + step @ blend @ sight @ step.T
    gains: list[float] = (doubt[PROBE] / (doubt[PROBE, PROBE] + READING_NOISE_C**2)).tolist()
    return gains


class HeatBalance:
    def __init__(self, model: ThermalModel, period_s: float) -> None:
        self.model, self.period_s = model, period_s
        self.seen, self.blind = Plant(model, period_s), Plant(model, period_s)
        self.time_s: float | None = None
        self.reading_c = self.smoothed_c = model.ambient_c
        self.bridged = False  # over a gap, in which the heat is not known
        self.heat = 0.0  # arriving now, by the model
        self.less = self.more = 0.0  # how far off that may be, should the lags be wrong
        self._settling = 1 - exp(-period_s / SETTLING_S)
        self._use(self.seen.chamber)

    @property
    def here(self) -> ThermalModel:
        """The model at the present airflow."""
        return self.seen.chamber.model

    @property
    def answer_s(self) -> float:
        """By when a change of power has begun to show in the reading."""
        here = self.here
        return LATE * here.dead_time_s + 0.5 * here.probe_lag_s + 0.1 * here.element_lag_s

    @property
    def missing(self) -> float:
        """The heat that the empty dryer's model cannot account for."""
        return self.seen.load * self.seen.chamber.film

    @property
    def slope_c_per_s(self) -> float:
        return (self.reading_c - self.smoothed_c) / SETTLING_S

    @property
    def rising(self) -> bool:
        return self.slope_c_per_s > 0.004

    @property
    def cold(self) -> bool:
        """Whether the reading could be the room's."""
        return self.reading_c < self.model.ambient_c + ROOM_C

    @property
    def at_room(self) -> bool:
        """Whether the reading shows next to none of the rise that the heat sent would hold."""
        room_c = self.model.ambient_c
        return self.reading_c - room_c < FALLEN_SHARE * (self.blind.reading_c - room_c)

    def levelling(self, setpoint_c: float) -> bool:
        """Whether the reading is far above the room, and too steady for a probe that has fallen."""
        rise_c = self.reading_c - self.model.ambient_c
        fallen_c_per_s = rise_c / (STILL_AIR * self.here.probe_lag_s + SLOWEST_FALL_S)
        least_c = HIGH_SHARE * (setpoint_c - self.model.ambient_c)
        # The smoothed slope is slow to turn, and the air behind the probe's lag is not.
        leading_c = self.seen.air_c - self.model.ambient_c
        return min(rise_c, leading_c) > least_c and self.slope_c_per_s > -fallen_c_per_s

    def holding(self, temperature_c: float) -> float:
        """The heat that keeps the empty dryer at this temperature."""
        return max(temperature_c - self.model.ambient_c, 0.0) / self.here.gain_c

    def observe(
        self, time_s: float, reading_c: float, power: float, fan: float, vent: float
    ) -> None:
        if (chamber := self.seen.chambers.felt(fan, vent)) is not self.seen.chamber:
            self._use(chamber)
        self.bridged = self.time_s is not None and time_s - self.time_s > BRIDGED * self.period_s
        if self.time_s is None or not 0 <= time_s - self.time_s <= LONGEST_GAP_S:
            self._start(reading_c, power)
        else:
            # Nothing heats for long without commands or readings, so a gap had the heater off.
            for left in range(round((time_s - self.time_s) / self.period_s), 1, -1):
                self._step(self.reading_c + (reading_c - self.reading_c) / left, 0.0)
        self.time_s = time_s
        self._step(reading_c, power)

    def next_reading_c(self) -> float:
        return self.reading_c + self.seen.coming_c()

    def trust(self, share: float = 1.0) -> None:
        """Take `blind` this share of the way to `seen`."""
        pairs = zip(self.blind.state, self.seen.state, strict=True)
        self.blind.state = [blind + share * (seen - blind) for blind, seen in pairs]

    def save(self) -> Json:
        return {
            "plants": [[plant.state, plant.load] for plant in (self.seen, self.blind)],
            "air": [self.here.fan, self.here.vent],
            "heater": [self.seen.stored, [round(heat, 6) for heat in self.seen.given]],
            "latest": [self.time_s, self.reading_c, self.smoothed_c, self.less, self.more],
        }

    def restore(self, state: Json) -> None:
        self._use(self.seen.chambers.at(*state["air"]))
        stored, given = state["heater"]
        for plant, saved in zip((self.seen, self.blind), state["plants"], strict=True):
            (plant.state, plant.load), plant.stored = saved, stored
            length = len(plant.given)
            plant.given = deque(islice([*given, *plant.given], length), length)
        self.time_s, self.reading_c, self.smoothed_c, self.less, self.more = state["latest"]

    def _use(self, chamber: Chamber) -> None:
        self.seen.use(chamber)
        self.blind.use(chamber)
        self._gains = _filter_gains(chamber, self.period_s)
        self._lingering = exp(-self.period_s / (SETTLING_S + LAG_DOUBT * chamber.model.response_s))
        self._window = int(EARLY * chamber.delay), ceil(LATE * chamber.delay) + 2

    def _start(self, reading_c: float, power: float) -> None:
        self.reading_c = self.smoothed_c = reading_c
        for plant in (self.seen, self.blind):
            plant.settle(reading_c, power)

    def _step(self, reading_c: float, power: float) -> None:
        seen = self.seen
        self.blind.heat(power)
        self.heat = seen.heat(power)
        surprise_c = reading_c - seen.reading_c
        pairs = zip(seen.state, self._gains, strict=False)
        seen.state = [value + gain * surprise_c for value, gain in pairs]
        seen.load += self._gains[LOAD] * surprise_c

        arriving = list(islice(seen.given, *self._window))
        storing, kept = LAG_DOUBT * abs(power - seen.given[0]), 1 - self._settling
        self.less = max(self.heat - min(arriving) + storing, kept * self.less)
        self.more = max(max(arriving) - self.heat, self._lingering * self.more)
        self.reading_c = reading_c
        self.smoothed_c += self._settling * (reading_c - self.smoothed_c)
