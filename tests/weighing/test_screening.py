import math

import pytest

from dryd.api import Weighing
from dryd.weighing.screening import screen
from testbed import typos
from testbed.laws import truth

TYPED = [53.02, 40.10, 31.12, 34.86, 20.49, 17.44]


def left_out(masses_g, every_s=600, kept=None):
    series = [Weighing(every_s * n, "A", g, g == kept) for n, g in enumerate(masses_g)]
    return [weighing.mass_g for weighing, _ in screen(series).left_out]


def test_the_mark_is_on_the_typo_once_that_can_be_told_and_never_on_a_right_mass():
    assert [left_out(TYPED[:count]) for count in (4, 5, 6)] == [[], [], [34.86]]


def test_a_kept_mass_is_not_marked_and_its_neighbours_are_not_blamed():
    assert left_out(TYPED, kept=34.86) == []


@pytest.mark.parametrize("every_min", [1, 5, 15, 60])
def test_a_quick_clean_curve_is_neither_marked_nor_queried(every_min):
    series = [(60 * t, 5 + 45 * math.exp(-t / 8)) for t in range(0, 10 * every_min, every_min)]
    assert typos.enter(series) == (set(), set())


@pytest.mark.parametrize(
    "masses_g",
    [
        [50, 45, 40.6, 40.2, 39.9, 34.8, 31, 30.8, 30.6, 26.5],  # with rests
        [50, 49.6, 49.2, 44, 39, 35],  # hotter after a cool start
        [50, 45, 41, 47, 44, 41.5, 39.6],  # a change that lasts, as with another dish
    ],
)
def test_a_real_change_of_pace_is_not_marked(masses_g):
    assert not any(left_out(masses_g[:count]) for count in (3, 6, 10))


@pytest.mark.parametrize("law", ["simulator", "Fick's slab"])
def test_a_typo_in_any_round_is_caught_and_marks_nothing_else(law):
    good = typos.weighings(truth(law, 3, 60), seed=99)
    assert typos.enter(good) == (set(), set())
    for wrong in range(typos.ROUNDS):
        for factor in (0.1, 0.6, 1.7, 10):
            typed = [(s, g * factor if n == wrong else g) for n, (s, g) in enumerate(good)]
            queried, marked = typos.enter(typed)
            assert marked <= {wrong} and (queried or marked), (wrong, factor)


def test_a_rise_that_is_barely_one_is_not_blamed_on_the_later_mass():
    assert 7.03 not in left_out([21.4, 16.1, 12.9, 10.62, 9.02, 6.92, 7.03])
