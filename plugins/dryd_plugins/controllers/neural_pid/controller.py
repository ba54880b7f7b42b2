"""A PID whose gains come from a network that goes on learning."""

from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from dryd.api import ControllerSetup, ThermalModel
from dryd_plugins.controllers.neural_pid.network import Array, Network
from dryd_plugins.controllers.neural_pid.scales import Inputs, Scales
from dryd_plugins.controllers.pid.law import ROUNDING, Pid
from dryd_plugins.controllers.pid.rules import simc

NOISE_BAND_C = 0.15
"""A smaller error teaches nothing: it may be the probe's noise."""

FULL_ERROR_C = 2.0
"""Errors count as shares of this, and a larger one counts as this much."""

STILL_C = 0.1
"""An error counts for half when the target has just moved this far: it is less the gains' fault."""

MOST_DRIFT = 0.25
"""How far, as a vector, the weights may move from the initial ones."""

FORGETTING_S = 1800.0
"""While learning, the weights are drawn back to the initial ones with this time constant."""

FALL_S = 1200.0
"""The time spent learning over which the rate falls from its first value to its last."""


_Terms = tuple[float, float, float]
_Pass = tuple[Array, Array, Array]  # the network's inputs, hidden layer and outputs
_Move = tuple[_Pass, float, _Terms]  # with the reading expected of it, and each gain's effect
_NO_TERMS = 0.0, 0.0, 0.0


def _follow(old: _Terms, new: _Terms, share: float) -> _Terms:
    (p, i, d), (new_p, new_i, new_d) = old, new
    return p + share * (new_p - p), i + share * (new_i - i), d + share * (new_d - d)


@dataclass(frozen=True)
class Learning:
    first_rate: float
    last_rate: float
    momentum: float


class NeuralPid(Pid):
    """Learns by descending e² / 2 through a rough model of how each gain moves the reading.

    A move reaches the reading after the response time, spread out by the dryer's lag, and fades as
    the loop corrects it. So each gain's term goes through two lags and a delay before it meets the
    error; its bare sign would raise the gains of a loop that rings. The error is taken from a
    target delayed likewise, since no gain can remove what the dead time causes.
    """

    def __init__(
        self, weights: Array, instants: int, learning: Learning, setup: ControllerSetup
    ) -> None:
        self._initial, self._network = weights, Network(weights.copy())
        self._instants, self._learning = instants, learning
        self._last_change: Array = np.zeros_like(weights)
        self._learnt_s = 0.0
        super().__init__(simc, setup, kick=True)

    def _schedule(self, here: ThermalModel) -> None:
        """The network gives shares of the range of each gain, so it serves at every airflow."""
        super()._schedule(here)
        scales, period_s = Scales(here, self._period_s), self._period_s
        self._law.pace(scales.usual, scales.filter_s)
        self._gains, self._spacing = scales.usual, scales.spacing
        self._half_gains = tuple(most / 2 for most in scales.most)
        dryer = scales.dryer
        self._sensitivity = np.array(self._half_gains) * dryer.gain_c / FULL_ERROR_C
        self._slow = period_s / (dryer.lag_s + period_s)
        self._quick = period_s / (dryer.response_s + period_s)
        self._moves: deque[_Move] = deque(maxlen=max(1, round(dryer.response_s / period_s)))
        self._inputs: Inputs[float] | None = None

    def start(self, temperature_c: float, heater: float) -> None:
        super().start(temperature_c, heater)
        self._inputs = None

    def _gains_for(self, target_c: float, reading_c: float) -> tuple[float, float, float]:
        law = self._law
        if self._inputs is None:
            self._inputs = Inputs(self._instants, self._spacing, reading_c)
            self._last_pass: _Pass | None = None
        if self._last_pass and self._learn and abs(law.applied - self._command) < ROUNDING:
            self._remember(self._last_pass, target_c)
            error_c = self._moves[0][1] - reading_c
            if abs(error_c) > NOISE_BAND_C and len(self._moves) == self._moves.maxlen:
                self._learn_from(error_c, target_c - self._moves[0][1])
        else:
            if self._last_pass:
                self._inputs.distrust()
            self._moves.clear()
            self._lagged = self._effects = _NO_TERMS
            self._expected_c = reading_c
        inputs = np.array(self._inputs.step(target_c, reading_c))
        hidden, outputs = self._network.forward(inputs)
        self._last_pass = inputs, hidden, outputs
        (p, i, d), (half_p, half_i, half_d) = outputs.tolist(), self._half_gains
        self._gains = half_p * (1 + p), half_i * (1 + i), half_d * (1 + d)
        return self._gains

    def _remember(self, last_pass: _Pass, target_c: float) -> None:
        # At a limit of the heater, the gains have no effect.
        terms = self._law.terms if 0 < self._command < 1 else _NO_TERMS
        self._lagged = _follow(self._lagged, terms, self._slow)
        self._effects = _follow(self._effects, self._lagged, self._quick)
        self._expected_c += self._quick * (target_c - self._expected_c)
        self._moves.append((last_pass, self._expected_c, self._effects))

    def _learn_from(self, error_c: float, target_moved_c: float) -> None:
        old_pass, _, effects = self._moves[0]
        error = max(-1.0, min(error_c / FULL_ERROR_C, 1.0))
        error /= 1 + (target_moved_c / STILL_C) ** 2
        along = self._sensitivity * effects * (self._rate() * error)
        change = self._network.gradient(*old_pass, along)
        change += self._learning.momentum * self._last_change
        drift = self._network.weights - self._initial + change
        kept = FORGETTING_S / (FORGETTING_S + self._period_s)
        drift *= min(kept, MOST_DRIFT / (float(drift @ drift) ** 0.5 + 1e-12))
        np.add(self._initial, drift, out=self._network.weights)
        self._last_change = change
        self._learnt_s += self._period_s

    def _rate(self) -> float:
        first, last = self._learning.first_rate, self._learning.last_rate
        return first - (first - last) * min(self._learnt_s / FALL_S, 1.0)

    def diagnostics(self) -> Mapping[str, float]:
        drift = self._network.weights - self._initial
        return {
            **super().diagnostics(),
            "learning_rate": self._rate(),
            "weight_drift": float(drift @ drift) ** 0.5,
        }
