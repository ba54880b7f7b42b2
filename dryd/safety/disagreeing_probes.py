"""A control probe half out of the air stream answers the heater, and still reads far too low.

Only another probe can show it. One that reads lower proves nothing, since it may sit in the product
or the exhaust, and neither does one that is still cooling after the air has.
"""

from dataclasses import dataclass

from dryd.api import Problem

APART_C = 6.0
APART_S = 150.0  # longer than a door stays open
OVER_C = 5.0  # over the setpoint, which ends the wait
OVER_S = 3.0
MOVED_C = 1.0


@dataclass
class DisagreeingProbes:
    apart_s: float = 0.0
    over_s: float = 0.0
    start_c: float = 0.0  # the other probe, when the wait began
    warming: bool = False  # the air may be getting hotter than the control probe says

    def observe(
        self, control_c: float, other_c: float, setpoint_c: float | None, step_s: float
    ) -> Problem | None:
        apart = other_c - control_c > APART_C
        if not apart or not self.apart_s or other_c < self.start_c - MOVED_C:
            self.apart_s, self.over_s, self.start_c = step_s if apart else 0.0, 0.0, other_c
            self.warming = False
            return None
        self.apart_s += step_s
        self.warming = other_c > self.start_c + MOVED_C
        if self.warming and setpoint_c is not None and other_c > setpoint_c + OVER_C:
            self.over_s += step_s
        if self.apart_s < APART_S and self.over_s < OVER_S:
            return None
        return Problem(
            "probes_disagree",
            f"The control probe reads {control_c:.1f} °C and another reads {other_c:.1f} °C. Check "
            "that the control probe is fully in the air stream, and that no probe is closer to the "
            "heater than it is.",
        )
