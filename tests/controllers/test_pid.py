import copy
from dataclasses import replace

import control
import numpy as np
import pytest

from dryd import make_controller
from dryd.api import BadInput, ControllerSetup, ThermalModel
from dryd_plugins.controllers import pid
from dryd_plugins.controllers.pid.rules import Gains, cohen_coon, derivative_filter_s, simc
from tests.controllers.pid_rig import CABINET, PAPER, Loop, settling_s, tuned_paper


def bare(model, **options):
    """With no soft start round it."""
    return pid.build(pid.PidOptions(**options), ControllerSetup(model, 1.0))


@pytest.fixture(params=["pid", "nn-pid", "inn-pid"])
def any_pid(request):
    return make_controller(request.param, tuned_paper())


def test_the_closed_loop_agrees_with_python_control():
    kp, ki, kd = gains = Gains(0.012, 0.00015, 0.08)
    filter_s = derivative_filter_s(gains)
    z = control.tf([1, 0], [1], 1)
    difference = control.tf([1, -1], [1, 0], 1)
    proportional_integral = kp + ki / difference
    derivative = kd * control.tf([1, -1], [1 + filter_s, -filter_s], 1)
    plant = control.ss(control.c2d(control.tf(140, [76.4, 1]), 1) / z**25)
    loop = control.feedback(control.feedback(plant, derivative) * proportional_integral)
    expected = control.step_response(loop, np.arange(400)).outputs

    air_c = Loop(bare(PAPER, kp=1.2, ki=0.015, kd=8), PAPER, 50).hold(55, 400)

    np.testing.assert_allclose(air_c, 50 + 5 * expected, atol=1e-4)


def test_the_rules_give_the_textbook_gains_on_the_papers_plant():
    assert cohen_coon(PAPER, 1e-9) == pytest.approx((0.0309, 0.00057, 0.265), rel=0.01)
    assert simc(PAPER, 1e-9) == pytest.approx((76.4 / (140 * 50), 1 / (140 * 50), 0))


def test_diagnostics_can_be_typed_back_as_options():
    linear = replace(CABINET, power_exponent=1)
    tuned = bare(linear)
    typed = bare(linear, **tuned.diagnostics())
    np.testing.assert_allclose(*(Loop(c, linear, 50).hold(53, 200) for c in (tuned, typed)))


@pytest.mark.parametrize(
    "options",
    [{"kp": 1}, {"kd": 1}, {"kp": 0, "ki": 1}, {"kp": 1, "ki": 0.1, "rule": "cohen-coon"}],
)
def test_gains_that_make_no_sense_are_refused(options):
    with pytest.raises(BadInput, match="options of pid"):
        make_controller("pid", PAPER, **options)


def test_a_step_on_the_papers_plant():
    air_c = Loop(make_controller("pid", PAPER), PAPER, 50).hold(55, 600)
    assert settling_s(air_c, 55) <= 90
    assert air_c.max() <= 55.25


@pytest.mark.parametrize("name", ["pid", "nn-pid"])
@pytest.mark.parametrize("period_s", [0.2, 5, 30, 120])
@pytest.mark.parametrize("model", [PAPER, CABINET, ThermalModel(100, 200, 0)])
def test_any_period_gives_a_stable_loop(name, model, period_s):
    loop = Loop(make_controller(name, model, period_s), model, 50, period_s)
    air_c = loop.hold(55, round(max(1500 / period_s, 40)))
    assert air_c.max() < 57
    assert air_c[-1] == pytest.approx(55, abs=0.1)


def test_noise_hardly_moves_the_heater_of_a_dryer_with_no_delay():
    model = ThermalModel(60, 600, 0, 30)
    loop = Loop(make_controller("pid", model), model, 50, noise_c=0.035)
    loop.hold(50, 1000)
    assert np.abs(np.diff(loop.commands)).mean() < 0.01


def test_an_unreachable_setpoint_winds_nothing_up():
    loop = Loop(bare(PAPER), PAPER, 50)
    loop.hold(200, 3000)
    loop.hold(150, 2)
    assert loop.commands[-3] == 1
    assert loop.commands[-1] < 0.9


def test_without_learning_it_integrates_nothing_for_one_step():
    controller = bare(PAPER)
    controller.start(50, 0.2)
    first = controller.step(48, [50])
    controller.applied(first, learn=False)
    assert controller.step(48, [50]) == first
    assert controller.step(48, [50]) > first


def test_it_takes_over_with_no_bump(any_pid):
    any_pid.step(20, [70])
    any_pid.start(60, 0.31)
    assert [any_pid.step(60, [60]) for _ in range(100)] == pytest.approx([0.31] * 100)


def test_a_slow_ramp_under_a_fading_load(any_pid):
    plan_c = 40 + np.arange(4000) / 600
    loop = Loop(any_pid, PAPER, 40, noise_c=0.035)
    air_c = loop.follow(plan_c, load=lambda k: 0.06 * np.exp(-k / 6000), preview=600)
    assert np.sqrt(np.mean((air_c - plan_c)[600:] ** 2)) < 0.06


@pytest.mark.parametrize("off_s", [10, 60, 1200])
@pytest.mark.parametrize(
    "how",
    [{}, {"setpoint_c": 60}, {"setpoint_c": 60, "learn": False}],
    ids=["rest", "held", "door"],
)
def test_it_reheats_with_little_overshoot(any_pid, how, off_s):
    loop = Loop(any_pid, PAPER, 60)
    loop.heater_off(off_s, **how)
    air_c = loop.hold(60, 900)
    assert air_c.max() < 61.5
    assert air_c[-1] == pytest.approx(60, abs=0.05)


def test_a_copy_goes_its_own_identical_way(any_pid):
    loop = Loop(any_pid, PAPER, 50, noise_c=0.03)
    loop.hold(53, 100)
    twin = copy.deepcopy(loop)
    first, second = (each.hold(53, 600, load=lambda k: 0.08) for each in (loop, twin))
    np.testing.assert_array_equal(first, second)
