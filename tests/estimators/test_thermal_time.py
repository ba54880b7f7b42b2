import math

import numpy as np
import pytest

from dryd.api import Observation
from dryd.weighing.air import Air
from dryd_plugins.estimators.kinetics.thermal_time import time_needed


def pace(temperature_c, energy_j_mol=30_000):
    return np.exp(energy_j_mol / 8.314 * (1 / 328.15 - 1 / (temperature_c + 273.15)))


def test_the_clock_follows_arrhenius_through_thinning_and_lost_readings():
    clock = Air()
    for second in range(0, 100_001, 5):
        air_c = None if second % 1000 == 500 else 40.0 if second < 50_000 else 70.0
        clock.observe(Observation(second, air_c))
    expected_s = 30_000 * pace(40) + 10_000 * pace(70)
    assert clock.elapsed_s(20_000, 60_000, 30) == pytest.approx(expected_s, rel=1e-3)


def test_the_time_needed_follows_a_ramp_a_rest_and_the_last_hold():
    plan = ((0, 40), (3000, 70), (3000, None), (4000, None), (4000, 55))
    ramp_s = pace(np.linspace(40, 70, 3000)).sum()
    found = time_needed([0, ramp_s, ramp_s + 1000 * pace(30) + 500], plan, 30)
    assert [time_s for time_s, _ in found] == pytest.approx([0, 3000, 4500], abs=5)
    assert all(math.isfinite(warmth) for _, warmth in found)
