from dryd.api import BoardFault
from testbed.fault_cases import Subject, silent_host
from tests.safety.bench import PAPER_PLANT, ByHand, holding


def test_a_board_fault_latches_and_has_a_few_samples_to_clear_after_a_reset():
    dryer = ByHand()
    dryer.tick(60.0, faults=BoardFault.OVER_TEMPERATURE)
    assert dryer.fault == "board_over_temperature"
    dryer.supervisor.reset()
    dryer.tick(60.0, times=3, faults=BoardFault.OVER_TEMPERATURE)
    assert dryer.fault is None
    dryer.tick(60.0, times=3, faults=BoardFault.OVER_TEMPERATURE)
    assert dryer.fault == "board_over_temperature"


def test_a_contactor_that_does_not_close():
    dryer = ByHand()
    dryer.tick(30.0, times=2, contactor_closed=False)
    dryer.tick(30.0)
    dryer.tick(30.0, times=4, contactor_closed=False)
    assert dryer.fault is None
    dryer.tick(30.0, contactor_closed=False)
    assert dryer.fault == "contactor_open"


def test_there_is_no_heat_with_the_fan_stopped_and_then_a_fault():
    rig = holding().inject("fan-failure")
    assert rig.run(40).fault == "no_airflow"
    assert not any(rig.power[-35:])


def test_weighing_pauses_are_healthy():
    rig = holding()
    rig.program.wants_weighing_pause = True
    rig.run(1800)
    assert rig.power[-1800:].count(0) > 200
    assert (rig.fault, rig.alarms) == (None, {})


def test_a_silent_host_leaves_the_heater_off_and_the_fan_running():
    for row in silent_host(Subject("paper", PAPER_PLANT, PAPER_PLANT), "pid"):
        assert row["off_s"] <= 3.1
        assert row["fan"] == 1
