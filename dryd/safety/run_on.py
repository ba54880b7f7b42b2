"""The fan after a run. Stored heat warms the air again once it stops, so it must not chatter."""

from dataclasses import dataclass

from dryd.api.board import COOLED_C

BAND_C = 5.0
RUN_ON_S = 600.0  # within the band under "cooled", in case the room is too warm to get below it


@dataclass
class RunOn:
    wanted: bool = False
    cooled_s: float = 0.0
    owed_s: float = 0.0

    def distrust(self) -> None:
        """A fault has cut the heat. The probe may be lying, and the element is still hot."""
        self.wanted, self.owed_s = True, RUN_ON_S

    def observe(self, hottest_c: float | None, heating: bool, step_s: float) -> None:
        self.owed_s = 0.0 if heating else max(self.owed_s - step_s, 0.0)
        if hottest_c is None or self.owed_s:
            return
        if hottest_c > COOLED_C + (0.0 if heating or self.wanted else BAND_C):
            self.wanted, self.cooled_s = True, 0.0
        else:
            self.cooled_s += step_s
            self.wanted &= hottest_c > COOLED_C - BAND_C and self.cooled_s < RUN_ON_S
