import pytest

from testbed.bench import misjudged, steps
from tests.safety.bench import CABINET, PAPER_PLANT, holding, running


def test_a_rising_setpoint_does_not_restart_the_check():
    rig = running(PAPER_PLANT, "hold: 40, for: 1 min", "ramp: 65, over: 250 min").run(900)
    rig.inject("dead-heater")
    assert rig.run(400).fault == "dead_heater"
    assert "fuse" in rig.dryer.supervisor.fault.message


def test_rests_do_not_restart_the_check():
    rig = running(PAPER_PLANT, *["hold: 60, for: 90 s", "rest: 210 s"] * 12).run(900)
    rig.inject("dead-heater")
    assert rig.run(1500).fault == "dead_heater"


def test_a_slow_warm_up_that_never_arrives_is_healthy():
    slow = misjudged(CABINET, gain=0.45, lag=4)
    rig = running(slow, "hold: 70.0, for: 9 h").run(4000)
    assert rig.power[-1] == 1
    assert (rig.fault, rig.alarms) == (None, {})


@pytest.mark.parametrize("plant", [PAPER_PLANT, CABINET])
def test_a_probe_on_the_floor_is_found_without_cooking_the_batch(plant):
    rig = holding(plant)
    rig.inject("probe-out")
    assert rig.run(480).fault == "dead_heater"
    assert "air stream" in rig.dryer.supervisor.fault.message
    assert rig.errors_c(900).max() < 8


def test_a_probe_left_out_from_the_start():
    rig = running(PAPER_PLANT, "hold: 60.0, for: 9 h", inject=["probe-out@0"]).run(480)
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
    rig.dryer.supervisor.reset()
    rig.start(steps("hold: 60, for: 1 h"), PAPER_PLANT)
    assert rig.run(900).fault is None
    assert abs(rig.errors_c(-1)[0]) < 0.3


def test_the_fan_runs_on_after_a_fault_although_the_fallen_probe_reads_cool():
    rig = holding().inject("probe-out").run(480, until_fault=True).run(300)
    assert rig.reading_c[-1] < 26
    assert rig.board.outputs.fan == 1
    assert rig.run(400).board.outputs.fan == 0


@pytest.mark.parametrize("loaded", [False, True])
@pytest.mark.parametrize("start_s", range(0, 130, 9))
def test_a_probe_that_falls_at_any_moment_of_a_quick_warm_up(start_s, loaded):
    plan = ["preheat: 35", "load: Now"] * loaded + ["hold: 60, for: 1 h"]
    rig = running(PAPER_PLANT, *plan, controller="mpc")
    if loaded:
        rig.run(300).confirm()
    assert rig.inject("probe-out", after_s=start_s).run(600).fault == "dead_heater"
    assert max(rig.air_c) < 70
