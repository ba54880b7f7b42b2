"""Scores a whole population of networks at once, in closed loop on the thermal model."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dryd.api import ThermalModel
from dryd.thermal.discrete import AIR, PROBE, discretise, steady_state
from dryd_plugins.controllers.neural_pid.network import Array, Network
from dryd_plugins.controllers.neural_pid.scales import Inputs, Scales
from dryd_plugins.controllers.pid.law import Law
from dryd_plugins.controllers.pid.rules import NOISE_GAIN

Floats = NDArray[np.float32]

TYPICAL_C = 55.0
RESPONSES = 11
NOISE_C = 0.035
WEIGHT_PRICE = 0.01  # small weights keep the gains smooth between the trials


class Trial(NamedTuple):
    """Starts from a steady dryer. Each weight prices one fault, and a zero ignores it."""

    rise_c: float = 0.0
    taper: float = 0.0  # in response times: the time constant of a rise that a soft start eases
    load_c: float = 0.0
    brief: bool = False  # the load lasts half a response time, as an opened door's does
    change: float = 1.0  # the dryer's gain and dead time, over the model's
    error_weight: float = 0.0
    settling_weight: float = 0.0
    overshoot_weight: float = 0.0


TRIALS = (
    Trial(rise_c=5, error_weight=4, settling_weight=3, overshoot_weight=50),
    Trial(rise_c=2, error_weight=0.3, overshoot_weight=2),
    Trial(rise_c=-5, error_weight=0.3, overshoot_weight=2),
    Trial(load_c=8, error_weight=1.5),
    Trial(load_c=30, brief=True, change=1.15, error_weight=1, overshoot_weight=10),
    Trial(rise_c=5, change=1.3, error_weight=0.2, overshoot_weight=1),
    Trial(rise_c=30, taper=2.5, change=1.3, error_weight=1, overshoot_weight=50),
)


class Rehearsal:
    def __init__(
        self, model: ThermalModel, period_s: float, instants: int, rng: np.random.Generator
    ) -> None:
        self._scales = scales = Scales(model, period_s)
        self._model, self._instants, self._real_period_s = model, instants, period_s
        self._period_s = scales.stride * period_s
        self._responses = self._period_s / scales.pace_s
        steps = round(RESPONSES / self._responses)
        system = discretise(model, self._period_s)
        self._system = np.column_stack(
            (system.transition, system.newer, system.older, -system.load)
        ).astype(np.float32)
        rise_c, taper, load_c, brief, change, *weights = np.array(TRIALS, np.float32).T
        self._rise_c, self._load_c, self._change, self._weights = rise_c, load_c, change, weights
        extra = np.rint((change - 1) * model.dead_time_s / self._period_s).astype(int)
        self._delays = system.delay + extra
        # Temperatures are above ambient, as the model's states are.
        middle_c = np.clip(TYPICAL_C - model.ambient_c, 0.1 * model.gain_c, 0.5 * model.gain_c)
        self._start_c = np.maximum(middle_c - rise_c, 0)
        elapsed = np.arange(1, steps + 1, dtype=np.float32)[:, None] * self._responses
        self._targets_c = self._start_c + rise_c * (1 - 0.85 * np.exp(-elapsed / (taper + 1e-6)))
        self._loads_c = load_c * ((elapsed < 0.5) | (brief == 0))
        self._noise_c = rng.normal(0, NOISE_C, self._targets_c.shape).astype(np.float32)

    def _simulate(self, network: Network) -> tuple[Array, Array]:
        """Air temperatures by step, network and trial; and the last gains."""
        model, scales, steps = self._model, self._scales, len(self._targets_c)
        shape = len(network.weights), len(TRIALS)
        start_c = np.tile(self._start_c, (shape[0], 1))
        power = start_c / model.gain_c
        in_transit = np.tile(power, (steps + self._delays.max() + 1, 1, 1))
        steady = np.array([*steady_state(model, 1.0, 1 / model.gain_c), 1.0], np.float32)
        state = np.array([*np.multiply.outer(steady, start_c), power, power, power])
        flat = state.reshape(len(state), -1)
        law: Law[Floats] = Law(scales.usual, scales.filter_s, self._period_s, kick=True)
        law.settle(start_c, power / self._change)
        inputs = Inputs(self._instants, scales.spacing // scales.stride, start_c)
        half = np.array(scales.most, np.float32)[:, None, None] / 2
        air_c = np.empty((steps, *shape), np.float32)
        trials = np.arange(len(TRIALS))
        for k, (target_c, noise_c) in enumerate(zip(self._targets_c, self._noise_c, strict=True)):
            reading_c = state[PROBE] + noise_c
            target_c = target_c + 0 * reading_c
            seen = np.array(inputs.step(target_c, reading_c)).transpose(1, 2, 0).copy()
            gains = (network.forward(seen)[1].transpose(2, 0, 1).copy() + 1) * half
            demand = law.step(gains[0], gains[1], gains[2], target_c - reading_c, reading_c, True)
            law.applied = np.minimum(np.maximum(demand, 0), 1)
            power = self._change * law.applied
            in_transit[k + 1 + self._delays, :, trials] = power.T
            state[-3], state[-2], state[-1] = in_transit[k + 1], in_transit[k], self._loads_c[k]
            flat[:-3] = self._system @ flat
            air_c[k] = state[AIR]
        return air_c, gains

    def costs(self, population: Array) -> Array:
        """One cost for each row of weights. Times count in response times, errors in shares."""
        air_c, gains = self._simulate(Network(population.astype(np.float32)))
        size_c = np.abs(self._rise_c) + self._load_c
        error = np.abs(air_c - self._targets_c[:, None]) / size_c
        # Late errors weigh more, so that a loop which rings loses to one that is a little slow.
        lateness = np.linspace(0.5, 3, len(error), dtype=np.float32)
        area = np.tensordot(lateness, error, 1) * self._responses
        outside = np.clip((error - 0.025) / 0.025, 0, 1).sum(axis=0) * self._responses
        beyond = (air_c - self._targets_c[-1]) * np.where(self._rise_c < 0, -1, 1) / size_c
        overshoot = np.maximum(beyond.max(axis=0) - 0.005, 0)
        by_error, by_settling, by_overshoot = self._weights
        kp, _, kd = gains.max(axis=-1)
        noise_gain = (kp + kd / (self._scales.filter_s + self._real_period_s)) / NOISE_GAIN
        cost = area @ by_error + outside @ by_settling + overshoot @ by_overshoot
        cost += WEIGHT_PRICE * np.square(population).sum(axis=1)
        return np.asarray(cost + 20 * np.maximum(noise_gain - 1, 0))
