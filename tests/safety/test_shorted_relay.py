import numpy as np
import pytest

from dryd.thermal.plant import Plant
from tests.safety.bench import CABINET, HEAT, IDLE, PAPER_PLANT, ByHand, holding, running


@pytest.mark.parametrize("plant", [PAPER_PLANT, CABINET])
def test_a_short_opens_the_contactor(plant):
    rig = holding(plant)
    rig.inject("shorted-relay")
    assert rig.run(300, until_fault=True).fault == "shorted_relay"
    assert not any(rig.run(60).power[-60:])


@pytest.mark.parametrize("demand", [IDLE, IDLE._replace(fan=1.0)])
@pytest.mark.parametrize("closed", [True, False])
def test_heat_while_idle_or_resting_is_a_short_only_if_the_heater_has_mains(demand, closed):
    dryer, plant = ByHand(CABINET), Plant(CABINET)
    while not dryer.fault and plant.reading_c < 50:
        plant.step(1.0)
        dryer.tick(
            plant.reading_c, demand=demand, fan=demand.fan, contactor=False, contactor_closed=closed
        )
    assert dryer.fault == ("shorted_relay" if closed else None)


def test_an_idle_probe_warmed_in_the_hand_is_no_short():
    dryer = ByHand(CABINET)
    for reading_c in np.linspace(20, 35, 40):
        dryer.tick(reading_c, demand=IDLE)
    assert dryer.fault is None


def test_a_step_down_and_a_swell_as_the_load_goes_are_no_short():
    rig = running(PAPER_PLANT, "hold: 75, for: 15 min", "hold: 40, for: 1 h")
    rig.inject("wet-load=8C", 1500)
    rig.inject("mains-sag=10%", 1500)
    rig.inject("mains-swell=10%", after_s=1500)
    assert rig.run(2400).fault is None


def test_a_controller_gets_no_heat_while_the_air_rises_well_over_its_setpoint():
    dryer = ByHand(PAPER_PLANT)
    allowed = [dryer.tick(c, demand=HEAT, heater=0.3).heater for c in np.arange(60, 66, 0.05)]
    assert (allowed[70], allowed[90]) == (0.3, 0.0)


def test_heat_that_was_sent_after_the_last_checkpoint_is_no_short():
    rig = running(PAPER_PLANT, "hold: 60, for: 1 h", controller="mpc").run(3)
    stale = rig.dryer.supervisor.save()
    rig.run(40)
    rig.dryer.supervisor.restore(stale)
    rig.silent = True
    rig.run(5).silent = False
    assert rig.run(300).fault is None
