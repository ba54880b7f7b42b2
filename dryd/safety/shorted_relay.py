"""Heat that nobody asked for. Nothing learned counts, since a short could teach it."""

from dataclasses import dataclass

from dryd.api import PERIOD_S, Problem
from dryd.safety.heat_balance import HeatBalance

STRONGEST = 1.7  # a heater 30 % over its model, on high mains
WEAKEST_LOSS = 0.7
WARM_ROOM_C = 5.0
MARGIN_C = 12.0
SHORT_S = 5.0
HAND_WARM_C = 40.0  # people warm an idle probe in their hand to tell which it is


@dataclass
class ShortedRelay:
    excess_s: float = 0.0

    def observe(
        self, balance: HeatBalance, least_loss: float, setpoint_c: float | None
    ) -> Problem | None:
        lost_c = WEAKEST_LOSS * least_loss * max(balance.rise_c - WARM_ROOM_C, 0)
        if (
            balance.reading_c < (HAND_WARM_C if setpoint_c is None else setpoint_c + 2)
            or balance.warming_c < 1
            or balance.stored_c + lost_c < STRONGEST * balance.most_c + MARGIN_C
        ):
            self.excess_s = max(self.excess_s - PERIOD_S, 0.0)
            return None
        self.excess_s += PERIOD_S
        if self.excess_s < SHORT_S:
            return None
        return Problem(
            "shorted_relay",
            f"The air is at {balance.reading_c:.1f} °C and rising, which takes heat enough for "
            f"{balance.stored_c + balance.rise_c:.0f} °C over the room, but the heater was given "
            f"enough for {balance.most_c:.0f} °C at most. Its relay has probably failed closed. "
            "If the air keeps warming, switch off at the mains. Have the relay checked.",
        )
