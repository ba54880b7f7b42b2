"""The experiment of `dryd autotune`: a first rise, then swings of the air at seven airflows.

A change of fan or vent reaches the probe without passing through the element, so it also tells the
probe's lag from the element's, which the heater alone cannot. The last stretch returns to the first
airflow, and is kept back to test the fit.
"""

from dataclasses import dataclass
from typing import NamedTuple

from dryd.api.thermal import ThermalModel
from dryd.errors import Failed
from dryd.thermal.tuning.first_rise import FirstRise
from dryd.thermal.tuning.swings import Swings
from dryd.thermal.tuning.trace import Trace

AIRFLOWS = ((1.0, 0.5), (0.65, 0.1), (0.4, 0.5), (0.65, 1.0), (0.4, 1.0))
"""Fan and vent, between a first and a last stretch at the operator's settings."""

STRETCHES = len(AIRFLOWS) + 2
USUAL_S = 3300.0  # in all, unless the warm-up shows a slow dryer
LONGEST_USUAL_STRETCH_S = 400.0
SLOW_SHARE = 0.3  # of the warm-up, for each stretch of a slow dryer
STARVED_S = 4.0
LONGEST_S = 3 * 3600.0

_ALL_EXHAUST = ThermalModel(1, 1, 0, exhaust_share=0.9, shut_vent=0.3)


class Setting(NamedTuple):
    heater: float
    fan: float
    vent: float


@dataclass(frozen=True)
class Row:
    """A reading, and what had been applied since the one before."""

    time_s: float
    reading_c: float
    applied: Setting


class Experiment:
    """Call `tick` with each reading. It does no I/O and keeps no clock."""

    def __init__(
        self,
        ceiling_c: float,
        fan: float = 1.0,
        vent: float = 1.0,
        has_fan: bool = True,
        has_vent: bool = True,
    ) -> None:
        self.phase = "checking that the dryer is at rest"
        self.rows: list[Row] = []
        self.check_from_s = 0.0  # where the last stretch began
        self._ceiling_c = ceiling_c
        others = [(f if has_fan else fan, v if has_vent else vent) for f, v in AIRFLOWS]
        self._airflows = [(fan, vent), *others, (fan, vent)]
        self._fed_s = 0.0  # when the airflow switch was last closed
        self._trace = Trace()
        self._first = FirstRise(self._trace, ceiling_c)
        self._swings: Swings | None = None
        self._began_s = 0.0
        self._stretch = 0
        self._stretch_s = 0.0
        self._change_s: float | None = None  # when the present stretch ends, once the air is warm

    def left_s(self) -> float | None:
        """None until the warm-up has shown the dryer's pace."""
        if self._change_s is None:
            return None
        later_s = (STRETCHES - 1 - self._stretch) * self._stretch_s
        return max(self._change_s - self._trace.now_s, 0.0) + later_s

    def tick(
        self, time_s: float, reading_c: float, applied: Setting, starved: bool = False
    ) -> Setting | None:
        """What to apply next, or None once finished. Raises `Failed` to abort.

        `starved` says that the board's airflow switch allows no heat.
        """
        if not self.rows:
            self._began_s = time_s
        now_s = float(time_s - self._began_s)
        passed_s = now_s - self.rows[-1].time_s if self.rows else 0.0
        self.rows.append(Row(now_s, reading_c, applied))
        self._trace.add(now_s, reading_c)
        first = self._first
        if first.start_c is not None and not reading_c < self._ceiling_c:
            raise Failed(
                f"the air reached the ceiling of {self._ceiling_c:g} °C: check that the fan runs "
                "and that the heater's relay is not stuck on"
            )
        if now_s > LONGEST_S:
            raise Failed(f"the experiment had not ended after {LONGEST_S / 3600:g} hours")
        if self._swings is None:
            if first.start_c is None or not first.risen:
                heater = first.heater()
                self.phase = "probing at low power" if first.highest else self.phase
                return Setting(heater, *self._airflows[0])
            self._swings = Swings(
                self._trace, first.start_c, self._ceiling_c, first.highest, first.response_s
            )
            self.phase = "warming up"
        self._fed_s = self._fed_s if starved else now_s
        if now_s - self._fed_s >= STARVED_S and 0 < self._stretch < STRETCHES - 1:
            # Not every dryer moves enough air at the lowest settings. That is no fault.
            fan, vent = self._airflows[self._stretch]
            self._airflows[self._stretch] = min(fan + 0.25, 1.0), min(vent + 0.25, 1.0)
            self._fed_s = now_s
        paused = self._keep_timetable(self._swings, now_s)
        if self._stretch == STRETCHES:
            self.phase = "finished"
            return None
        heater = self._swings.heater(applied.heater * passed_s, paused)
        return Setting(heater, *self._airflows[self._stretch])

    def _keep_timetable(self, swings: Swings, now_s: float) -> bool:
        """Return whether to pause the heat, so that none is on its way as the airflow falls."""
        if self._change_s is None:
            if not swings.warm:
                return False
            usual_s = min((USUAL_S - now_s) / STRETCHES, LONGEST_USUAL_STRETCH_S)
            self._stretch_s = max(usual_s, SLOW_SHARE * now_s)
            self._begin(now_s)
            return False
        last = self._stretch == STRETCHES - 1
        here = _ALL_EXHAUST.at(*self._airflows[self._stretch])
        loss = 1.0 if last else here.gain_c / here.at(*self._airflows[self._stretch + 1]).gain_c
        if now_s < self._change_s or (last and swings.proving):
            return loss < 1 and now_s >= self._change_s - min(swings.wait_s, self._stretch_s / 4)
        self._stretch += 1
        if not last:
            swings.air_changes(loss)
            self._begin(now_s)
        return False

    def _begin(self, now_s: float) -> None:
        self._change_s, self.check_from_s = now_s + self._stretch_s, now_s
        fan, vent = self._airflows[self._stretch]
        self.phase = f"airflow {self._stretch + 1} of {STRETCHES}: fan {fan:.0%}, vent {vent:.0%}"
