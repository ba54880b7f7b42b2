"""Follows heat that has gone missing, until it is back or the heater has failed a test.

    calm        The heat balances.
    missing     It does not. A door may be open, so the heater is capped for when that shuts.
    unproven    Nor has the reading risen since. The probe may be on the floor, or the heater dead.

Only a rise of the reading, or a passed test, proves probe and heater. Nothing else starts the wait
for that afresh: no new setpoint, no rest and no restart.
"""

from dataclasses import dataclass

from dryd.safety.heat_balance import HeatBalance
from dryd.safety.pulse_test import PulseTest, Result

RISE_C = 1.2
ROOM_C_PER_S = 0.005  # a fallen probe may rise this fast with the room
GRACE_S = 45.0
DOOR_GRACE_S = 150.0  # while a door is known or expected to be open
RETEST_S = 240.0
BALANCED_S = 10.0
NONE_ARRIVES = 0.75  # of the heat is missing


@dataclass
class MissingHeat:
    missing_s: float | None = None  # of heating, since heat went missing
    balanced_s: float = 0.0  # since it last did
    unproven_s: float | None = None  # of heating, since then or since the last proof
    proven: bool = False  # at least once, in this spell
    failed: bool = False
    lowest_c: float | None = None  # since the last proof
    last_c: float | None = None
    silent: bool = False  # in the last test
    moved: bool = False  # in any since the last proof
    unclear: int = 0  # tests in a row
    test: PulseTest | None = None

    @property
    def missing(self) -> bool:
        return self.missing_s is not None

    def rose(self, balance: HeatBalance, step_s: float) -> bool:
        """Whether the reading has just proved itself. Two must agree, as one may be a spike."""
        reading_c = balance.reading_c
        if self.lowest_c is not None and balance.cold:
            self.lowest_c += ROOM_C_PER_S * step_s
        low_c, high_c = sorted((reading_c, reading_c if self.last_c is None else self.last_c))
        self.last_c = reading_c
        if self.lowest_c is None or high_c < self.lowest_c:
            self.lowest_c = high_c
        if low_c < self.lowest_c + RISE_C:
            return False
        self.lowest_c = low_c
        return True

    def observe(self, amiss: bool, trusted: bool, response_s: float, step_s: float) -> None:
        """While the recipe heats. `trusted` says that a balance needs no further proof.

        Any other must outlast the dryer's response: with wrong lags, each pulse fakes a brief one.
        """
        self.balanced_s = 0.0 if amiss else self.balanced_s + step_s
        if amiss and self.missing_s is None:
            self.missing_s, self.proven = 0.0, False
            self.unproven_s = self.unproven_s or 0.0
        if self.missing_s is not None:
            self.missing_s += step_s
            lasted = self.proven and self.balanced_s >= response_s
            if self.balanced_s >= BALANCED_S and (lasted or trusted):
                self.missing_s = self.unproven_s = self.test = None
        if self.unproven_s is not None:
            self.unproven_s += step_s

    def rest(self, balance: HeatBalance, step_s: float) -> None:
        """A test that has begun goes on, since the model knows what heat there really was."""
        if self.rose(balance, step_s) or (
            self.test and self.examine(balance, 0, False, False, step_s)
        ):
            self.prove()

    def prove(self) -> None:
        self.test, self.unclear, self.silent, self.moved = None, 0, False, False
        if self.missing:
            self.proven, self.unproven_s = True, 0.0

    def examine(
        self, balance: HeatBalance, base: float, door: bool, urgent: bool, step_s: float
    ) -> bool:
        """Begin a test when one is due, or go on with it. Return whether it has just passed."""
        if self.test is None:
            grace_s = RETEST_S if self.proven else DOOR_GRACE_S if door else GRACE_S
            if self.unproven_s is not None and (urgent or self.unproven_s >= grace_s):
                self.test = PulseTest.sized(balance, base, 1.7 ** min(self.unclear, 3))
            return False
        result = self.test.observe(balance, step_s)
        if result is not None:
            self.test, self.unclear = None, self.unclear + 1
            # A door that moves at just the wrong moment can hide an answer. So one silence is
            # enough only if no heat seems to arrive, and no earlier test saw the reading move.
            plain = not self.moved and balance.missing > NONE_ARRIVES * balance.heat
            self.failed = result is Result.SILENT and (urgent or plain or self.silent)
            self.silent, self.moved = result is Result.SILENT, self.moved or result is Result.MOVED
        return result is Result.ANSWERED
