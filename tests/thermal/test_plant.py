from dataclasses import replace

import control
import numpy as np
import pytest

from dryd.api import ThermalModel
from dryd.thermal.plant import Plant

FULL = ThermalModel(120, 150, 12.25, 20, 8, 0.4, 900, 1.2, ambient_c=21)
MODELS = {
    "every term": FULL,
    "one lag": ThermalModel(140, 76.4, 25),
    "equal lags": ThermalModel(100, 30, 0.5, element_lag_s=30, probe_lag_s=30),
    "no dead time": replace(FULL, dead_time_s=0),
}


def transfer_functions(model):
    s, coupling = control.tf("s"), model.wall_coupling
    wall = 1 / (model.wall_lag_s * s + 1)
    air = model.gain_c / (model.element_lag_s * s + 1)
    air /= model.air_lag_s * s + 1 + coupling * (1 - wall)
    return air, air / (model.probe_lag_s * s + 1)


@pytest.mark.parametrize("period_s", [0.25, 1.0, 7.0])
@pytest.mark.parametrize("name", MODELS)
def test_responses_agree_with_python_control(name, period_s):
    model, fine_s = MODELS[name], 0.25
    heater = np.random.default_rng(0).uniform(size=20).repeat(10)
    plant, ours = Plant(model, period_s), []
    for command in heater:
        ours.append((plant.air_c, plant.reading_c))
        plant.step(command)

    within_c = min(0.02 * period_s**2 + 0.002, 0.5)  # heat is taken as even over a period
    every = round(period_s / fine_s)
    delay = np.zeros(round(model.dead_time_s / fine_s))
    power = np.concatenate([delay, heater.repeat(every) ** model.power_exponent])
    for own_c, system in zip(np.transpose(ours), transfer_functions(model), strict=True):
        rise_c = control.forced_response(control.c2d(control.ss(system), fine_s), U=power).outputs
        assert own_c == pytest.approx(model.ambient_c + rise_c[::every][:200], abs=within_c)


def test_a_settled_plant_stays_put_under_its_holding_heater():
    plant = Plant(FULL)
    plant.settle(60)
    for _ in range(500):
        plant.step(FULL.holding_heater(60))
        assert (plant.air_c, plant.reading_c) == pytest.approx((60, 60))
