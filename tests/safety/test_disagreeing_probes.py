import numpy as np

from tests.safety.bench import PAPER_PLANT, ByHand, holding, running


def test_a_control_probe_half_out_is_found_by_the_second():
    warming = running(PAPER_PLANT, "hold: 60.0, for: 9 h", probes=2)
    for rig in (warming, holding(probes=2)):
        rig.inject("probe-half-out")
        assert rig.run(600).fault == "probes_disagree"
        assert rig.errors_c().max() < 10


def test_air_rising_over_the_setpoint_ends_the_wait():
    dryer = ByHand()
    for other_c in np.arange(60, 68, 0.5):
        dryer.tick(55.0, other_c)
    assert dryer.fault == "probes_disagree"
    assert "55.0 °C" in dryer.supervisor.fault.message


def test_a_probe_in_the_product_may_be_cooler_or_cool_more_slowly():
    dryer = ByHand()
    dryer.tick(60.0, 40.0, times=600)
    for second in range(1800):
        dryer.tick(60.0, 60 + 20 * np.exp(-second / 600))
    assert dryer.fault is None


def test_a_door_may_cool_one_probe_more_for_two_minutes():
    dryer = ByHand()
    for _ in range(3):
        dryer.tick(40.0, 55.0, times=120)
        dryer.tick(60.0, 60.0, times=180)
    assert dryer.fault is None
