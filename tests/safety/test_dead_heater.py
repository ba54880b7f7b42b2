import numpy as np
import pytest

from benchmarks.fault_matrix.rig import OFF, misjudged, plan
from tests.safety.bench import CABINET, PAPER_PLANT, Rig, holding


def test_a_rising_setpoint_does_not_restart_the_check():
    rig = Rig(PAPER_PLANT, PAPER_PLANT, plan((0, 40), (250, 65))).run(900)
    rig.inject("dead-heater")
    assert rig.run(400).fault == "dead_heater"
    assert "fuse" in rig.supervisor.fault.message


def test_rests_do_not_restart_the_check():
    rig = Rig(PAPER_PLANT, PAPER_PLANT, ([60.0] * 90 + [OFF] * 210) * 12).run(900)
    rig.inject("dead-heater")
    assert rig.run(1500).fault == "dead_heater"


def test_a_slow_warm_up_that_never_arrives_is_healthy():
    slow = misjudged(CABINET, gain=0.45, lag=4)
    rig = Rig(slow, slow, np.full(4000, 70.0)).run(4000)
    assert rig.power[-1] == 1
    assert (rig.fault, rig.alarms) == (None, {})


@pytest.mark.parametrize("plant", [PAPER_PLANT, CABINET])
def test_a_probe_on_the_floor_is_found_without_cooking_the_batch(plant):
    rig = holding(plant)
    rig.inject("probe-out")
    assert rig.run(480).fault == "dead_heater"
    assert "air stream" in rig.supervisor.fault.message
    assert rig.errors_c(900).max() < 5


def test_a_probe_left_out_from_the_start():
    rig = Rig(PAPER_PLANT, PAPER_PLANT, np.full(480, 60.0), inject=["probe-out@0"]).run(480)
    assert rig.fault == "dead_heater"
    assert rig.errors_c().max() < 12


def test_a_heater_that_dies_behind_an_open_door_is_still_found():
    rig = holding()
    rig.inject("door=2")
    assert rig.run(900).fault is None
    rig.inject("dead-heater")
    assert rig.run(540).fault == "dead_heater"


def test_a_run_can_follow_the_repair():
    rig = holding()
    rig.inject("dead-heater", 400)
    assert rig.run(400).fault
    rig.supervisor.reset()
    assert rig.run(900).fault is None
    assert abs(rig.errors_c(-1)[0]) < 0.3
