"""A quick part of the fault matrix."""

from dataclasses import replace
from itertools import pairwise

import pytest

from testbed import fault_cases as cases
from testbed.bench import misjudged, steps
from tests.safety.bench import CABINET, PAPER_PLANT
from tests.thermal.tuned import tuned

PAPER = cases.Subject("paper", PAPER_PLANT, PAPER_PLANT)
PLAIN = cases.Subject("cabinet", CABINET, CABINET)


@pytest.mark.parametrize(
    ("name", "controller"), [("paper", "mpc"), ("plain", "pid"), ("radiant", "mpc")]
)
def test_every_fault_in_every_phase(name, controller):
    subject = {"paper": PAPER, "plain": PLAIN}.get(name) or tuned(name)
    for row in cases.faults(subject, controller):
        assert row["found_s"] <= 540, row
        if row["case"] == "shorted-relay":
            assert row["opened_after_8c_s"] <= 60, row
        else:
            assert row["over_when_found_c"] <= 10, row


@pytest.mark.parametrize(("wrong", "most_c"), [(False, 3), (True, 10)])
def test_a_door_closes(wrong, most_c):
    for row in cases.closing_door(PLAIN, "mpc", wrong, leaks=(2, 4), times_s=(60, 330)):
        assert row["code"] is None, row
        assert row["over_c"] <= most_c, row


def test_a_door_is_not_learnt_as_a_load_when_wrong_lags_shake_the_balance():
    model = replace(
        PAPER.model, gain_c=125, air_lag_s=130, dead_time_s=22, element_lag_s=28, probe_lag_s=10
    )
    subject = cases.Subject("strong", misjudged(model, gain=1.3, delay=1.3, lag=0.7), model)
    for row in cases.closing_door(subject, "mpc", leaks=(2, 3), times_s=(1500,)):
        assert row["over_c"] <= 10, row


def test_a_load_or_a_sag_costs_no_tracking():
    assert [row["cost_c"] for row in cases.load_or_sag(PAPER, "pid")] == [0, 0]


@pytest.mark.parametrize(("name", "controller"), [("paper", "pid"), ("radiant", "mpc")])
def test_a_rough_but_healthy_run(name, controller):
    (row,) = cases.healthy(PAPER if name == "paper" else tuned(name), controller, 0, hours=3)
    assert row["code"] is None


@pytest.mark.parametrize("controller", ["pid", "mpc"])
def test_a_loading_is_no_fault_and_the_fan_stops_for_good_after_the_run(controller):
    subject = tuned("radiant")
    recipe = steps("preheat: 60", "load: Load it", "hold: 60, for: 20 min")
    rig = subject.bench().start(recipe, subject.model, controller)
    while rig.program.step == 0:
        rig.run(1)
    rig.inject("door", 40).run(40).board.dryer.physics.load()
    rig.confirm()
    assert abs(rig.run(600).errors_c(-400)).max() < 1.5
    rig.run(601)
    fans = [rig.run(10).board.outputs.fan for _ in range(300)]
    assert [(a, b) for a, b in pairwise(fans) if a != b] == [(1, 0)]
    assert (rig.fault, rig.alarms) == (None, {})
