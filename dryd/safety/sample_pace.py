"""Controllers and the model's rules step once a period, so a device must keep the one it declares.

A lost or late sample proves nothing. Only an unbroken series of them does.
"""

from dataclasses import dataclass

from dryd.api import Problem

TOLERATED_RATIO = 1.4
IN_A_ROW = 20


@dataclass
class SamplePace:
    period_s: float
    off_pace: int = 0
    problem: Problem | None = None

    def observe(self, interval_s: float) -> None:
        if 1 / TOLERATED_RATIO < interval_s / self.period_s < TOLERATED_RATIO:
            self.off_pace, self.problem = 0, None
            return
        self.off_pace += 1
        if self.off_pace == IN_A_ROW:
            self.problem = Problem(
                "wrong_period",
                f"Samples come {interval_s:.3g} s apart, but the device is meant to send one every "
                f"{self.period_s:g} s. Check its link, and the period that its plugin declares.",
            )
