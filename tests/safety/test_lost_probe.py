import pytest

from dryd.api import BadInput
from tests.safety.bench import IDLE, PAPER_PLANT, ByHand, holding, running


def test_a_few_bad_reads_are_bridged_by_the_model_even_while_warming_fast():
    rig = running(PAPER_PLANT, "hold: 70.0, for: 9 h").run(60)
    seen, observe = [], rig.dryer.supervisor.observe
    rig.dryer.supervisor.observe = lambda *sample: seen.append(observe(*sample)) or seen[-1]
    rig.inject("lost-probe", 4)
    rig.run(4)
    assert rig.air_c[-1] - rig.air_c[-5] > 1
    assert seen == pytest.approx(rig.air_c[-4:], abs=0.5)
    assert rig.dryer.command.heater > 0
    assert rig.run(30).fault is None


def test_lasting_loss_stops_the_heat_and_then_is_a_fault():
    dryer = ByHand()
    dryer.tick(60.0)
    assert dryer.tick(None, times=5).heater == 0.3
    assert dryer.tick(None).heater == 0
    assert (dryer.temperature_c, dryer.fault) == (None, None)
    dryer.tick(None, times=9)
    assert dryer.fault == "probe_lost"
    with pytest.raises(BadInput, match="still gives no reading"):
        dryer.supervisor.reset()
    dryer.tick(60.0)
    dryer.supervisor.reset()
    assert dryer.tick(60.0, times=3).heater == 0.3


def test_a_probe_that_mostly_fails_is_lost_too():
    dryer = ByHand()
    for _ in range(6):
        dryer.tick(60.0)
        dryer.tick(None, times=4)
    assert dryer.fault == "probe_lost"


def test_a_probe_unplugged_while_idle_is_only_an_alarm():
    dryer = ByHand()
    dryer.tick(None, demand=IDLE, times=60)
    assert (dryer.fault, dryer.alarms) == (None, ["probe_lost"])
    dryer.tick(25.0, demand=IDLE)
    assert dryer.alarms == []


def test_a_lost_second_probe_is_an_alarm_and_the_run_goes_on():
    rig = holding(probes=2)
    rig.inject("lost-probe=2")
    assert set(rig.run(60).alarms) == {"spare_probe_lost"}
    assert rig.dryer.command.heater > 0


def test_a_true_85_degrees_is_an_ordinary_reading():
    rig = holding(setpoint_c=85.0)
    assert 85.0 in rig.reading_c
    assert rig.fault is None
