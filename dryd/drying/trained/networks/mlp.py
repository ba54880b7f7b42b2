"""The `mlp` model: the mean of the best few one-layer perceptrons.

The networks learn ln(M / M0) from the square root of time. Their errors are then relative ones,
so the dry end of a curve counts as much as the wet end, and moisture stays positive.
"""

from collections.abc import Mapping, Sequence
from typing import Literal

import numpy as np
from pydantic import Field

from dryd.api import Options
from dryd.drying.conditions import INITIAL, Value
from dryd.drying.trained.inputs import Input, Values
from dryd.drying.trained.model import Model
from dryd.drying.trained.networks.committee import Committee
from dryd.drying.trained.networks.network import Array

TIME = "time"


def features(inputs: Sequence[Input], values: Values, time_s: Array) -> dict[str, Array]:
    """By name, a row of features for a number, and one for each level of a category."""
    time_s, *columns = np.broadcast_arrays(np.atleast_1d(time_s), *values.values())
    given = dict(zip(values, columns, strict=True))
    return {
        each.name: np.array(
            [given[each.name] == level for level in each.levels] or [given[each.name]], float
        )
        for each in inputs
    } | {TIME: np.sqrt(time_s)[None]}


class Part(Options):
    """The general model, or the one for a level of the category."""

    inputs: tuple[Input, ...]  # with its own ranges
    learnt: tuple[str, ...]
    relative: bool  # to the initial moisture
    floor: float = Field(ge=0)  # added to moisture, so that a measured zero has a logarithm
    committee: Committee
    sensitivity: dict[str, float] = Field(default_factory=dict)

    def features(self, values: Values, time_s: Array) -> dict[str, Array]:
        return features([e for e in self.inputs if e.name in self.learnt], values, time_s)

    def moisture_from(self, logarithm: Array, values: Values) -> Array:
        start = values[INITIAL] + self.floor if self.relative else 1.0
        return np.maximum(start * np.exp(logarithm) - self.floor, 0.0)

    def moisture(self, values: Values, time_s: Array) -> Array:
        stacked = np.vstack(list(self.features(values, time_s).values()))
        return self.moisture_from(self.committee(stacked), values)


class Mlp(Model):
    kind: Literal["mlp"] = "mlp"
    general: Part
    category: str | None = None
    levels: dict[str, Part] = Field(default_factory=dict)
    preferred: tuple[str, ...] = ()  # levels whose own model beat the general one in selection

    def moisture(self, values: Values, time_s: Array) -> Array:
        moisture = self.general.moisture(values, time_s)
        for level in self.preferred:
            if np.any(rows := np.asarray(values[self.category or ""]) == level):
                moisture = np.where(rows, self.levels[level].moisture(values, time_s), moisture)
        return moisture

    def _inputs_at(self, values: Mapping[str, Value]) -> tuple[Input, ...]:
        level = str(values.get(self.category or ""))
        return self.levels[level].inputs if level in self.levels else self.inputs
