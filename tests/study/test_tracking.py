import math

import numpy as np
import pytest

from dryd.study.tracking import step_responses, tracking_of

TIME_S = np.arange(1200.0)


def ticks(air_c, setpoint_c=60.0, **more):
    columns = {"temperature_c": air_c, "setpoint_c": setpoint_c, "door_open": np.nan, "tracking": 1}
    return {k: v + 0 * TIME_S for k, v in (columns | more).items()} | {"time_s": TIME_S}


@pytest.mark.parametrize(("from_c", "to_c"), [(20, 60), (70, 50)])
def test_a_second_order_response_gives_the_textbook_figures(from_c, to_c):
    damping, natural = 0.4, 0.02
    root = math.sqrt(1 - damping**2)
    left = np.exp(-damping * natural * TIME_S) * np.sin(
        natural * root * TIME_S + math.acos(damping)
    )
    (step,) = step_responses(ticks(to_c - (to_c - from_c) * left / root, to_c), [])
    assert step.overshoot_percent == pytest.approx(100 * math.exp(-math.pi * damping / root), 1e-3)
    assert step.peak_s == pytest.approx(math.pi / natural / root, abs=1)


def test_a_first_order_response_gives_the_textbook_figures():
    (step,) = step_responses(ticks(60 - 40 * np.exp(-TIME_S / 100)), [])
    assert step.rise_s == pytest.approx(100 * math.log(9), abs=1)
    assert step.settling_s == pytest.approx(100 * math.log(20), abs=1)
    assert (step.overshoot_c, step.peak_s) == (0, None)


def test_a_response_cut_short_claims_nothing():
    (step,) = step_responses(ticks(60 - 40 * np.exp(-TIME_S / 100)), [(150.0, "loading")])
    assert (step.until, step.observed_s) == ("loading", 150)
    assert (step.rise_s, step.overshoot_c, step.settling_s) == (None, None, None)


def test_an_open_door_is_not_blamed_on_the_step():
    door = (TIME_S > 600) & (TIME_S < 700)
    air_c = 60 - 40 * np.exp(-TIME_S / 100) - 15 * np.roll(door, 5)
    (step,) = step_responses(ticks(air_c, door_open=door), [])
    assert (step.until, step.settling_s) == ("open door", 300)


def test_a_ramp_is_no_step():
    assert step_responses(ticks(20.0, 40 + TIME_S / 100), []) == []


def test_only_tracking_ticks_with_a_reading_count():
    air_c = np.where(TIME_S < 200, 20.0, np.where(TIME_S < 700, 61.0, 59.5))
    air_c[[300, 800]] = np.nan
    found = tracking_of(ticks(air_c, tracking=TIME_S >= 200))
    assert found.rms_c == pytest.approx(math.sqrt((1 + 0.25) / 2))
    assert (found.lowest_c, found.highest_c, found.share_within_half_c) == (-0.5, 1, 0.5)
