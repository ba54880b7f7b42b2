import numpy as np
import pytest

from dryd.api import ThermalModel
from dryd.thermal.chamber import STATES, follow
from dryd.thermal.discrete import AIR
from dryd.thermal.plant import Plant

MODEL = ThermalModel(
    110, 150, 6.5, 30, 12, 0.6, 700, tray_share=0.9, tray_lag_s=60, radiant_share=0.2, wall_leak=0.3
)


def test_the_model_at_another_airflow_is_the_same_dryer():
    there, direct = MODEL.at(0.4, 0.2).at(0.7, 0.5), MODEL.at(0.7, 0.5)
    for name in ("gain_c", "air_lag_s", "wall_coupling", "wall_leak", "dead_time_s", "tray_lag_s"):
        assert getattr(there, name) == pytest.approx(getattr(direct, name))


def test_its_gain_is_where_the_air_settles_at_that_airflow():
    plant = Plant(MODEL, 5.0)
    plant.set_air(0.4, 0.5)
    for _ in range(6000):
        plant.step(0.2)
    assert plant.air_c == pytest.approx(25 + 0.2 * MODEL.at(0.4, 0.5).gain_c, abs=0.01)
    assert MODEL.at(0.4, 0.5).gain_c > 1.3 * MODEL.gain_c


def test_following_many_periods_at_once_is_stepping_through_them():
    plant, powers, air_c, stretches = Plant(MODEL), np.random.default_rng(0).random(300), [], []
    for part, air in zip(np.split(powers, 3), ((1, 1), (0.4, 0.5), (0.7, 1)), strict=True):
        plant.set_air(*air)
        stretches.append((len(part), plant.chamber))
        air_c += [(plant.heat(power), plant.air_c)[1] for power in part]
    states = follow(
        stretches, np.zeros((1, STATES)), np.zeros(1), np.zeros((40, 1)), powers[:, None]
    )
    assert 25 + states[:, 0, AIR] == pytest.approx(air_c)


def test_a_power_curve_is_followed_and_undone():
    model = ThermalModel(100, 100, 0, power_curve=(0.0, 0.1, 0.5, 0.95, 1.0))
    assert model.power(0.375) == pytest.approx(0.3)
    for heater in np.linspace(0, 1, 23):
        assert model.heater_for(model.power(heater)) == pytest.approx(heater)
