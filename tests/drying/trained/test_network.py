import itertools

import numpy as np
import pytest

from dryd.drying.trained.networks.network import ACTIVATIONS, Network
from dryd.drying.trained.networks.optimisers import Task, bfgs, levenberg_marquardt


@pytest.mark.parametrize(("hidden", "output"), list(itertools.product(ACTIVATIONS, repeat=2)))
def test_derivatives_match_finite_differences(hidden, output):
    rng, network = np.random.default_rng(0), Network((3, 4, 2, 1), hidden, output)
    weights, inputs, residuals = (
        network.initial(rng),
        rng.uniform(-1, 1, (3, 7)),
        rng.normal(size=7),
    )
    nudges = 1e-6 * np.eye(network.count)
    slopes = np.array([network(weights + n, inputs) - network(weights - n, inputs) for n in nudges])
    signals = network.signals(weights, inputs)
    assert network.jacobian(weights, signals) == pytest.approx(slopes / 2e-6, abs=1e-6)
    gradient = network.gradient(weights, signals, residuals)
    assert gradient == pytest.approx(slopes @ residuals / 2e-6, abs=1e-6)


@pytest.mark.parametrize("optimiser", [bfgs, levenberg_marquardt])
def test_an_optimiser_learns_a_smooth_function_and_never_gets_worse(optimiser):
    rng, network = np.random.default_rng(0), Network((2, 6, 1), "tanh")
    inputs = rng.uniform(-1, 1, (2, 200)).astype(np.float32)
    task = Task(network, inputs, 0.3 * np.exp(inputs[0]) * np.cos(inputs[1]))
    steps = itertools.islice(optimiser(task, network.initial(rng)), 80)
    losses = [task.at(weights).loss for weights in steps]
    assert losses == sorted(losses, reverse=True)
    assert (2 * losses[-1]) ** 0.5 < 0.002
