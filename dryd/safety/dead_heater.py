"""Does the reading still answer the heater?

An open door, a dead heater and a probe on the floor all look like missing heat. Only behind an
open door does the reading ever rise again. If it has not done so after a grace time, the heater
rests and then gives a pulse, which together add little heat, so the test is safe whatever the
cause.
"""

from dataclasses import dataclass

from dryd.api import PERIOD_S
from dryd.safety.heat_balance import HeatBalance, Timing

GRACE_S = 125.0
DOOR_GRACE_S = 240.0  # while a door is known or expected to be open
RETEST_S = 600.0
REST_S = 30.0
PULSE_C = 3.5
REPAID = 0.5  # of the heat that the rest withheld; the dryer lost less meanwhile
LONGEST_PULSE_S = 60.0
RISE_C = 0.75
FALL_C = 2.0
SMOOTHING_S = 8.0
BUMP_C = 4.0
MOVED_C = 6.0  # a change in the heat implied, during a test


@dataclass
class Test:
    began_c: float  # the heat implied at the start,
    implied_c: float  # now, smoothed,
    trough_c: float  # at its lowest,
    peak_c: float | None = None  # and at its highest since it clearly rose
    rested_s: float = 0.0
    pulsed_c: float = 0.0
    pulsed_s: float = 0.0
    waited_s: float = 0.0
    rose: bool = False
    moved: bool = False

    @property
    def pulsing(self) -> bool:
        unfinished = self.pulsed_c < PULSE_C and self.pulsed_s < LONGEST_PULSE_S
        return self.rested_s >= REST_S and unfinished

    def follow(self, implied_c: float) -> None:
        """In air that is cooling fast, a pulse shows only as a bump in the heat implied."""
        self.implied_c += (implied_c - self.implied_c) * PERIOD_S / SMOOTHING_S
        self.moved |= abs(self.implied_c - self.began_c) > MOVED_C
        self.trough_c = min(self.trough_c, self.implied_c)
        if self.peak_c is not None:
            self.peak_c = max(self.peak_c, self.implied_c)
            self.rose |= self.implied_c < self.peak_c - BUMP_C
        elif self.implied_c > self.trough_c + BUMP_C:
            self.peak_c, self.moved = self.implied_c, True


@dataclass
class DeadHeater:
    answering: bool = False
    proven: bool = False  # it has passed a test
    failed: bool = False
    quiet_s: float = 0.0  # of heating, since the reading last rose
    last_c: float | None = None
    lowest_c: float | None = None  # since then
    floor_c: float = 0.0  # a fall to here is news, and needs a new answer
    second_try: bool = False
    test: Test | None = None

    def observe(
        self, timing: Timing, balance: HeatBalance, heater: float, holding_c: float
    ) -> None:
        # The lower of two readings, so that one spike is no answer.
        reading_c = balance.reading_c
        sure_c = reading_c if self.last_c is None else min(reading_c, self.last_c)
        low_c = reading_c if self.last_c is None else max(reading_c, self.last_c)
        self.last_c = reading_c
        if self.lowest_c is None or low_c < self.lowest_c:
            self.lowest_c = low_c
        if sure_c >= self.lowest_c + RISE_C:
            if self.test:
                self.test.rose, self.floor_c = True, min(self.floor_c, self.lowest_c - FALL_C)
            else:
                self.floor_c = sure_c - FALL_C
            self.answering, self.second_try = True, False
            self.lowest_c, self.quiet_s = sure_c, 0.0
        elif low_c < self.floor_c and not self.test:
            self.answering = self.proven = False
        if self.test:
            self._follow(self.test, timing, balance, heater, holding_c)

    def wait(self, balance: HeatBalance, door: bool, urgent: bool) -> None:
        """One more second of heating that leaves the dryer in doubt."""
        self.quiet_s += PERIOD_S
        grace_s = RETEST_S if self.proven else DOOR_GRACE_S if door else GRACE_S
        if not self.test and (urgent or self.quiet_s >= grace_s):
            implied_c = balance.stored_c + balance.rise_c
            # A weak heater in a slow dryer may barely show the first pulse, so double the next.
            owed_c = PULSE_C if self.second_try else 0.0
            self.test = Test(implied_c, implied_c, implied_c, pulsed_c=-owed_c)

    def heater(self, holding: float) -> float | None:
        """What a test needs, if one is under way."""
        if self.test is None:
            return None
        return 0.0 if self.test.rested_s < REST_S else 1.0 if self.test.pulsing else holding

    def _follow(
        self, test: Test, timing: Timing, balance: HeatBalance, heater: float, holding_c: float
    ) -> None:
        model = timing.model
        test.follow(balance.stored_c + balance.rise_c)
        if test.rested_s < REST_S:
            test.rested_s += PERIOD_S
            test.pulsed_c -= REPAID * holding_c * PERIOD_S / timing.pulse_lag_s
        elif test.pulsing:
            # Only power really applied counts: a pause or a restart delays the pulse.
            extra_c = model.gain_c * heater**model.power_exponent - holding_c
            test.pulsed_c += max(extra_c, 0) * PERIOD_S / timing.pulse_lag_s
            test.pulsed_s += heater * PERIOD_S
        else:
            test.waited_s += PERIOD_S
        if test.waited_s < timing.answer_s + 10:
            return
        self.test, self.proven = None, test.rose
        if test.rose:
            self.answering, self.second_try, self.quiet_s = True, False, 0.0
            self.floor_c = min(self.floor_c, balance.reading_c - FALL_C)
        else:
            # A door that opened meanwhile, or fast cooling, could have hidden the answer.
            self.failed = self.second_try or not test.moved
            self.answering, self.second_try, self.quiet_s = False, True, RETEST_S
