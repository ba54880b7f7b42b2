"""What this dryer needs today, which a model measured empty on another day cannot say.

A Kalman filter learns the three numbers in

    stored = gain * heat - loss * rise - load

from averages of the heat balance. It also knows how sure it is: little at the start of a run or
after a change of fan or vent, and then every rule leaves more room.
"""

from dataclasses import dataclass, field
from math import sqrt

from dryd.api import PERIOD_S, ThermalModel
from dryd.api.board import LOWEST_HEATING_FAN
from dryd.safety.heat_balance import HeatBalance

BLOCK_S = 15.0
FORGET = BLOCK_S / 3600  # toward the model, which keeps the doubt about unseen states bounded
GAIN_DOUBT = 0.2
LOSS_DOUBT = 0.15
LOAD_DOUBT_C = 7.0
# The most that health explains: a weak model on low mains, with a wet load in a cold room.
WORST_RATIO = 1.8
WORST_LOAD_C = 12.0

_SHUT_VENT = 0.25  # air that a shut vent still lets by
_BY_AIR = 0.15  # a first guess at how the loss follows the air flow: walls and leaks take the rest


@dataclass
class Expectation:
    fan: float = 1.0
    vent: float = 1.0
    least_loss: float = 1.0  # the range that fan and vent could explain
    most_loss: float = 1.0
    estimate: list[float] = field(default_factory=lambda: [1.0, 1.0, 0.0])  # gain, loss, load
    covariance: list[float] = field(default_factory=lambda: [0.0] * 6)  # its upper triangle
    block: list[float] = field(default_factory=lambda: [0.0] * 5)  # seconds, then four sums
    waiting: list[float] | None = None  # the block before

    def set_air(self, model: ThermalModel, fan: float, vent: float) -> None:
        """New settings make it another dryer, with the same heater and load."""
        by_fan = max(fan, LOWEST_HEATING_FAN / 3) / max(model.fan, LOWEST_HEATING_FAN)
        by_vent = (vent + _SHUT_VENT) / (model.vent + _SHUT_VENT)
        self.fan, self.vent = fan, vent
        self.least_loss = min(by_fan, 1) * min(by_vent, 1)
        self.most_loss = max(by_fan, 1) * max(by_vent, 1)
        loss, self.covariance = self._prior()
        self.estimate = [self.estimate[0], loss, self.estimate[2]]
        self.distrust()

    def stored_c(self, heat_c: float, rise_c: float) -> float:
        gain, loss, load_c = self.estimate
        return gain * heat_c - loss * rise_c - load_c

    def heat_c(self, stored_c: float, rise_c: float) -> float:
        """The heat to send for this much to be stored. With none stored, it holds the rise."""
        gain, loss, load_c = self.estimate
        return (stored_c + loss * rise_c + load_c) / gain

    def loaded_c(self, rise_c: float) -> float:
        """The heat that holds this rise against a wet load, by the model alone."""
        return self.most_loss * max(rise_c, 0) + WORST_LOAD_C

    def doubt_c(self, heat_c: float, rise_c: float) -> float:
        """The standard deviation of `stored_c`."""
        a, b, c = self._spread(heat_c, rise_c)
        return sqrt(max(a * heat_c - b * rise_c - c, 0.0))

    def learn(self, balance: HeatBalance) -> None:
        seconds, heat, rise, stored, unrest = self.block
        self.block = [
            seconds + PERIOD_S,
            heat + balance.heat_c,
            rise + balance.rise_c,
            stored + balance.stored_c,
            unrest + balance.most_c - balance.least_c + 0.3 * abs(balance.warming_c),
        ]
        if self.block[0] >= BLOCK_S:
            # A block waits its turn, since a fault begins some time before it is noticed.
            if self.waiting:
                self._update(*self.waiting)
            self.waiting = [total * PERIOD_S / self.block[0] for total in self.block[1:]]
            self.block = [0.0] * 5

    def distrust(self) -> None:
        """Forget what has been seen but not yet learned."""
        self.block, self.waiting = [0.0] * 5, None

    def _prior(self) -> tuple[float, list[float]]:
        """The loss and the covariance, before anything is seen."""
        loss = (self.least_loss * self.most_loss) ** _BY_AIR
        variance = (LOSS_DOUBT * loss) ** 2 + ((self.most_loss - self.least_loss) / 5) ** 2
        return loss, [GAIN_DOUBT**2, 0.0, 0.0, variance, 0.0, LOAD_DOUBT_C**2]

    def _spread(self, heat_c: float, rise_c: float) -> tuple[float, float, float]:
        gg, gl, gd, ll, ld, dd = self.covariance
        return (
            gg * heat_c - gl * rise_c - gd,
            gl * heat_c - ll * rise_c - ld,
            gd * heat_c - ld * rise_c - dd,
        )

    def _update(self, heat_c: float, rise_c: float, stored_c: float, unrest_c: float) -> None:
        a, b, c = self._spread(heat_c, rise_c)
        variance = a * heat_c - b * rise_c - c + (8 + 0.2 * heat_c) ** 2 + (2 * unrest_c) ** 2
        surprise = (stored_c - self.stored_c(heat_c, rise_c)) / variance
        gain, loss, load_c = self.estimate
        gain, loss, load_c = gain + a * surprise, loss + b * surprise, load_c + c * surprise
        worst_c = WORST_RATIO * self.loaded_c(rise_c)
        if gain < 0.3 or loss < 0 or (surprise < 0 and loss * rise_c + load_c > gain * worst_c):
            return  # a fault that creeps in must not be learned as normal

        usual, prior = self._prior()
        keep = 1 - FORGET
        self.estimate = [1 + keep * (gain - 1), usual + keep * (loss - usual), keep * load_c]
        gained = (a * a, a * b, a * c, b * b, b * c, c * c)
        self.covariance = [
            keep**2 * (old - known / variance) + (1 - keep**2) * start
            for old, known, start in zip(self.covariance, gained, prior, strict=True)
        ]
