"""The start of the experiment: is the dryer at rest, and does the probe feel the heater at all?

Until the probe has risen it may be lying on the floor, and then the air is heated unseen. So the
power is kept to a mean that no likely dryer would overheat at, and a slow dryer is given time.
"""

from statistics import median

from dryd.errors import Failed
from dryd.thermal.tuning.trace import Trace

REST_S = 60.0
MOST_DRIFT_C_PER_MIN = 0.5  # air conditioning moves a room by up to half of this
LEAST_ROOM_C = 15.0

FIRST_HEATERS = (0.05, 0.1, 0.2)
FIRST_S = 30.0  # at each
BLIND_HEATER = 0.4  # after those, for half of the time
BLIND_S = 60.0
NOTICEABLE_C = 0.4
FROZEN_S = 180.0
RISEN_C = 2.0  # more than a room wanders
PATIENCE_S = 360.0  # after which the reading must have been rising at this pace:
SLOWEST_C_PER_S = 0.1 / 60


class FirstRise:
    def __init__(self, trace: Trace, ceiling_c: float) -> None:
        self._trace, self._ceiling_c = trace, ceiling_c
        self.start_c: float | None = None  # once the rest is over
        self.response_s = 0.0  # from first power to a noticeable rise
        self.highest = 0.0
        self._schedule_s = 0.0

    @property
    def risen(self) -> bool:
        return self.start_c is not None and self._trace.reading_c >= self.start_c + RISEN_C

    def heater(self) -> float:
        heated_s = self._trace.now_s - REST_S
        if self.start_c is None:
            self._require_rest()
            if heated_s < 0:
                return 0.0
            self.start_c = median(self._trace.readings_c)
        rise_c = self._trace.reading_c - self.start_c
        if rise_c < NOTICEABLE_C:
            self.response_s = heated_s
        least_c = NOTICEABLE_C + SLOWEST_C_PER_S * (heated_s - PATIENCE_S)
        if heated_s > PATIENCE_S and (rise_c < least_c or self._trace.still_s > FROZEN_S):
            raise Failed(
                f"the air rose by only {max(rise_c, 0):.1f} °C in {heated_s / 60:.0f} minutes at "
                f"up to {self.highest:.0%} power: check that the probe is in the air stream, that "
                "the heater has power and that the door is shut"
            )
        # The schedule waits while the reading is on its way.
        coming_c = rise_c + self._trace.slope_c_per_s(FIRST_S / 3) * FIRST_S
        if rise_c < NOTICEABLE_C / 2 or coming_c < RISEN_C:
            self._schedule_s += self._trace.period_s
        if (blind_s := self._schedule_s - FIRST_S * len(FIRST_HEATERS)) >= 0:
            heater = BLIND_HEATER if blind_s % (2 * BLIND_S) < BLIND_S else 0.0
        else:
            heater = FIRST_HEATERS[int(self._schedule_s / FIRST_S)]
        self.highest = max(self.highest, heater)
        return heater

    def _require_rest(self) -> None:
        reading_c = self._trace.readings_c[0]
        if self._trace.reading_c > min(self._trace.readings_c[:3]) + 2 * RISEN_C:
            raise Failed(
                f"the air warmed from {reading_c:.1f} to {self._trace.reading_c:.1f} °C while the "
                "heater was told to be off: its relay may have failed closed. If the air keeps "
                "warming, switch off at the mains"
            )
        if not self._ceiling_c - reading_c >= LEAST_ROOM_C:
            raise Failed(
                f"the air is at {reading_c:.1f} °C, less than {LEAST_ROOM_C:g} °C below the "
                f"ceiling of {self._ceiling_c:g} °C: let the dryer cool, or raise the ceiling"
            )
        if self._trace.now_s < REST_S:
            return
        drift_c_per_min = 60 * self._trace.slope_c_per_s(REST_S)
        if abs(drift_c_per_min) > MOST_DRIFT_C_PER_MIN:
            raise Failed(
                f"the dryer is not at rest: its air changes by {drift_c_per_min:+.1f} °C a minute "
                "with the heater off. Leave it empty and shut until it is at room temperature, "
                "then try again"
            )
