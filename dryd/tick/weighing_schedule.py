"""When a hand weighing or a load cell's weighing pause is due. Times count from loading."""

from dataclasses import dataclass

from dryd.recipe import Weighing

# People come to the dryer a little early or late.
EARLY_S = 30.0
LATE_S = 60.0


@dataclass(frozen=True)
class WeighingStatus:
    samples: tuple[str, ...]
    due: bool
    next_in_s: float | None


@dataclass
class WeighingSchedule:
    reminded: int = 0  # the last round that fell due; round N is at N intervals
    weighed: int = 0  # the last round that was entered
    paused_s: float = 0.0

    def falls_due(self, plan: Weighing, drying_s: float) -> bool:
        """True once for each round, unless it was entered early."""
        if not plan.every_s or drying_s // plan.every_s <= self.reminded:
            return False
        self.reminded = int(drying_s // plan.every_s)
        return self.due

    @property
    def due(self) -> bool:
        return self.reminded > self.weighed

    def entered(self, plan: Weighing, drying_s: float) -> None:
        if plan.every_s:
            self.weighed = max(self.weighed, int((drying_s + EARLY_S) // plan.every_s))

    def next_s(self, plan: Weighing) -> float | None:
        return (max(self.reminded, self.weighed) + 1) * plan.every_s if plan.every_s else None

    def expects_door(self, plan: Weighing, drying_s: float) -> bool:
        if not plan.every_s:
            return False
        return (drying_s + EARLY_S) % plan.every_s < EARLY_S + plan.door_s + LATE_S

    def wants_pause(self, plan: Weighing, drying_s: float, pausing: bool) -> bool:
        if pausing:
            self.paused_s = drying_s
        return bool(plan.pause_every_s and drying_s - self.paused_s >= plan.pause_every_s)
