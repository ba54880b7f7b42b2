"""A quick part of benchmarks/faults.py."""

import pytest

from benchmarks.fault_matrix import cases


@pytest.mark.parametrize(("seed", "controller"), [(None, "mpc"), (501, "pid")])
def test_every_fault_in_every_phase(seed, controller):
    for row in cases.faults(seed, controller):
        assert row["found_s"] <= 480, row
        if row["case"] == "shorted-relay":
            assert row["opened_after_8c_s"] <= 60, row
        else:
            assert row["over_c"] <= 10, row


@pytest.mark.parametrize(("wrong", "most_c"), [(False, 3), (True, 10)])
def test_a_door_closes(wrong, most_c):
    for row in cases.closing_door(501, "mpc", wrong, leaks=(2, 4), times_s=(60, 330)):
        assert row["code"] is None, row
        assert row["over_c"] <= most_c, row


@pytest.mark.parametrize("run", [(2005, "mpc", 0), (2014, "pid", 1)])
def test_a_weak_heater_on_low_mains_in_a_slow_dryer_passes_the_second_pulse(run):
    assert cases.healthy(*run, until_h=0.7)[0]["code"] is None


def test_a_load_or_a_sag_costs_no_tracking():
    assert [row["cost_c"] for row in cases.load_or_sag(None, "pid")] == [0, 0]


@pytest.mark.parametrize(("seed", "controller"), [(None, "pid"), (501, "mpc")])
def test_a_rough_but_healthy_run(seed, controller):
    assert cases.healthy(seed, controller, until_h=3)[0]["code"] is None
