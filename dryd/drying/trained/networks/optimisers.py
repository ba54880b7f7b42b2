"""BFGS and Levenberg-Marquardt on a network's mean squared error.

Each is a generator of ever better weights, so its caller decides when to stop and what to keep.
Signals are single precision, which is twice as fast and far finer than any measurement.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from dryd.drying.trained.networks.network import Array, Network

_ROWS_AT_ONCE = 2048  # so that a block of the Jacobian stays in the cache
_RESTART_STEPS = 12
_MOST_DAMPING = 1e4


class _Point(NamedTuple):
    weights: Array
    signals: list[Array]
    residuals: Array
    loss: float


@dataclass(frozen=True)
class Task:
    network: Network
    inputs: Array  # (inputs, rows), float32
    targets: Array
    decay: Array | float = 0.0  # the penalty on each squared weight

    def at(self, weights: Array) -> _Point:
        signals = self.network.signals(weights, self.inputs)
        residuals = signals[-1][0] - self.targets
        squares = float(residuals @ residuals) / len(residuals)
        return _Point(
            weights, signals, residuals, (squares + float(self.decay * weights @ weights)) / 2
        )

    def gradient(self, point: _Point) -> Array:
        summed = self.network.gradient(point.weights, point.signals, point.residuals)
        return summed / len(self.targets) + self.decay * point.weights

    def curvature(self, point: _Point, damping: float = 0.0) -> Array:
        """Gauss and Newton's approximation to the Hessian."""
        total = np.zeros((self.network.count,) * 2)
        for start in range(0, len(self.targets), _ROWS_AT_ONCE):
            part = [signal[:, start : start + _ROWS_AT_ONCE] for signal in point.signals]
            jacobian = self.network.jacobian(point.weights, part)
            total += jacobian @ jacobian.T
        total /= len(self.targets)
        total.flat[:: len(total) + 1] += self.decay + damping
        return total


def bfgs(task: Task, weights: Array) -> Iterator[Array]:
    """Yields after every few steps.

    It restarts from the damped Gauss-Newton matrix and not from the identity, which saves the
    hundreds of steps that BFGS would spend in learning the curvature.
    """
    point = task.at(weights)
    gradient = task.gradient(point)
    while True:
        before = point.loss
        inverse = np.linalg.inv(task.curvature(point, damping=max(point.loss, 1e-6)))
        for _ in range(_RESTART_STEPS):
            step = -(inverse @ gradient)
            if (slope := float(step @ gradient)) >= 0:
                break
            for _ in range(10):
                trial = task.at(point.weights + step)
                if trial.loss <= point.loss + 1e-4 * slope:
                    break
                step, slope = step * 0.3, slope * 0.3
            else:
                break
            point, change = trial, -gradient
            gradient = task.gradient(point)
            change += gradient
            if (bend := float(step @ change)) > 1e-6 * -slope:
                bent = inverse @ change / bend
                side = step * ((1 + change @ bent) / (2 * bend)) - bent
                pair = np.array([step, side])
                inverse += pair.T @ pair[::-1]
        yield point.weights
        if point.loss > before * (1 - 1e-4):
            return


def levenberg_marquardt(task: Task, weights: Array) -> Iterator[Array]:
    """Yields after every step. The damping follows how well each step was predicted (Nielsen)."""
    point, damping, identity = task.at(weights), 1e-2, np.eye(len(weights))
    while True:
        gradient, curvature, growth = task.gradient(point), task.curvature(point), 2.0
        while True:
            step = -np.linalg.solve(curvature + damping * identity, gradient)
            trial = task.at(point.weights + step)
            if trial.loss < point.loss:
                break
            damping, growth = damping * growth, growth * 2
            if damping > _MOST_DAMPING:
                return
        gain = (point.loss - trial.loss) / float(step @ (damping * step - gradient) / 2)
        point, damping = trial, max(damping * max(1 / 3, 1 - (2 * gain - 1) ** 3), 1e-10)
        yield point.weights
