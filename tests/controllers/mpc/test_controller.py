import copy
from dataclasses import replace

import numpy as np
import pytest

import dryd
from dryd.api import BadInput, ThermalModel
from dryd.thermal.plant import Plant
from dryd_plugins.controllers.mpc.controller import Mpc
from dryd_plugins.devices.simulator.dryer import Dryer as SimulatedDryer
from tests.thermal.logs import CABINET, PAPER

MODEL = ThermalModel(110, 150, 13, 28, 8, 0.4, 900, 1.15, 21)


class Dryer(SimulatedDryer):
    leak, load_c = 1.0, 0.0

    def __init__(self, plant):
        super().__init__(plant)
        self.fan, self._noise = 1.0, np.random.default_rng(0)

    def read(self):
        return round(16 * self._noise.normal(self.probe_c(1), 0.03)) / 16

    def step(self, heater):
        self.power = self.plant.power(heater)
        self.heat(1.0, self.leak, self.load_c)


class Loop:
    """A controller on a dryer that has warmed up to 60 °C."""

    def __init__(self, design=CABINET, model=MODEL, **options):
        self.controller = dryd.make_controller("mpc", model, **options)
        self.dryer = Dryer(design)
        self.run(1500)

    def run(self, seconds, plan_c=60.0, *, held_off=False, learn=True, noise_c=None):
        plan_c = np.append(plan_c, np.full(seconds, np.ravel(plan_c)[-1]))
        air_c, self.heater = [], []
        for second in range(seconds):
            reading_c = self.dryer.read() + (0 if noise_c is None else noise_c[second])
            heater = self.controller.step(reading_c, plan_c[second:][:600])
            assert 0 <= heater <= 1
            heater = 0.0 if held_off else heater
            self.controller.applied(heater, learn=learn)
            air_c.append(self.dryer.air_c)
            self.heater.append(heater)
            self.dryer.step(heater)
        return np.array(air_c)

    @property
    def travel(self):
        return np.abs(np.diff(self.heater)).mean()


@pytest.fixture(scope="module")
def warmed():
    return Loop()


@pytest.fixture
def loop(warmed):
    return copy.deepcopy(warmed)


def test_a_step_on_the_papers_plant_settles_near_the_physical_floor():
    air_c = Loop(PAPER, ThermalModel(140, 76.4, 25)).run(300, 65.0)
    assert np.abs(air_c[35:] - 65).max() < 0.25
    assert air_c.max() < 65.1


def test_it_follows_an_announced_ramp_without_lag(loop):
    plan_c = np.interp(np.arange(900), [100, 700], [60, 70])
    assert np.abs(loop.run(900, plan_c) - plan_c).max() < 0.15


def test_a_wet_load_leaves_no_offset_and_shows_in_the_diagnostics(loop):
    before_c = loop.controller.diagnostics()["load_c"]
    loop.dryer.load_c = 20
    air_c = loop.run(900)
    assert np.abs(air_c[300:] - 60).max() < 0.1
    assert loop.controller.diagnostics()["load_c"] - before_c == pytest.approx(20, abs=4)


@pytest.mark.parametrize(("gain", "delay"), [(1.3, 1.3), (0.7, 0.7), (1.3, 0.7), (1.5, 2)])
def test_it_learns_a_changed_gain_and_dead_time(gain, delay):
    design = replace(CABINET, gain_c=110 * gain, dead_time_s=round(13 * delay))
    loop = Loop(design)
    air_c = loop.run(600, 63.0)
    assert air_c.max() < 63.4
    assert np.abs(air_c[200:] - 63).max() < 0.1
    learnt = loop.controller.diagnostics()
    assert learnt["gain_c"] == pytest.approx(design.gain_c, rel=0.05)
    assert learnt["dead_time_s"] == pytest.approx(design.dead_time_s, abs=1)


def test_slow_drift_does_not_unlearn_the_gain_that_a_door_will_need():
    loop = Loop(model=replace(MODEL, air_lag_s=195, element_lag_s=36, wall_lag_s=630))
    loop.dryer.leak = 2
    loop.run(30)
    loop.dryer.leak = 1
    assert np.abs(loop.run(600)[250:] - 60).max() < 0.3


