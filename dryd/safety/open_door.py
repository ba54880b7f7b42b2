"""Caps the heater while heat is going missing, so that the air is not too hot when that ends.

    heat is missing, and the reading has not risen since    the power that held the setpoint
    heat is missing, but the reading answers                more, if a door could close on it
    heat balances again                                     a gentle way back to the setpoint

The first is also safe if the probe has fallen out. The cap goes once the air is back.
"""

from dataclasses import dataclass
from math import exp

from dryd.api import PERIOD_S, ThermalModel
from dryd.safety.expectation import Expectation
from dryd.safety.heat_balance import HeatBalance, response_s

LOAD_C = 12.0  # a wet load and low mains may take this much, however cool the dryer
NOISE_C = 4.0  # of the balance
NEAR_C = 2.0
DOOR_SHARE = 0.75  # a door at least doubles the loss, so less than this may be a heavy load
SETTLED_DOUBT_C = 4.0  # what is left when the dryer has been learned
OVERSHOOT_C = 2.3  # allowed when the door closes
NOTICE_S = 8.0  # for a closing door to show in the balance
LASTING_S = 30.0
BALANCED_S = 10.0
BACK_C = 0.5
BACK_S = 30.0  # at the setpoint with the controller under the cap, before that goes
RECOVERY_S = 600.0  # after which it goes anyway


@dataclass
class OpenDoor:
    capped: bool = False
    binding: bool = False  # the controller wants more
    missing_c: float = 0.0  # at least
    lasting_c: float = 0.0  # most likely, and smoothed
    missing_s: float = 0.0  # of heating, since heat last balanced
    balanced_s: float = 0.0
    back_s: float = 0.0

    @property
    def balanced(self) -> bool:
        return not self.capped or self.balanced_s >= BALANCED_S

    def measure(self, balance: HeatBalance, expected: Expectation, short_c: float) -> bool:
        """Whether more heat is missing than a healthy dryer could lose."""
        rise_c = balance.rise_c
        self.missing_c = expected.stored_c(balance.least_c, rise_c) - balance.stored_c
        likely_c = expected.stored_c(balance.heat_c, rise_c) - balance.stored_c
        self.lasting_c += (likely_c - self.lasting_c) * PERIOD_S / LASTING_S
        lost_c = expected.estimate[1] * rise_c
        if not self.capped:
            over_c = self.missing_c - _load_c(lost_c)
            return (
                over_c > 0 and over_c > expected.doubt_c(balance.least_c, rise_c) - SETTLED_DOUBT_C
            )
        # Cool air loses little through a door, so only air near its setpoint can clear one.
        least_c = LOAD_C if short_c < NEAR_C else NOISE_C
        allowed_c = max(least_c + _unlearned_c(expected, rise_c), DOOR_SHARE * lost_c)
        if self.balanced:
            return self.missing_c > max(allowed_c, LOAD_C) + SETTLED_DOUBT_C / 2
        # Doubt about the delay starts no suspicion, but neither may it end one.
        most_c = expected.stored_c(balance.most_c, rise_c) - balance.stored_c
        return max(most_c, self.lasting_c) > allowed_c

    def observe(self, suspect: bool, answering: bool, short_c: float) -> None:
        """`short_c` is how far the reading is under the setpoint."""
        if suspect:
            self.capped, self.balanced_s, self.back_s = True, 0.0, 0.0
        elif self.capped and (answering or short_c < BACK_C):
            self.balanced_s += PERIOD_S
            if short_c < BACK_C and not self.binding:
                self.back_s += PERIOD_S
            if self.back_s > BACK_S or self.balanced_s > RECOVERY_S:
                self.capped = False
        else:
            self.balanced_s = 0.0
        self.missing_s = 0.0 if self.balanced else self.missing_s + PERIOD_S

    def cap_c(
        self,
        model: ThermalModel,
        balance: HeatBalance,
        expected: Expectation,
        setpoint_c: float,
        answering: bool,
    ) -> float:
        """The most heat to send."""
        rise_c = setpoint_c - model.ambient_c
        holding_c = expected.heat_c(0, rise_c)
        unlearned_c = _unlearned_c(expected, rise_c)
        if not answering:
            return max(expected.heat_c(-unlearned_c / 2, rise_c), holding_c / 2)

        # Proportional action just too weak to overshoot through this dryer's delay.
        short_c = max(setpoint_c - balance.reading_c, 0)
        extra_c = max(self.missing_c, 0) + 2 + short_c * model.air_lag_s / (3 * response_s(model))
        if not self.balanced:
            # Once the door closes, the air goes this share of the way before less heat arrives.
            share = 1 - exp(-(response_s(model) + NOTICE_S) / model.air_lag_s)
            closing_c = (OVERSHOOT_C + (1 - share) * short_c) / share
            # Or the probe may be half out, and the air already as hot as this makes it.
            unseen_c = _load_c(expected.estimate[1] * rise_c)
            extra_c = min(extra_c, min(closing_c, unseen_c) + unlearned_c)
        walls_c = model.wall_coupling * (setpoint_c - balance.wall_c)
        return expected.heat_c(extra_c + walls_c, rise_c)


def _load_c(lost_c: float) -> float:
    """The most heat that a wet load and low mains take at once, from a dryer losing this much."""
    return max(6 + 0.35 * lost_c, LOAD_C)


def _unlearned_c(expected: Expectation, rise_c: float) -> float:
    """Heat that may only seem to be missing, as the dryer is not yet known."""
    return 2.5 * max(expected.doubt_c(expected.heat_c(0, rise_c), rise_c) - SETTLED_DOUBT_C, 0)
