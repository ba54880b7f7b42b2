"""Trained networks as they are stored, with the scaling of their inputs and output."""

from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Self

import numpy as np
from pydantic import Field, model_validator

from dryd.api import Options
from dryd.drying.trained.networks.network import Activation, Array, Network

_MARGIN = 0.1  # keeps the target off the flat ends of a logistic or tanh output
_FARTHEST = 50.0  # in half ranges: a wild query must not overflow


class Scaling(Options):
    """Inputs go to between -1 and 1, and the target to between 0.1 and 0.9."""

    middles: tuple[float, ...]
    halves: tuple[Annotated[float, Field(ge=0)], ...]
    target_start: float
    target_span: float = Field(gt=0)

    @classmethod
    def of(cls, features: Array, targets: Array) -> Self:
        low, high = features.min(axis=1), features.max(axis=1)
        span = max(float(np.ptp(targets)), 1e-6) / (1 - 2 * _MARGIN)
        return cls(
            middles=((high + low) / 2).tolist(),
            halves=((high - low) / 2).tolist(),
            target_start=float(targets.min()) - _MARGIN * span,
            target_span=span,
        )

    def inputs(self, features: Array) -> Array:
        # An input that never varied has taught the network nothing, so it is held at zero.
        halves = np.array([half or np.inf for half in self.halves])[:, None]
        scaled: Array = (features - np.array(self.middles)[:, None]) / halves
        return scaled.clip(-_FARTHEST, _FARTHEST)

    def rows(self, features: Array, targets: Array) -> "Examples":
        scaled = (targets - self.target_start) / self.target_span
        inputs = np.ascontiguousarray(self.inputs(features), np.float32)
        return Examples(inputs, scaled.astype(np.float32))


@dataclass(frozen=True)
class Examples:
    inputs: Array
    targets: Array

    def rmse(self, network: Network, weights: Array) -> float:
        residuals = network(weights, self.inputs) - self.targets
        return float(np.sqrt(residuals @ residuals / len(residuals)))


class Member(Options):
    sizes: tuple[Annotated[int, Field(ge=1, le=1000)], ...] = Field(min_length=3, max_length=6)
    hidden: Activation
    output: Activation
    weights: tuple[float, ...]

    @classmethod
    def of(cls, network: Network, weights: Array) -> Self:
        single = weights.astype(np.float32)  # as trained; its shortest decimals keep files small
        short = [float(str(each)) for each in single]
        return cls(
            sizes=network.sizes, hidden=network.hidden, output=network.output, weights=tuple(short)
        )

    @cached_property
    def network(self) -> Network:
        return Network(self.sizes, self.hidden, self.output)

    @model_validator(mode="after")
    def _check_shape(self) -> Self:
        if len(self.weights) != self.network.count or self.sizes[-1] != 1:
            raise ValueError("a network has the wrong number of weights")
        return self


class Committee(Options):
    scaling: Scaling
    members: tuple[Member, ...] = Field(min_length=1, max_length=100)  # the best first

    def __call__(self, features: Array) -> Array:
        """The mean of the members' answers."""
        inputs = self.scaling.inputs(features)
        outputs = np.array([each.network(np.array(each.weights), inputs) for each in self.members])
        mean: Array = outputs.clip(-1.0, 2.0).mean(axis=0)
        return self.scaling.target_start + self.scaling.target_span * mean
