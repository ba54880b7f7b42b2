"""What lies ahead of a point in a recipe: setpoints for a controller, and the time left."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, islice

import numpy as np
from numpy.typing import NDArray

from dryd.api import PREVIEW_PERIODS, Outlook, StepPlan
from dryd.recipe.model import Loop, RecipeStep, latest_starts_s

Knot = tuple[float, float | None]
MOST_OUTLOOK_STEPS = 200


def _plans(steps: Sequence[RecipeStep], index: int, plan: StepPlan) -> Iterator[StepPlan]:
    yield plan
    for later in range(index + 1, len(steps)):
        yield steps[later].plan


def _knots(plan: StepPlan, start_s: float, length_s: float | None) -> list[Knot]:
    knots = [(start_s + time_s, setpoint_c) for time_s, setpoint_c in plan.setpoints]
    if length_s is not None and start_s + length_s > knots[-1][0]:
        knots.append((start_s + length_s, knots[-1][1]))
    return knots


def preview(
    steps: Sequence[RecipeStep], index: int, plan: StepPlan, elapsed_s: float, period_s: float
) -> NDArray[np.float64]:
    """Twice a controller's preview, so that it can be sliced for many ticks.

    The last setpoint holds before a step that turns the heater off, and through one of open length.
    """
    times_s = np.arange(2 * PREVIEW_PERIODS) * period_s
    knots: list[Knot] = []
    start_s = -elapsed_s
    for each in _plans(steps, index, plan):
        if start_s > times_s[-1] or any(setpoint_c is None for _, setpoint_c in each.setpoints):
            break
        knots += _knots(each, start_s, each.duration_s)
        if each.duration_s is None:
            break
        start_s += each.duration_s
    if not knots:
        return np.full(len(times_s), np.nan)
    # Where two knots share a time, the later one counts from that time on.
    knots_s, knots_c = np.array(knots, dtype=float).T
    setpoints_c: NDArray[np.float64] = np.interp(times_s + 1e-9, knots_s, knots_c)
    setpoints_c.flags.writeable = False
    return setpoints_c


def airflows(
    steps: Sequence[RecipeStep], index: int, plan: StepPlan, period_s: float
) -> list[tuple[float, float, float]]:
    """Each change of fan or vent that a controller can come to see from within this step: when, in
    seconds from the step's start, and to what. None is seen past a step of open length."""
    changes: list[tuple[float, float, float]] = []
    start_s, last_s = 0.0, (plan.duration_s or 0.0) + PREVIEW_PERIODS * period_s
    for later, each in enumerate(_plans(steps, index, plan), index + 1):
        start_s += each.duration_s or np.inf
        if start_s > last_s or later == len(steps) or steps[later].plan.hottest_c is None:
            break
        before, after = steps[later - 1], steps[later]
        if (after.fan, after.vent) != (before.fan, before.vent):
            changes.append((start_s, after.fan, after.vent))
    return changes


def outlook(steps: Sequence[RecipeStep], index: int, plan: StepPlan, elapsed_s: float) -> Outlook:
    """The likely setpoints up to the next step that waits for the product, and its target."""
    knots: list[Knot] = []
    start_s, target_db = -elapsed_s, None
    for later, each in enumerate(islice(_plans(steps, index, plan), MOST_OUTLOOK_STEPS), index):
        loop = steps[later].loop
        if target_db is not None and loop is not steps[later - 1].loop:
            break
        length_s = each.expected_s if each.duration_s is None else each.duration_s
        length_s = None if length_s is None else max(length_s, -start_s)
        knots += _knots(each, start_s, length_s)
        target_db = each.target_db or (loop.plan.target_db if loop else None)
        if length_s is None or each.target_db is not None:
            break
        start_s += length_s
    coming = [knot for knot in knots if knot[0] > 0]
    past_s, now_c = knots[max(len(knots) - len(coming) - 1, 0)]
    if coming and now_c is not None and (next_c := coming[0][1]) is not None and past_s < 0:
        now_c += (next_c - now_c) * -past_s / (coming[0][0] - past_s)
    return Outlook(target_db, ((0.0, now_c), *coming), plan.rate_g_per_s, plan.ends_between_c)


class TimeLeft:
    """A loop counts as one step of open length. `looped_s` is the time spent in the present one."""

    def __init__(self, steps: Sequence[RecipeStep]) -> None:
        self._steps = steps
        lengths_s = [None if step.loop else step.expected_s for step in steps]
        self._expected_s = [0.0, *accumulate(length_s or 0.0 for length_s in lengths_s)]
        self._latest_s = latest_starts_s(steps)
        self._loops: dict[Loop, range] = {}
        for index, step in enumerate(steps):
            if loop := step.loop:
                first = self._loops[loop].start if loop in self._loops else index
                self._loops[loop] = range(first, index + 1)
        lone = (i for i, step in enumerate(steps) if step.expected_s is None and not step.loop)
        spans = [*self._loops.values(), *(range(index, index + 1) for index in lone)]
        self._open = sorted(spans, key=lambda span: span.start)

    def after_loop(self, index: int) -> int:
        loop = self._steps[index].loop
        return self._loops[loop].stop if loop else index + 1

    def longest_s(self, index: int, elapsed_s: float, looped_s: float) -> float:
        if loop := self._steps[index].loop:
            index, elapsed_s = self._loops[loop].start, looped_s
        return max(self._latest_s[-1] - self._latest_s[index] - elapsed_s, 0.0)

    def likely_s(
        self, index: int, elapsed_s: float, looped_s: float, to_target_s: float | None
    ) -> float | None:
        """None if it hangs on the product, and there is no forecast for that."""
        now_s = min(self._expected_s[index] + elapsed_s, self._expected_s[index + 1])
        left_s = self._expected_s[-1] - now_s
        if not self._open or self._open[-1].stop <= index:
            return left_s
        last = self._open[-1]
        if to_target_s is None or (len(self._open) > 1 and self._open[-2].stop > index):
            return None
        waiting_s = max(to_target_s - (self._expected_s[last.start] - now_s), 0.0)
        room_s = self._latest_s[last.stop] - self._latest_s[last.start]
        if index in last:
            room_s -= looped_s if self._steps[index].loop else elapsed_s
        return left_s + min(waiting_s, room_s)
