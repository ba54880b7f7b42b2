"""The last word on every command. It does no I/O and keeps no clock."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict

from dryd.api import BadInput, Json, Problem, Sample, ThermalModel
from dryd.safety.board_watch import RESET_GRACE_S, STUCK, BoardWatch, contactor_stuck
from dryd.safety.disagreeing_probes import DisagreeingProbes
from dryd.safety.lost_probe import LostProbe
from dryd.safety.model_watch import ModelWatch
from dryd.safety.over_temperature import RESET_MARGIN_C, ceiling_c, over_temperature
from dryd.safety.verdict import Demand, Verdict

__all__ = ["COOL_C", "Demand", "Supervisor", "Verdict"]

COOL_C = 40.0
IDLE = Demand(0.0, 0.0, 1.0, None, heating=False)
SPARE_LOST = Problem(
    "spare_probe_lost",
    "A probe other than the control probe gives no reading, so it cannot check that one. "
    "Check its plug and cable.",
)


class Supervisor:
    """Call `observe` for every sample, then `judge` for each one that gets a command."""

    def __init__(self, model: ThermalModel | None, limit_c: float) -> None:
        self.fault: Problem | None = None
        self._limit_c = limit_c
        self._sample: Sample | None = None
        self._demand = IDLE
        self._temperature_c: float | None = None
        self._hottest_c: float | None = None
        self._probe = LostProbe()
        self._spares = LostProbe()
        self._pair = DisagreeingProbes()
        self._board = BoardWatch()
        self._watch = ModelWatch()
        self.use_model(model)

    def use_model(self, model: ThermalModel | None) -> None:
        """With None, only the rules that need no model are left."""
        self._watch.use_model(model)

    def begin_run(self) -> None:
        """Nothing learned from the last batch carries over."""
        self._pair = DisagreeingProbes()
        self._board = BoardWatch(grace_s=self._board.grace_s)
        self._watch.begin_run()

    @property
    def alarms(self) -> tuple[Problem, ...]:
        if self.fault:
            # The first cause is kept, but must not hide that the heater may still be live.
            return (STUCK,) if self.fault != STUCK and contactor_stuck(self._sample) else ()
        present = (
            self._probe.problem(),
            SPARE_LOST if self._spares.lost else None,
            self._watch.alarm,
        )
        return tuple(filter(None, present))

    def observe(
        self, time_s: float, sample: Sample, probes_c: Sequence[float | None]
    ) -> float | None:
        """Return the temperature to control on, or None if there is none to trust."""
        self._sample, demand = sample, self._demand
        reading_c = probes_c[0] if probes_c else None
        others_c = [value for value in probes_c[1:] if value is not None]
        valid_c = others_c if reading_c is None else [reading_c, *others_c]
        self._hottest_c = max(valid_c) if valid_c else None
        self._probe.observe(reading_c is not None)
        self._spares.observe(len(others_c) >= len(probes_c) - 1)
        if reading_c is not None or not self._probe.riding:
            self._temperature_c = reading_c
        elif self._temperature_c is not None:
            self._temperature_c = self._watch.estimate_c(self._temperature_c)

        if self._hottest_c is not None:
            self.trip(over_temperature(self._hottest_c, self._limit_c))
        self.trip(self._board.observe(sample, demand.heating))
        if demand.heating:
            self.trip(self._probe.problem())
            if reading_c is not None and others_c:
                self.trip(self._pair.observe(reading_c, max(others_c), demand.setpoint_c))
        if self._temperature_c is not None:
            self.trip(
                self._watch.observe(
                    time_s,
                    sample,
                    self._temperature_c,
                    demand,
                    measured=reading_c is not None,
                    doubted=self._pair.warming and bool(others_c),
                )
            )
        return self._temperature_c

    def judge(self, demand: Demand) -> Verdict:
        self.trip(_bad_demand(demand))
        ceiling = ceiling_c(self._limit_c)
        if self.fault:
            self._demand = IDLE
            cool = self._hottest_c is not None and self._hottest_c <= COOL_C
            fan, vent = (
                (demand.fan, demand.vent) if cool and not _bad_demand(demand) else (1.0, 1.0)
            )
            return Verdict(0.0, fan, vent, False, ceiling, learn=False)
        self._demand = demand
        if not demand.heating or self._temperature_c is None:
            heater, learn = 0.0, not (self._sample and self._sample.door_open)
        elif demand.setpoint_c is None:
            heater, learn = demand.heater, True
        else:
            heater, learn = self._watch.limit(demand.heater, demand.setpoint_c)
        learn = learn and not self._probe.silent_s
        return Verdict(heater, demand.fan, demand.vent, demand.heating, ceiling, learn)

    def trip(self, problem: Problem | None) -> None:
        """Latch a fault. The first cause is kept."""
        self.fault = self.fault or problem

    def reset(self) -> None:
        """Clear the fault, unless its cause plainly still holds."""
        if self.fault is None:
            return
        cool_c = ceiling_c(self._limit_c) - RESET_MARGIN_C
        if self._hottest_c is not None and self._hottest_c > cool_c:
            raise BadInput(
                f"A probe still reads {self._hottest_c:.1f} °C. "
                f"Let the dryer cool to {cool_c:g} °C, then reset again."
            )
        if self.fault.code == "probe_lost" and not self._probe.riding:
            raise BadInput("The control probe still gives no reading. Check its plug and cable.")
        if contactor_stuck(self._sample):
            raise BadInput("The contactor is still closed. Have it checked, with the mains off.")
        self.fault = None
        self._probe.debt_s = 0.0
        self._board.grace_s = RESET_GRACE_S
        self.begin_run()

    def save(self) -> Json:
        return {
            "fault": self.fault and asdict(self.fault),
            "demand": [self._demand.setpoint_c, self._demand.heating, self._demand.door_expected],
            "probe": {**vars(self._probe)},
            "pair": {**vars(self._pair)},
            "board": {**vars(self._board)},
            "watch": self._watch.save(),
        }

    def restore(self, state: Json) -> None:
        self.fault = state["fault"] and Problem(**state["fault"])
        # Another version's timers may not fit. Its fault still holds, and the daemon must start.
        with suppress(KeyError, TypeError):
            self._demand = Demand(0.0, 0.0, 1.0, *state["demand"])
            self._probe = LostProbe(**state["probe"])
            self._board = BoardWatch(**state["board"])
            self._pair = DisagreeingProbes(**state["pair"])
            self._watch.restore(state["watch"])


def _bad_demand(demand: Demand) -> Problem | None:
    sound = 0 <= demand.heater <= 1 and 0 <= demand.fan <= 1 and 0 <= demand.vent <= 1
    if sound and (demand.setpoint_c is None or math.isfinite(demand.setpoint_c)):
        return None
    return Problem(
        "bad_command",
        f"The run asked for heater {demand.heater:g}, fan {demand.fan:g} and vent {demand.vent:g} "
        f"at a setpoint of {demand.setpoint_c} °C; outputs must be 0 to 1. "
        "Check the recipe's controller and step plugins.",
    )
