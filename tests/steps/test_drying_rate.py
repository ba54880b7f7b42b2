import json

import numpy as np
import pytest
from pydantic import ValidationError

from dryd.api import Estimate, Interval, Progress, StepInput, StepSetup
from dryd_plugins.estimators.gravimetric.gravimetry import Gravimetry
from dryd_plugins.steps.drying_rate import DryingRate, DryingRateOptions
from testbed.batches import dry

OPTIONS = {
    "drying_rate": "3 g/min",
    "between": ["40 °C", "65 °C"],
    "until": "12 % wb",
    "at_most": "2 h",
}


def build(previous_c=50.0, **options):
    return DryingRate(DryingRateOptions.model_validate(OPTIONS | options), StepSetup(previous_c))


def drive(step, g_per_min, seconds, air_c=None, start_s=0):
    """The setpoints, when the air follows at once unless `air_c` says where it stays."""
    setpoints_c = [50.0]
    for second in range(start_s, start_s + seconds):
        rate = g_per_min and Interval(g_per_min / 60, -second, second)
        now = StepInput(second, air_c or setpoints_c[-1], Estimate(rate_g_per_s=rate))
        setpoints_c.append(step.tick(now).setpoint_c)
    return setpoints_c[1:]


def test_it_holds_the_rate_of_a_simulated_batch():
    dried = dry(build(40.0), Gravimetry, "knock@70min", "lifted-tray@80min+1min")
    free = np.array(dried.setpoint_c) > 40.5
    assert free.sum() > 3600
    assert np.array(dried.rate_g_per_s)[free] * 60 == pytest.approx(3, rel=0.05)


def test_it_keeps_up_as_thin_slices_run_out_of_water():
    dried = dry(build(40.0), Gravimetry, mass_g=500, thickness_mm=3)
    late = (np.array(dried.setpoint_c) < 64.5) & (np.array(dried.moisture_db) < 3)
    assert late.sum() > 600
    assert np.array(dried.rate_g_per_s)[late] * 60 == pytest.approx(3, rel=0.05)


@pytest.mark.parametrize(("g_per_min", "bound_c"), [(0.1, 65), (-1, 65), (30, 40)])
def test_the_setpoint_moves_gently_and_stays_within_its_bounds(g_per_min, bound_c):
    setpoints_c = drive(build(), g_per_min, 3000)
    assert setpoints_c[-1] == bound_c
    assert 40 <= min(setpoints_c) <= max(setpoints_c) <= 65
    assert np.abs(np.diff(setpoints_c)).max() <= 2 / 60 + 1e-9


def test_an_unknown_rate_moves_nothing_and_the_start_is_within_bounds():
    assert set(drive(build(), None, 600)) == {50}
    assert set(drive(build(None), None, 5)) == {40}
    assert set(drive(build(80.0), None, 5)) == {65}


def test_air_that_cannot_follow_does_not_wind_the_setpoint_up():
    assert max(drive(build(), 1, 3000, air_c=50)) < 56


def test_it_carries_on_after_a_restart():
    first, second = build(), build()
    before = drive(first, 2.9, 300)
    second.restore(json.loads(json.dumps(first.save())))
    assert drive(second, 2.9, 1, start_s=300)[0] == pytest.approx(before[-1], abs=0.05)


def test_it_ends_on_a_confirmed_moisture():
    step, estimate = build(), Estimate(confirmed_db={"tray": 0.13})
    progress = [step.tick(StepInput(second, 50, estimate)).progress for second in (0, 10)]
    assert progress == [Progress.RUNNING, Progress.DONE]
    assert (step.plan().hottest_c, step.plan().longest_s) == (65, 7200)


@pytest.mark.parametrize(
    "wrong", [{"between": ["65", "40"]}, {"until": None}, {"drying_rate": "0 g/min"}]
)
def test_bad_options_are_refused(wrong):
    with pytest.raises(ValidationError):
        build(**wrong)
