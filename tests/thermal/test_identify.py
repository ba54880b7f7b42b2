from dataclasses import replace

import numpy as np
import pytest

import dryd
from dryd.api import BadInput
from dryd.thermal.heat_log import heat_log
from dryd.thermal.identify import fit_log
from dryd.thermal.plant import Plant
from tests.thermal.logs import CABINET, PAPER, STEPS, log_of

TIME_S, HEATER, AIR_C = log_of(PAPER)


def assert_is_the_papers_plant(model):
    assert (model.gain_c, model.air_lag_s) == pytest.approx((140, 76.4), rel=0.01)
    assert (model.dead_time_s, model.ambient_c) == pytest.approx((25, 25), abs=0.3)


def test_every_term_is_recovered_and_the_model_replays_the_log():
    _, _, readings_c = log = log_of(CABINET)
    model = dryd.identify(*log)
    for term in ("gain_c", "air_lag_s", "element_lag_s", "probe_lag_s", "power_exponent"):
        assert getattr(model, term) == pytest.approx(getattr(CABINET, term), rel=0.1), term
    assert (model.wall_coupling, model.wall_lag_s) == pytest.approx((0.4, 900), rel=0.1)
    plant, replayed_c = Plant(model), []
    for command in STEPS:
        replayed_c.append(plant.reading_c)
        plant.step(command)
    assert np.sqrt(np.mean((replayed_c - readings_c) ** 2)) == pytest.approx(model.rmse_c, rel=1e-3)
    assert model.rmse_c < 0.04


def test_a_plain_dryer_gets_no_spare_terms():
    fit = fit_log(heat_log(TIME_S, HEATER, AIR_C))
    assert not fit.terms
    assert_is_the_papers_plant(fit.model)


@pytest.mark.parametrize(
    "rows",
    [
        slice(60, 900),
        slice(700, None),
        slice(None, None, 30),
        np.sort(np.append([60, 900, 1350], np.random.default_rng(0).integers(0, 1800, 600))),
    ],
    ids=["begins at the step", "begins warm", "every 30 s", "uneven and repeated"],
)
def test_part_of_a_log_gives_the_same_model(rows):
    assert_is_the_papers_plant(dryd.identify(TIME_S[rows], HEATER[rows], AIR_C[rows]))


def test_an_on_off_heater_does_not_alias_the_dead_time():
    assert_is_the_papers_plant(dryd.identify(*log_of(PAPER, 1.0 * (TIME_S % 10 < 10 * STEPS))))


def test_the_probe_gets_the_longer_of_two_lags_that_could_both_be_its_own():
    model = dryd.identify(*log_of(replace(CABINET, element_lag_s=5, probe_lag_s=13)))
    assert model.probe_lag_s == pytest.approx(13, abs=2)
    assert model.element_lag_s < model.probe_lag_s


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ((TIME_S, HEATER, np.random.default_rng(0).normal(25, 0.1, 1800)), "does not rise and"),
        ((TIME_S, HEATER, 100 - AIR_C), "does not rise and fall"),
        ((TIME_S, HEATER * 0 + 0.3, 25 + TIME_S / 300), "too short"),
        ((TIME_S[:130], HEATER[:130], AIR_C[:130]), "too short"),
        ((TIME_S[900:1350], HEATER[900:1350], AIR_C[900:1350]), "at 60 °C when the log begins"),
    ],
    ids=["noise", "backwards", "a drift", "cut short", "a step from an unknown power"],
)
def test_a_log_that_cannot_show_the_gain_gets_a_message(columns, message):
    with pytest.raises(BadInput, match=message):
        dryd.identify(*columns)


@pytest.mark.parametrize(
    ("name", "gain_c", "rmse_c"), [("step", 78.1, 0.153), ("sine", 76.8, 0.286)]
)
def test_real_logs_fit_as_well_as_the_reference(reference_data, name, gain_c, rmse_c):
    log = np.genfromtxt(reference_data / f"tclab-{name}.csv", delimiter=",", names=True)
    model = dryd.identify(log["Time"], log["Q1"], log["T1"])
    assert model.gain_c == pytest.approx(gain_c, rel=0.15)
    assert model.rmse_c <= 1.05 * rmse_c
