from dataclasses import replace

import numpy as np
import pytest

from dryd import make_controller
from dryd.registry.soft_start import SoftStart
from tests.controllers.pid_rig import CABINET, PAPER, Loop, changed, tuned_paper


class Spy:
    def step(self, temperature_c, setpoints_c):
        self.shown_c = setpoints_c
        return 0.5


def eased(start_c=None):
    spy = Spy()
    soft = SoftStart(spy, PAPER, 1.0)
    if start_c is not None:
        soft.step(start_c, [start_c])

    def shown(temperature_c, setpoints_c):
        assert soft.step(temperature_c, setpoints_c) == 0.5
        return spy.shown_c

    return shown


@pytest.mark.parametrize(
    ("reading_c", "plan_c"),
    [(50, [55]), (50, [20]), (41, [50]), (50, 50 + np.arange(600) / 60)],
    ids=["small step", "fall", "brief upset", "ramp"],
)
def test_all_but_large_rises_pass_untouched(reading_c, plan_c):
    assert eased(50)(reading_c, plan_c) is plan_c


def test_the_target_rises_steadily_and_arrives():
    shown, targets_c = eased(), [25.0]
    for _ in range(600):
        targets_c.append(shown(targets_c[-1], [60])[0])
    assert targets_c[1] == 29
    assert (np.diff(targets_c) >= 0).all()
    assert targets_c[-1] == 60


def test_the_preview_is_the_path_that_the_target_takes():
    shown = eased()
    path_c = shown(25, [60])
    assert [shown(path_c[k], [60])[0] for k in range(599)] == pytest.approx(path_c[1:])


def test_the_target_waits_for_air_that_does_not_rise():
    shown = eased(60)
    assert max(shown(30, [60])[0] for _ in range(2000)) < 50


def test_a_large_step_ahead_is_shown_as_a_small_one():
    assert max(eased(40)(40, np.repeat([40, 70], [30, 570]))) == 44


def test_a_lower_setpoint_ends_the_easing():
    shown, rest = eased(), [26]
    shown(25, [80])
    assert shown(26, rest) is rest


@pytest.mark.parametrize(
    ("name", "model"),
    [*((name, CABINET) for name in ("pid", "nn-pid", "mpc")), ("pid", PAPER), ("inn-pid", None)],
)
def test_a_cold_start_on_a_changed_dryer(name, model):
    model = model or tuned_paper()
    dryer = replace(changed(model), ambient_c=model.ambient_c + 5)
    air_c = Loop(make_controller(name, model), dryer, noise_c=0.035).hold(60, 1000)
    assert air_c.max() < 61
    assert air_c[550:].min() > 59


def test_without_it_the_same_start_overshoots_far():
    bare = make_controller("pid", PAPER).controller
    assert Loop(bare, changed(PAPER)).hold(60, 500).max() > 68
