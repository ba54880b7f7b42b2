import itertools

import numpy as np
import pytest

from dryd import identify
from dryd.api import Failed, ThermalModel
from dryd.thermal.experiment import Experiment
from dryd.thermal.plant import Plant

PAPER = ThermalModel(140, 76.4, 25)
DRYERS = {
    "paper": PAPER,
    "cabinet": ThermalModel(90, 280, 20, 12, 35, wall_coupling=0.5, power_exponent=1.2),
    "weak": ThermalModel(45, 300, 10, 20, 10),
    "fierce": ThermalModel(450, 50, 20, 10, 5),
    "massive": ThermalModel(400, 700, 30, 50, 15, wall_coupling=0.3),
    "phase-angle": ThermalModel(160, 100, 20, 10, 8, power_exponent=1.8),
}


def run(model, ceiling_c=70, first_s=0):
    """The log, as rows of time, heater, reading and air; and the phases."""
    experiment, plant, rng = Experiment(ceiling_c), Plant(model), np.random.default_rng(0)
    rows, phases = [], {}
    for time_s in itertools.count(first_s):
        reading_c = round(16 * (plant.reading_c + rng.normal(0, 0.03))) / 16
        heater = experiment.tick(time_s, reading_c)
        phases[experiment.phase] = None
        if heater is None:
            return np.array(rows), list(phases)
        rows.append((time_s, heater, reading_c, plant.air_c))
        plant.step(heater)
    raise AssertionError


def feed(reading_c, commands=None):
    experiment, commands = Experiment(70), [] if commands is None else commands
    commands.extend(experiment.tick(time_s, reading_c(time_s)) for time_s in range(600))


@pytest.mark.parametrize("ceiling_c", [50, 70, 90])
@pytest.mark.parametrize("name", DRYERS)
def test_it_excites_any_dryer_and_stays_under_the_ceiling(name, ceiling_c):
    _, heater, _, air_c = run(DRYERS[name], ceiling_c)[0].T
    assert len(heater) <= Experiment.LONGEST_S <= 1800
    assert heater[heater > 0][0] <= 0.05
    assert 0 <= heater.min() <= heater.max() <= 1
    assert 40 < air_c.max() < ceiling_c


@pytest.mark.parametrize("name", ["paper", "cabinet"])
def test_its_log_identifies_the_dryer(name):
    truth = DRYERS[name]
    model = identify(*run(truth)[0].T[:3])

    def response_s(m):
        return m.dead_time_s + m.element_lag_s + m.probe_lag_s

    assert model.gain_c / model.air_lag_s == pytest.approx(truth.gain_c / truth.air_lag_s, rel=0.05)
    assert response_s(model) == pytest.approx(response_s(truth), rel=0.05)
    assert model.power_exponent == pytest.approx(truth.power_exponent, abs=0.03)


def test_time_may_start_anywhere_and_the_operator_hears_each_phase():
    rows, phases = run(PAPER, first_s=5000)
    np.testing.assert_array_equal(rows[:, 1], run(PAPER)[0][:, 1])
    assert [phase.split(",")[0] for phase in phases[2:]] == [
        *(f"step {n} of 5" for n in range(1, 6)),
        "finished",
    ]


def test_a_probe_that_feels_nothing_aborts_it_at_modest_power():
    commands = []
    with pytest.raises(Failed, match=r"did not rise 2 °C in 3 minutes.*probe"):
        feed(lambda time_s: 25, commands)
    assert np.count_nonzero(commands) == 180
    assert max(commands) <= 0.4


def test_a_stuck_relay_gets_no_command_and_then_aborts_it():
    commands = []
    with pytest.raises(Failed, match="reached the ceiling of 70 °C"):
        feed(lambda time_s: 25 + max(time_s - 80, 0) / 2, commands)
    assert not any(commands[-20:])


@pytest.mark.parametrize(
    ("reading_c", "message"),
    [
        (lambda time_s: 60, "let the dryer cool"),
        (lambda time_s: 40 - time_s / 100, r"not at rest.*-0\.6 °C a minute"),
        (lambda time_s: 25 + time_s / 100, r"not at rest.*\+0\.6 °C a minute"),
    ],
)
def test_it_never_heats_a_dryer_that_is_warm_or_not_at_rest(reading_c, message):
    commands = []
    with pytest.raises(Failed, match=message):
        feed(reading_c, commands)
    assert not any(commands)


@pytest.mark.parametrize("lost_s", [360, 600, 1200])
@pytest.mark.parametrize("frozen", [False, True])
@pytest.mark.parametrize("name", ["paper", "cabinet", "massive"])
def test_a_probe_lost_after_the_first_rise_aborts_it_under_the_ceiling(name, frozen, lost_s):
    experiment, plant, reading_c = Experiment(70), Plant(DRYERS[name]), 25.0
    with pytest.raises(Failed, match="no longer answers the heater"):
        for time_s in range(1800):
            if time_s < lost_s:
                reading_c = plant.reading_c
            elif not frozen:
                reading_c += (25 - reading_c) / 15
            plant.step(experiment.tick(time_s, reading_c))
            assert plant.air_c < 80
