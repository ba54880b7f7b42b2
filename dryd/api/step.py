"""Steps are the verbs of a recipe: each sets the air's temperature until it is done."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum
from typing import Generic, Protocol

from dryd.api.controller import OptionsT
from dryd.api.estimator import Estimate
from dryd.api.options import Json

MOST_STEPS = 100_000
"""In a recipe, with its repeats written out."""


@dataclass(frozen=True, slots=True)
class StepInput:
    elapsed_s: float  # since the step began, without pauses
    temperature_c: float
    estimate: Estimate | None = None
    confirmed: bool = False  # the operator has answered this step's prompt


class Progress(Enum):
    RUNNING = "running"
    DONE = "done"
    TIMED_OUT = "timed_out"


@dataclass(frozen=True, slots=True)
class StepOutput:
    setpoint_c: float | None  # None turns the heater off
    progress: Progress = Progress.RUNNING
    tracking: bool = False  # this tick counts toward the run's RMS error
    prompt: str | None = None  # what the operator must confirm


@dataclass(frozen=True)
class StepPlan:
    """What is known of a step before it runs. Asked for again after the step's first tick."""

    label: str
    longest_s: float  # then it is done if its length is fixed, and otherwise timed out
    hottest_c: float | None  # None if it never heats
    setpoints: tuple[tuple[float, float | None], ...]
    """(elapsed seconds, °C or None for heater off), joined by straight lines. The last holds."""
    duration_s: float | None = None  # if fixed, so that a controller may look past its end
    target_db: float | None = None  # the moisture that ends it
    starts_drying: bool = False  # its end is time zero for drying
    expected_s: float | None = None  # a guess for the time left, if the length is not fixed
    needs_mass: bool = False  # it is steered or ended by weighings
    sample: str | None = None  # the one sample whose weighings end it
    cools: bool = False  # it needs the fan, and running out of time merely ends it
    ends_between_c: tuple[float, float] | None = None  # if its last setpoint is not known ahead
    rate_g_per_s: float | None = None  # the drying rate that it holds between those


class Step(Protocol):
    def plan(self) -> StepPlan: ...

    def tick(self, now: StepInput) -> StepOutput: ...

    def save(self) -> Json:
        """Whatever `restore` needs to carry on after a restart."""

    def restore(self, state: Json) -> None: ...


@dataclass(frozen=True)
class StepSetup:
    previous_c: float | None  # the setpoint before this step; None if the heater was off
    hottest_before_c: float | None = None  # of all earlier steps; None if none of them heats


@dataclass(frozen=True)
class StepPlugin(Generic[OptionsT]):
    """`- hold: 60 °C` finds the plugin named `hold`, and fills the option of that name."""

    name: str
    summary: str
    options: type[OptionsT]
    build: Callable[[OptionsT, StepSetup], Step]


@dataclass(frozen=True)
class GroupPlugin(Generic[OptionsT]):
    """A step that has nested `steps:` and only decides how often, and in what order, they run."""

    name: str
    summary: str
    options: type[OptionsT]
    order: Callable[[OptionsT, int], Sequence[int]]
    """Given the number of nested steps, their indices in running order."""
    ending: Callable[[OptionsT], Step | None] = lambda options: None
    """A step that is ticked beside the nested ones, and ends them all once it is done.

    Its setpoint is ignored and its state is not saved. At its plan's `longest_s`, or when the
    nested steps run out, the recipe times out.
    """
    endless: Callable[[OptionsT], bool] = lambda options: False
    """Whether the order starts over for as long as the ending lasts."""