def test_an_open_door_that_it_is_told_of_teaches_it_nothing(loop):
    loop.controller.applied(loop.heater[-1], learn=False)
    before = loop.controller.diagnostics()
    loop.dryer.leak = 4
    assert loop.run(300, held_off=True, learn=False)[-1] < 35
    for name in ("gain_c", "dead_time_s"):
        assert loop.controller.diagnostics()[name] == pytest.approx(before[name])
    loop.dryer.leak = 1
    air_c = loop.run(1200)
    assert air_c.max() < 60.5
    assert air_c[-1] == pytest.approx(60, abs=0.1)


def test_it_recovers_from_an_open_door_that_it_is_not_told_of(loop):
    loop.dryer.leak = 2
    loop.run(300)
    loop.dryer.leak = 1
    air_c = loop.run(600)
    assert air_c.max() < 68
    assert np.abs(air_c[300:] - 60).max() < 0.15


def test_a_heater_held_off_winds_nothing_up(loop):
    loop.run(600, held_off=True)
    air_c = loop.run(1200)
    assert air_c.max() < 60.2
    assert air_c[-1] == pytest.approx(60, abs=0.1)


@pytest.mark.parametrize(("setpoint_c", "heater"), [(200.0, 1), (5.0, 0)])
def test_a_setpoint_out_of_reach_winds_nothing_up(loop, setpoint_c, heater):
    loop.run(2000, setpoint_c)
    assert loop.heater[-300:] == pytest.approx([heater] * 300)
    air_c = loop.run(1500)
    assert np.abs(air_c[900:] - 60).max() < 0.15


def test_one_wild_reading_does_not_move_the_heater(loop):
    loop.run(100, noise_c=-5.0 * (np.arange(100) == 50))
    assert np.ptp(loop.heater) < 0.03


def test_a_reading_that_is_no_number_turns_the_heater_off_for_that_period_only(loop):
    assert loop.controller.step(float("nan"), [60.0]) == 0
    assert loop.run(600)[-1] == pytest.approx(60, abs=0.1)


def test_a_probe_that_turns_noisy_does_not_shake_the_heater(loop):
    noise_c = np.random.default_rng(0).normal(0, 0.2, (2, 600))
    loop.run(600, noise_c=noise_c[0])
    assert np.abs(loop.run(600, noise_c=noise_c[1]) - 60).max() < 0.15
    assert loop.travel < 0.003


def test_smoothing_calms_the_heater(loop):
    smooth = Loop(smoothing=4)
    for each in (loop, smooth):
        each.run(600)
    assert smooth.travel < loop.travel / 2
    with pytest.raises(BadInput, match="smoothing"):
        dryd.make_controller("mpc", MODEL, smoothing=0)


@pytest.mark.parametrize("heater", [0.0, 0.2, 0.7, 1.0])
def test_it_takes_over_without_a_bump_whatever_the_model_expects(heater):
    controller = Mpc(MODEL, 1.0)
    controller.start(60, heater)
    assert [controller.step(60, [60]) for _ in range(200)] == pytest.approx(
        [heater] * 200, abs=1e-4
    )


def test_a_first_step_in_a_hot_cooling_dryer_catches_it():
    plant, controller, air_c = Plant(MODEL), Mpc(MODEL, 1.0), []
    plant.settle(70)
    for _ in range(60):
        plant.step(0)
    for _ in range(600):
        plant.step(controller.step(plant.reading_c, [60]))
        air_c.append(plant.air_c)
    assert np.abs(np.array(air_c[150:]) - 60).max() < 0.3


@pytest.mark.parametrize("period_s", [0.2, 2.5, 30.0, 300.0])
def test_any_period(period_s):
    plant = Plant(replace(MODEL, gain_c=130), period_s)
    controller, air_c = dryd.make_controller("mpc", MODEL, period_s), []
    for _ in range(max(round(1200 / period_s), 100)):
        plant.step(controller.step(plant.reading_c, [60]))
        air_c.append(plant.air_c)
    assert max(air_c) < 64
    assert air_c[-1] == pytest.approx(60, abs=0.15)


def test_the_last_setpoint_holds_and_copies_are_independent(loop):
    previews = [[60, 60, 62], np.array([60, 60] + [62.0] * 5000), (60, 60, 62, 62)]
    previews[1].flags.writeable = False
    heaters = [copy.deepcopy(loop.controller).step(60, preview) for preview in previews]
    assert len(set(heaters)) == 1
    assert heaters[0] > loop.controller.step(60, [60]) + 0.1
