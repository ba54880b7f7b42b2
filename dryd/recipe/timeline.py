"""When each step of a recipe begins."""

from dataclasses import dataclass

from dryd.recipe.model import Recipe, RecipeStep, latest_starts_s


@dataclass(frozen=True, slots=True)
class Slot:
    number: int  # from 1
    step: RecipeStep
    earliest_s: float
    latest_s: float


def timeline(recipe: Recipe) -> list[Slot]:
    slots, latest_s = [], latest_starts_s(recipe.steps)
    earliest_s, loop, before_loop_s = 0.0, None, 0.0
    for index, step in enumerate(recipe.steps):
        if step.loop is not loop:  # a loop may end at any time
            earliest_s = before_loop_s = before_loop_s if loop else earliest_s
            loop = step.loop
        slots.append(Slot(index + 1, step, earliest_s, latest_s[index]))
        earliest_s += step.plan.duration_s or 0.0
    return slots
