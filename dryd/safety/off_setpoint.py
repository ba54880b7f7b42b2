"""Air that stays away from its setpoint, whatever the cause. It needs no model."""

from dataclasses import dataclass

from dryd.api import Problem

FAR_C = 3.0
LASTING_S = 900.0
CLOSER_C = 1.0  # in that time, to count as closing in
CLOSING_S = 120.0

OFF_SETPOINT = Problem(
    "off_setpoint",
    f"For {LASTING_S / 60:.0f} min the air has been over {FAR_C:g} °C from its setpoint, and it is "
    "not closing in. Check that the door is shut, and that the dryer can reach this temperature "
    "with this load, fan and vent.",
)


@dataclass
class OffSetpoint:
    far_s: float = 0.0  # since the air was near, or last came closer
    gap_c: float = 0.0  # as it was then
    setpoint_c: float = 0.0
    smoothed_c: float = 0.0  # the gap

    @property
    def alarm(self) -> Problem | None:
        return OFF_SETPOINT if self.far_s >= LASTING_S else None

    def observe(self, reading_c: float, setpoint_c: float | None, step_s: float) -> None:
        if setpoint_c is None:
            self.far_s = 0.0
            return
        gap_c = abs(setpoint_c - reading_c)
        stepped = abs(setpoint_c - self.setpoint_c) > FAR_C
        if gap_c <= FAR_C or gap_c <= self.gap_c - CLOSER_C or stepped or not self.far_s:
            self.far_s, self.gap_c = 0.0, gap_c
        self.smoothed_c += min(step_s / CLOSING_S, 1.0) * (gap_c - self.smoothed_c)
        recovering = gap_c < self.smoothed_c - CLOSER_C / 4  # from a deeper dip, such as a door's
        if not (recovering and self.far_s < LASTING_S <= self.far_s + step_s):
            self.far_s += step_s
        self.setpoint_c = setpoint_c
