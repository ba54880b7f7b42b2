import numpy as np
import pytest

from tests.safety.bench import CABINET, PAPER_PLANT, holding, running


@pytest.mark.parametrize("controller", ["pid", "mpc"])
@pytest.mark.parametrize("next_c", [45.0, 60.0, 75.0])
def test_a_frozen_reading_is_found_under_at_or_over_the_setpoint(controller, next_c):
    rig = running(
        PAPER_PLANT, "hold: 60, for: 15 min", f"hold: {next_c}, for: 1 h", controller=controller
    ).run(850)
    rig.inject("frozen-probe")
    assert rig.run(480).fault == "probe_frozen"
    assert max(rig.air_c[850:]) < max(next_c, 60) + 10


@pytest.mark.parametrize("plant", [PAPER_PLANT, CABINET])
def test_a_reading_that_is_still_because_it_is_well_held_gets_a_small_nudge(plant):
    rig = holding(plant, noise_c=0).run(4000)
    start_s = rig.time_s
    readings_c = np.array(rig.run(3600).reading_c[start_s:])
    still_s = np.diff(np.flatnonzero(np.diff(readings_c)))
    assert 120 < still_s.max() < 240
    assert np.abs(rig.errors_c(start_s)).max() < 0.35
    assert (rig.fault, rig.alarms) == (None, {})
