import pytest

from dryd.api import Estimate, Round, StepPlan
from dryd.recipe import Weighing
from dryd.tick.mass_watch import MassWatch

WAITING = StepPlan("", 1e5, 60.0, ((0.0, 60.0),), target_db=0.1, needs_mass=True)


def first_alarm(mass_g, every_s):
    watch = MassWatch(Weighing(every_s=every_s))
    for second in range(0, 40_000, 60):
        if second % every_s == 0 and mass_g(second):
            estimate = Estimate(rounds=(Round(second, {"A": mass_g(second)}),))
        if problem := watch.problem(second, WAITING, estimate):
            return second, problem.message
    return None


def test_slow_weighings_of_a_drying_product_raise_nothing():
    assert first_alarm(lambda s: 50 - s / 2000, 3600) is None


def test_weighings_that_stop_are_missed():
    second, message = first_alarm(lambda s: 50 - s / 2000 if s <= 7200 else None, 3600)
    assert (second, "Nothing has been weighed" in message) == (7200 + 9060, True)


def test_a_mass_that_stands_still_above_the_target_is_pointed_out():
    second, message = first_alarm(lambda s: 50 - min(s, 6000) / 200, 300)
    assert (second, "stopped falling" in message) == (pytest.approx(8000, abs=200), True)
