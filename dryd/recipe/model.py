"""A recipe, checked and with its repeats written out."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from dryd.api import Options, Product, StepPlan, StepPlugin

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


@dataclass(frozen=True)
class RecipeStep:
    plugin: StepPlugin[Any]
    options: Options
    line: int
    fan: float
    vent: float
    hottest_before_c: float | None
    plan: StepPlan

    @property
    def kind(self) -> str:
        return self.plugin.name

    @property
    def expected_s(self) -> float | None:
        """Its likely length, or None if that depends on the product."""
        plan = self.plan
        return plan.expected_s if plan.duration_s is None else plan.duration_s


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
        longest_s = end_s = 0.0
        for step in self.steps:
            end_s += step.plan.longest_s
            can_time_out = step.plan.duration_s is None and not step.plan.cools
            longest_s = max(longest_s, end_s + COOLING_LIMIT_S * can_time_out)
        return longest_s

    @cached_property
    def target_db(self) -> float | None:
        """The driest moisture that any step waits for."""
        return min(
            (s.plan.target_db for s in self.steps if s.plan.target_db is not None), default=None
        )

    @cached_property
    def needs_moisture(self) -> bool:
        return any(step.plan.needs_mass for step in self.steps)
