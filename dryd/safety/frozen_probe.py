"""A reading that never changes may be a well-held dryer or a dead probe. A nudge tells which."""

from dataclasses import dataclass

from dryd.api import PERIOD_S
from dryd.safety.expectation import Expectation
from dryd.safety.heat_balance import HeatBalance, Timing

STILL_S = 120.0
NUDGE_C = 0.2  # three steps of a DS18B20
NUDGE_POWER = 0.2
MISSED_C = 1.0  # movement that the model expected and the reading did not show
BLIND_C = 2.0  # the most that the air may be driven over its setpoint unseen


@dataclass
class FrozenProbe:
    reading_c: float | None = None
    still_s: float = 0.0
    missed_c: float = 0.0  # what the reading should have moved by now, at least
    coming_c: float = 0.0  # what it would move, once all the heat that was sent had arrived
    base: float | None = None  # the power that a nudge adds to
    nudged_c: float = 0.0
    nudged_s: float = 0.0
    unanswered: bool = False

    @property
    def stuck(self) -> bool:
        return self.unanswered or abs(self.missed_c) > MISSED_C

    @property
    def nudging(self) -> bool:
        return self.base is not None

    def observe(
        self, timing: Timing, balance: HeatBalance, expected: Expectation, heater: float
    ) -> None:
        if balance.reading_c != self.reading_c:
            self.reading_c, self.base, self.unanswered = balance.reading_c, None, False
            self.still_s = self.missed_c = self.coming_c = self.nudged_c = self.nudged_s = 0.0
            return
        model = timing.model
        pull, power = min(PERIOD_S / model.air_lag_s, 1), heater**model.power_exponent
        gain, unexplained_c = (
            expected.estimate[0],
            expected.stored_c(0, balance.rise_c) - balance.stored_c,
        )
        doubt_c = expected.doubt_c(balance.heat_c, balance.rise_c)
        least_c = max(gain * balance.least_c + unexplained_c - doubt_c, 0)
        most_c = min(gain * balance.most_c + unexplained_c + doubt_c, 0)
        self.still_s += PERIOD_S
        self.missed_c += pull * (least_c + most_c - self.missed_c)
        self.coming_c += pull * (gain * model.gain_c * power + unexplained_c - self.coming_c)
        if self.base is not None:
            self.nudged_c += model.gain_c * abs(power - self.base) * PERIOD_S / timing.pulse_lag_s
            self.nudged_s += PERIOD_S
            if self.nudged_s > timing.answer_s + 30:
                self.base, self.unanswered = None, True

    def limit(
        self,
        timing: Timing,
        balance: HeatBalance,
        expected: Expectation,
        setpoint_c: float,
        heater: float,
    ) -> float:
        model = timing.model
        if self.still_s >= STILL_S and not self.unanswered:
            heater = self._nudge(timing, balance)
        if self.coming_c > BLIND_C and balance.reading_c + self.coming_c > setpoint_c + BLIND_C:
            holding_c = expected.heat_c(0, setpoint_c - model.ambient_c)
            return min(heater, model.holding_heater(model.ambient_c + holding_c))
        return heater

    def _nudge(self, timing: Timing, balance: HeatBalance) -> float:
        """Takes the heater over until there is an answer, or the controller would undo it."""
        model = timing.model
        if self.base is None:
            self.base = min(balance.heat_c / model.gain_c, 1.0)
        left = max(NUDGE_C - self.nudged_c, 0) * timing.pulse_lag_s / (model.gain_c * PERIOD_S)
        step = min(left, NUDGE_POWER)
        power = self.base + step if self.base + NUDGE_POWER <= 1 else self.base - step
        return float(power ** (1 / model.power_exponent))
