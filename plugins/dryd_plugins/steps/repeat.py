"""`repeat: N` runs its nested steps N times, or `until` the product is dry."""

from typing import Annotated, Self

from pydantic import BeforeValidator, Field, model_validator

from dryd.api import (
    BadInput,
    GroupPlugin,
    Progress,
    StepInput,
    StepOutput,
    StepPlan,
    hookimpl,
)
from dryd.api.step import MOST_STEPS
from dryd_plugins.steps.base import Stateless
from dryd_plugins.steps.until import CONSTANT_MASS, Until, UntilOptions


class RepeatOptions(UntilOptions):
    repeat: Annotated[
        Annotated[int, Field(ge=1)] | None, BeforeValidator(lambda n: None if n == "" else n)
    ]

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.until == CONSTANT_MASS:
            raise BadInput(
                "the mass stands still in any rest, so a repeat ends only on a moisture, such as "
                f"12 % wb: for {CONSTANT_MASS}, put a hold after it"
            )
        if self.until is None and self.repeat is None:
            raise BadInput("a repeat needs a count, as in repeat: 4, or until: with at_most:")
        if self.until is None and self.at_most is not None:
            raise BadInput("'at_most' goes with 'until': add that, or remove 'at_most'")
        return self


def order(options: RepeatOptions, count: int) -> list[int]:
    if (options.repeat or 1) * count > MOST_STEPS:
        raise BadInput(f"this makes more than {MOST_STEPS:,} steps: repeat less")
    return list(range(count)) * (options.repeat or 1)


class Ending(Stateless):
    def __init__(self, options: RepeatOptions) -> None:
        self._options = options
        self._until = Until(options)

    def plan(self) -> StepPlan:
        longest_s = self._options.at_most or 0.0
        return self._until.describe(StepPlan("Repeat", longest_s, None, ((0.0, None),)))

    def tick(self, now: StepInput) -> StepOutput:
        return StepOutput(None, Progress.DONE if self._until.met(now) else Progress.RUNNING)


def ending(options: RepeatOptions) -> Ending | None:
    return None if options.until is None else Ending(options)


def endless(options: RepeatOptions) -> bool:
    return options.repeat is None


@hookimpl
def dryd_steps() -> list[GroupPlugin[RepeatOptions]]:
    summary = "Run nested steps several times, or until dry"
    return [GroupPlugin("repeat", summary, RepeatOptions, order, ending, endless)]
