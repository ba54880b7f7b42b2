"""A recipe, checked and with its repeats written out."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from dryd.api import GroupPlugin, Options, Product, StepPlan, StepPlugin

COOLING_LIMIT_S = 1800.0
"""The longest that the dryer cools after a time-out."""


@dataclass(frozen=True)
class Choice:
    """A plugin by name, and its options."""

    name: str
    options: Options


@dataclass(frozen=True)
class Weighing:
    samples: tuple[str, ...] = ()
    every_s: float | None = None
    door_s: float = 120.0
    pause_every_s: float | None = None  # for the load cell


@dataclass(frozen=True, eq=False)
class Loop:
    """A group that has an ending of its own. Its steps are written out as far as it can last."""

    plugin: GroupPlugin[Any]
    options: Options
    plan: StepPlan  # the ending's


@dataclass(frozen=True)
class RecipeStep:
    plugin: StepPlugin[Any]
    options: Options
    line: int
    fan: float
    vent: float
    hottest_before_c: float | None
    plan: StepPlan
    loop: Loop | None = None

    @property
    def kind(self) -> str:
        return self.plugin.name

    @property
    def expected_s(self) -> float | None:
        """Its likely length, or None if that depends on the product."""
        plan = self.plan
        return plan.expected_s if plan.duration_s is None else plan.duration_s


def latest_starts_s(steps: Sequence[RecipeStep]) -> list[float]:
    """When each step begins at the latest, and then when the last one ends."""
    starts_s, loop, limit_s = [0.0], None, math.inf
    for step in steps:
        if step.loop is not loop:
            loop = step.loop
            limit_s = starts_s[-1] + loop.plan.longest_s if loop else math.inf
        starts_s.append(min(starts_s[-1] + step.plan.longest_s, limit_s))
    return starts_s


@dataclass(frozen=True)
class Recipe:
    name: str
    text: str
    product: Product
    controller: Choice | None
    estimator: Choice | None
    weighing: Weighing
    steps: tuple[RecipeStep, ...]
    conditions: Mapping[str, float | str] = field(default_factory=dict)  # such as its shape

    @cached_property
    def max_duration_s(self) -> float:
        """The longest path: every step to its limit, or a time-out and the cooling after it."""
        longest_s = 0.0
        for step, end_s in zip(self.steps, latest_starts_s(self.steps)[1:], strict=True):
            can_time_out = bool(step.loop) or (step.plan.duration_s is None and not step.plan.cools)
            longest_s = max(longest_s, end_s + COOLING_LIMIT_S * can_time_out)
        return longest_s

    @cached_property
    def _plans(self) -> list[StepPlan]:
        loops = {step.loop for step in self.steps}
        return [step.plan for step in self.steps] + [loop.plan for loop in loops if loop]

    @cached_property
    def target_db(self) -> float | None:
        """The driest moisture that any step waits for."""
        return min((p.target_db for p in self._plans if p.target_db is not None), default=None)

    @cached_property
    def needs_moisture(self) -> bool:
        return any(plan.needs_mass for plan in self._plans)
