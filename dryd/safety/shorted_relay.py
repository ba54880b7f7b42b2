"""Heat that nobody asked for. Nothing learned counts, since a short could teach it."""

from dataclasses import dataclass

from dryd.api import Problem
from dryd.safety.heat_balance import HeatBalance

STRONGEST = 1.7  # a heater 30 % over its model, on high mains
LOSS_DOUBT = 0.3
MARGIN_C = 16.0  # with a room that is warmer than the model's
LEAST_HEAT = 0.25  # a short gives full power
STEADY_S, STEADY_SHARE = 20.0, 0.97
OVER_C = 3.0
SHORT_S = 5.0
HAND_WARM_C = 40.0  # people warm an idle probe in their hand to tell which it is
STILLED_OVER_C = (
    12.0  # in place of OVER_C, while stored heat tells after a fall in airflow or a gap
)


@dataclass
class ShortedRelay:
    excess_s: float = 0.0
    open_s: float = 0.0  # since the contactor was last closed
    stilled_s: float = 0.0  # left of the time after a fall in airflow, or a gap
    gain_c: float = 0.0
    implied: float = 0.0  # the heat that the reading implies, smoothed

    def observe(
        self, balance: HeatBalance, supplied: bool, setpoint_c: float | None, step_s: float
    ) -> Problem | None:
        here = balance.here
        self.open_s = 0.0 if supplied else self.open_s + step_s
        stilled = balance.bridged or here.gain_c > 1.05 * self.gain_c > 0
        self.stilled_s = 60 + 2 * here.response_s if stilled else max(self.stilled_s - step_s, 0)
        self.gain_c = here.gain_c

        over_c = STILLED_OVER_C if self.stilled_s else OVER_C
        implied = balance.heat - balance.missing - LOSS_DOUBT * balance.holding(balance.reading_c)
        most = STRONGEST * (balance.heat + balance.more) + MARGIN_C / here.gain_c
        # Heat from a slow element, or a late one, dies away. A short's does not.
        self.implied += min(step_s / STEADY_S, 1.0) * (implied - self.implied)
        if (
            balance.reading_c < (HAND_WARM_C if setpoint_c is None else setpoint_c + over_c)
            or not balance.rising
            or implied < max(most, LEAST_HEAT, STEADY_SHARE * self.implied)
            or self.open_s > here.dead_time_s  # no relay can heat through an open contactor
        ):
            self.excess_s = max(self.excess_s - step_s, 0.0)
            return None
        self.excess_s += step_s
        if self.excess_s < SHORT_S or self.excess_s <= step_s:
            return None
        return Problem(
            "shorted_relay",
            f"The air is at {balance.reading_c:.1f} °C and rising, which takes about "
            f"{min(balance.heat - balance.missing, 1):.0%} of the heater's power, but it was given "
            f"{balance.heat:.0%}. Its relay has probably failed closed. If the air keeps warming, "
            "switch off at the mains. Have the relay checked.",
        )
