"""A reading that never changes may be a well-held dryer or a dead probe. A nudge tells which."""

from dataclasses import dataclass

from dryd.safety.heat_balance import HeatBalance
from dryd.thermal.horizon import pulse_per_degree

STILL_S = 120.0
NUDGE_C = 0.25  # four steps of a DS18B20
NUDGE_POWER = 0.2
MISSED_C = 1.0  # movement that the model expected and the reading did not show


@dataclass
class FrozenProbe:
    reading_c: float | None = None
    expected_c: float = 0.0  # by the model, when the reading last changed
    still_s: float = 0.0
    stuck: bool = False
    base: float | None = None  # the power that a nudge starts from
    nudged_s: float = 0.0
    blurred_s: float = 0.0  # left of the time after a gap, whose heat the model only guesses

    def observe(self, balance: HeatBalance, step_s: float) -> None:
        self.blurred_s = balance.answer_s if balance.bridged else max(self.blurred_s - step_s, 0.0)
        if balance.reading_c != self.reading_c:
            self.reading_c, self.expected_c = balance.reading_c, balance.blind.reading_c
            self.still_s, self.stuck, self.base, self.nudged_s = 0.0, False, None, 0.0
            return
        self.still_s += step_s
        self.nudged_s += step_s * (self.base is not None)
        missed_c = abs(balance.blind.reading_c - self.expected_c)
        self.stuck |= missed_c > MISSED_C and not self.blurred_s
        self.stuck |= self.nudged_s > 2 * balance.answer_s + 30

    def nudge(self, balance: HeatBalance) -> float | None:
        """The power, while it takes the heater over: the controller would undo a nudge."""
        if self.still_s < STILL_S or self.stuck:
            return None
        if self.base is None:
            self.base = min(balance.heat, 1.0)
        left_s = NUDGE_C * pulse_per_degree(balance.seen.chamber) - NUDGE_POWER * self.nudged_s
        step = min(max(left_s / balance.period_s, 0.0), NUDGE_POWER)
        return self.base + step if self.base + NUDGE_POWER <= 1 else self.base - step
