from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from dryd.study.significance import compact_letters, significance


def test_it_matches_a_calculation_by_hand():
    test = significance({"low": [1, 2, 3], "middle": [3, 4, 5], "high": [5, 6, 7], "lone": [50]})
    # Mean squares are 12 between and 1 within. With 2 and 6 degrees of freedom, p = (1 + F/3)^-3.
    assert (test.f, test.df_between, test.df_within) == (pytest.approx(12), 2, 6)
    assert test.p == pytest.approx(5**-3)
    # The tabled q(0.05; 3, 6) is 4.34, so a difference must pass 4.34/√3 = 2.51.
    assert test.letters == {"high": "a", "middle": "ab", "low": "b"}


def test_unequal_groups_match_scipy():
    groups = {"x": [4.1, 4.4], "y": [5.0, 5.6, 5.2, 4.9], "z": [4.6, 4.2, 4.9]}
    expected = stats.tukey_hsd(*groups.values()).pvalue
    found = [pair.p for pair in significance(groups).pairs]
    assert found == pytest.approx([expected[0, 1], expected[0, 2], expected[1, 2]])


@pytest.mark.parametrize(
    "groups",
    [{"x": [1], "y": [9]}, {"x": [1, 2], "y": [9]}, {"x": [1, 1], "y": [9, 9]}, {"x": [], "y": []}],
)
def test_there_is_no_test_without_real_replicates(groups):
    assert significance(groups) is None


@given(st.sets(st.sampled_from(list(combinations("uvwxyz", 2)))))
def test_names_share_a_letter_exactly_when_they_do_not_differ(differing):
    letters = compact_letters("uvwxyz", sorted(differing))
    assert all(letters.values())
    assert letters["u"].startswith("a")
    for one, other in combinations("uvwxyz", 2):
        assert set(letters[one]).isdisjoint(letters[other]) == ((one, other) in differing)
