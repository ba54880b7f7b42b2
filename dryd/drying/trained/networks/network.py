"""A perceptron with one output, and the derivatives that train it.

Weights are one flat vector: each layer's matrix, row by row, and then its biases. Signals are
(units, rows), so that every elementwise step runs over contiguous memory.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]  # single precision in training, and double otherwise
Activation = Literal["linear", "logistic", "tanh", "exponential"]

# Each function, and its slope in terms of its value.
ACTIVATIONS: dict[Activation, tuple[Callable[[Array], Array], Callable[[Array], Array]]] = {
    "linear": (lambda a: a, np.ones_like),
    "logistic": (lambda a: 0.5 + 0.5 * np.tanh(0.5 * a), lambda y: y - y * y),
    "tanh": (np.tanh, lambda y: 1 - y * y),
    "exponential": (lambda a: np.exp(-np.maximum(a, -15.0)), np.negative),
}


@dataclass(frozen=True)
class Network:
    sizes: tuple[int, ...]  # the inputs, each hidden layer, and 1
    hidden: Activation
    output: Activation = "linear"

    def __str__(self) -> str:
        return f"{'-'.join(map(str, self.sizes))} {self.hidden}/{self.output}"

    @cached_property
    def _spans(self) -> list[tuple[slice, slice, tuple[int, int], Activation]]:
        spans, start = [], 0
        for index, (below, units) in enumerate(pairwise(self.sizes), 2):
            middle = start + units * below
            activation = self.output if index == len(self.sizes) else self.hidden
            spans.append(
                (slice(start, middle), slice(middle, middle + units), (units, below), activation)
            )
            start = middle + units
        return spans

    @property
    def count(self) -> int:
        """How many weights it has."""
        return int(self._spans[-1][1].stop)

    def weights_from(self, inputs: slice) -> NDArray[np.intp]:
        """Where in the flat vector the weights from these inputs are."""
        return (
            np.arange(self.sizes[0] * self.sizes[1]).reshape(self.sizes[1], -1)[:, inputs].ravel()
        )

    def initial(self, rng: np.random.Generator) -> Array:
        """Random weights for inputs within ±1, with an output that starts near a half."""
        weights = np.empty(self.count)
        for matrix, biases, (units, below), activation in self._spans:
            spread = {"logistic": 2.0, "exponential": 0.5}.get(activation, 1.0)
            weights[matrix] = rng.normal(0, spread / np.sqrt(below), units * below)
            weights[biases] = rng.normal(0, spread / 2, units)
        weights[matrix] *= 0.1
        weights[biases] = 0.0 if self.output == "logistic" else 0.55
        return weights

    def signals(self, weights: Array, inputs: Array) -> list[Array]:
        """The inputs, and then what each layer puts out, in the inputs' precision."""
        weights, signals = weights.astype(inputs.dtype), [inputs]
        for matrix, biases, shape, activation in self._spans:
            summed = weights[matrix].reshape(shape) @ signals[-1]
            summed += weights[biases, None]
            signals.append(ACTIVATIONS[activation][0](summed))
        return signals

    def __call__(self, weights: Array, inputs: Array) -> Array:
        output: Array = self.signals(weights, inputs)[-1][0]
        return output

    def _backward(
        self, weights: Array, signals: list[Array], error: Array
    ) -> Iterator[tuple[slice, slice, Array, Array]]:
        weights = weights.astype(signals[0].dtype)
        for index in reversed(range(len(self._spans))):
            matrix, biases, shape, activation = self._spans[index]
            error = error * ACTIVATIONS[activation][1](signals[index + 1])
            yield matrix, biases, error, signals[index]
            if index:
                back = weights[matrix].reshape(shape).T
                error = back * error if shape[0] == 1 else back @ error

    def gradient(self, weights: Array, signals: list[Array], residuals: Array) -> Array:
        """Of half the sum of the squared residuals."""
        gradient = np.empty(self.count)
        for matrix, biases, error, below in self._backward(weights, signals, residuals[None]):
            gradient[matrix] = (error @ below.T).ravel()
            gradient[biases] = error.sum(axis=1)
        return gradient

    def jacobian(self, weights: Array, signals: list[Array]) -> Array:
        """The output's slope with respect to each weight: (weights, rows)."""
        rows = signals[0].shape[1]
        jacobian = np.empty((self.count, rows), signals[0].dtype)
        ones = np.ones_like(signals[-1])
        for matrix, biases, error, below in self._backward(weights, signals, ones):
            block = jacobian[matrix].reshape(len(error), len(below), rows)
            np.multiply(error[:, None], below, out=block)
            jacobian[biases] = error
        return jacobian
