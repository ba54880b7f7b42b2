from dataclasses import replace

import numpy as np
import pytest

from dryd.drying.trained.split import divide
from dryd.errors import BadInput


def test_the_papers_split_is_half_and_quarters_of_each_treatment(onion_rows):
    subsets = divide(onion_rows, "points", seed=0)
    for level in ("none", "blanched", "osmotic"):
        own = subsets[onion_rows.values["treatment"] == level].tolist()
        assert [own.count(name) for name in ("train", "select", "test")] == [323, 161, 161]


def test_whole_curves_are_held_out_from_inside_the_temperatures(onion_rows):
    subsets = divide(onion_rows, "curves", seed=0)
    assert all(len(set(subsets[rows])) == 1 for rows in onion_rows.each().values())
    assert (subsets == "test").sum() == (subsets == "select").sum() == 12 * 43
    assert set(onion_rows.values["temperature"][subsets == "train"]) >= {50, 70}
    assert (subsets != divide(onion_rows, "curves", seed=1)).any()


def test_samples_of_one_run_stay_together(onion_rows):
    runs = [name.split(" ", 1)[1] for name in onion_rows.names]
    curves = replace(onion_rows, runs=runs)
    tested = divide(curves, "curves", seed=0) == "test"
    assert set(curves.values["temperature"][tested]) == {60}
    assert tested.sum() == 15 * 43


def test_a_copied_curve_is_never_tested_against_its_twin(onion_rows):
    few = onion_rows.take((onion_rows.values["treatment"] == "none") & (onion_rows.curve < 9))
    few.moisture[43:86] = few.moisture[:43]
    assert set(few.values["temperature"][divide(few, "curves", seed=0) == "test"]) == {70}


def test_named_curves_are_the_test(onion_rows):
    subsets = divide(onion_rows, "curves", 0, hold_out=["2 none 60 °C"])
    assert {onion_rows.names[i] for i in onion_rows.curve[subsets == "test"]} == {"2 none 60 °C"}
    with pytest.raises(BadInput, match="no curve is called"):
        divide(onion_rows, "curves", 0, hold_out=["9"])


def test_two_curves_are_too_few(onion_rows):
    with pytest.raises(BadInput, match="--split points"):
        divide(onion_rows.take(np.asarray(onion_rows.curve < 2)), "curves", 0)
