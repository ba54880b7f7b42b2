import pytest

from benchmarks.fault_matrix.rig import misjudged
from tests.safety.bench import CABINET, PAPER_PLANT, holding


@pytest.mark.parametrize("plant", [PAPER_PLANT, CABINET])
@pytest.mark.parametrize("switch", [False, True])
def test_a_door_left_open_is_an_alarm_and_closes_with_little_overshoot(plant, switch):
    rig = holding(plant, door_switch=switch)
    rig.inject("door=2", 1500)
    assert not rig.run(60).verdict.learn
    assert set(rig.run(1440).alarms) == {"door_open" if switch else "heat_missing"}
    rig.run(900)
    assert (rig.fault, rig.supervisor.alarms) == (None, ())
    assert rig.errors_c(2400).max() < 3
    assert abs(rig.errors_c(-1)[0]) < 0.5


def test_the_same_door_overshoots_without_the_cap():
    rig = holding(supervised=False)
    rig.inject("door=2", 1500)
    assert rig.run(1800).errors_c(2400).max() > 10


@pytest.mark.parametrize("plant", [PAPER_PLANT, CABINET])
def test_hand_weighing_two_minutes_in_five_is_healthy(plant):
    rig = holding(plant)
    rig.door_expected = True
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
def test_other_fan_and_vent_settings_are_learned(fan, vent):
    rig = holding(misjudged(PAPER_PLANT, gain=0.8), model=PAPER_PLANT)
    rig.fan, rig.vent = 1.3 - fan, 1 - vent
    rig.run(900)
    rig.fan, rig.vent = fan, vent
    assert abs(rig.run(900).errors_c(-1)[0]) < 0.3
    assert (rig.fault, rig.alarms) == (None, {})


def test_a_leak_that_creeps_in_is_an_alarm_and_is_not_fed_for_ever():
    rig = holding()
    for step in range(1, 26):
        rig.inject(f"door={1 + step / 10}", 300)
        rig.run(300)
    assert {"excess_power"} == set(rig.alarms)
    assert max(rig.power[-300:]) < 0.61  # holding the setpoint would take 0.875
