"""One bad read must not end a ten-hour run, and lasting loss must."""

from dataclasses import dataclass

from dryd.api import Problem

RIDE_THROUGH_S = 5.0  # as long as the board heats without a reading
LOST_S = 15.0
FEWEST_BAD_READS = 3  # however slow the device: the heat is withheld meanwhile


@dataclass
class LostProbe:
    silent_s: float = 0.0  # since the last good read
    debt_s: float = 0.0  # good reads pay it off, so a probe that mostly fails is lost too

    def observe(self, good: bool, step_s: float) -> None:
        weight_s = min(step_s, LOST_S / FEWEST_BAD_READS)
        if not good:
            self.silent_s += step_s
            self.debt_s = min(self.debt_s + weight_s, LOST_S)
        else:
            self.silent_s = 0.0
            self.debt_s = max(self.debt_s - weight_s, 0.0)

    @property
    def riding(self) -> bool:
        return self.silent_s <= RIDE_THROUGH_S

    @property
    def lost(self) -> bool:
        return self.debt_s >= LOST_S

    def problem(self) -> Problem | None:
        if not self.lost:
            return None
        return Problem(
            "probe_lost",
            f"The control probe gave no reading, or mostly bad ones, for {LOST_S:.0f} s or more. "
            "Check its plug and cable, and keep the cable away from mains wiring.",
        )
