"""Steps a thermal model through time."""

from collections import deque
from operator import mul

from dryd.api.thermal import ThermalModel
from dryd.thermal.chamber import LOAD, Chamber, Chambers
from dryd.thermal.discrete import AIR, PROBE, steady_state


class Plant:
    """The dryer that a model describes, starting cold. Plain Python, for a quick step."""

    given: deque[float]

    def __init__(self, model: ThermalModel, period_s: float = 1.0) -> None:
        self.model = model
        self.chambers = Chambers(model, period_s)
        self.load = 0.0  # heat that the air loses, as a share of full power
        self.chamber = self.chambers.at(model.fan, model.vent)
        self.settle(model.ambient_c)
        self.use(self.chamber)

    @property
    def air_c(self) -> float:
        return self.model.ambient_c + self.state[AIR]

    @property
    def reading_c(self) -> float:
        """What a probe with no noise would show."""
        return self.model.ambient_c + self.state[PROBE]

    def set_air(self, fan: float, vent: float) -> None:
        if (wanted := self.chambers.at(fan, vent)) is not self.chamber:
            self.use(wanted)

    def use(self, chamber: Chamber) -> None:
        scale, self.chamber = chamber.carried / self.chamber.carried, chamber
        self.given = deque([scale * heat for heat in self.given], len(self.given))
        rows = zip(chamber.transition[:LOAD].tolist(), chamber.heat.tolist(), strict=False)
        self._rows = [(*row, heat) for row, heat in rows]
        self._delay, self._fraction = int(chamber.delay), chamber.delay % 1

    def settle(self, temperature_c: float, power: float | None = None) -> None:
        """Put the dryer at this temperature, with this power on its way, or that which holds it."""
        here, length = self.chamber.model, self.chambers.longest_delay
        if power is None:
            power = here.power(here.holding_heater(temperature_c))
        self.state = steady_state(here, temperature_c - here.ambient_c, power)
        self.stored = self.chamber.element_lag * power  # in the element
        self.given = deque([power] * length, length)  # by the element, newest first

    def step(self, heater: float) -> None:
        """Advance one period with this command, 0 to 1."""
        self.heat(self.model.power(heater))

    def heat(self, power: float) -> float:
        """Advance one period at this share of full power. Return the heat that arrived."""
        self.stored, given = self.chamber.element(self.stored, power)
        self.given.appendleft(given)
        heat = self.given[self._delay]
        heat += self._fraction * (self.given[self._delay + 1] - heat)
        (air, tray, wall, probe), load = self.state, self.load
        self.state = [
            a * air + t * tray + w * wall + p * probe + d * load + h * heat
            for a, t, w, p, d, h in self._rows
        ]
        return heat

    def coming_c(self) -> float:
        """How far the reading will move in the next period."""
        now = (*self.state, self.load, self.given[max(self._delay - 1, 0)])
        return sum(map(mul, self._rows[PROBE], now)) - self.state[PROBE]
