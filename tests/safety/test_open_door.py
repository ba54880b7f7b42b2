import numpy as np
import pytest

from dryd.api import ThermalModel
from testbed.bench import misjudged
from tests.safety.bench import CABINET, PAPER_PLANT, holding, running


@pytest.mark.parametrize("plant", [PAPER_PLANT, CABINET])
@pytest.mark.parametrize("switch", [False, True])
def test_a_door_left_open_is_an_alarm_and_closes_with_little_overshoot(plant, switch):
    rig = holding(plant, door_switch=switch)
    rig.inject("door=2", 1500)
    assert not rig.run(60).trusted
    assert [a.code for a in rig.run(1430).dryer.alarms] == [
        "door_open" if switch else "heat_missing"
    ]
    rig.run(900)
    assert (rig.fault, rig.dryer.supervisor.alarms) == (None, ())
    assert rig.errors_c(2400).max() < 3
    assert abs(rig.errors_c(-1)[0]) < 0.5


def test_the_same_door_overshoots_without_the_cap():
    rig = holding(supervised=False)
    rig.inject("door=2", 1500)
    assert rig.run(1800).errors_c(2400).max() > 10


@pytest.mark.parametrize("plant", [PAPER_PLANT, CABINET])
def test_hand_weighing_two_minutes_in_five_is_healthy(plant):
    rig = holding(plant, head="weighing: {samples: 3, every: 5 min, door: 2 min}\n")
    for _ in range(8):
        rig.inject("door=3", 120)
        rig.run(300)
    assert (rig.fault, rig.alarms) == (None, {})
    assert rig.errors_c(900).max() < 3


def test_a_load_put_in_through_the_door_is_carried():
    rig = holding(setpoint_c=45.0)
    rig.inject("door=3", 90)
    rig.inject("wet-load=8C")
    assert abs(rig.run(900).errors_c(-1)[0]) < 0.3
    assert not rig.alarms


@pytest.mark.parametrize(("fan", "vent"), [(0.3, 0.0), (1.0, 1.0)])
def test_other_fan_and_vent_settings_need_no_measured_airflow(fan, vent):
    airs = ((1.0, 1.0), (1.3 - fan, 1 - vent), (fan, vent))
    plan = [f"hold: 60, for: 15 min, fan: {f:.0%}, vent: {v:.0%}" for f, v in airs]
    rig = running(misjudged(PAPER_PLANT, gain=0.8), *plan, model=ThermalModel(140, 76.4, 25))
    assert abs(rig.run(2690).errors_c(-1)[0]) < 0.3
    assert (rig.fault, rig.alarms) == (None, {})


def test_a_leak_that_creeps_in_is_an_alarm_and_is_not_fed_for_ever():
    rig = holding()
    for step in range(1, 26):
        rig.inject(f"door={1 + step / 10}", 300)
        rig.run(300)
    assert {"excess_power"} == set(rig.alarms)
    assert np.mean(rig.power[-300:]) < 0.7  # holding the setpoint would take 0.875
