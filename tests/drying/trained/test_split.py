from dataclasses import replace

import numpy as np
import pytest

from dryd.drying.trained.rows import rows_of
from dryd.drying.trained.split import divide
from dryd.errors import BadInput


def test_the_papers_split_is_half_and_quarters_of_each_treatment(onion_rows):
    subsets = divide(onion_rows, "points", seed=0)
    for level in ("none", "blanched", "osmotic"):
        own = subsets[onion_rows.values["treatment"] == level].tolist()
        assert [own.count(name) for name in ("train", "select", "test")] == [323, 161, 161]


def test_whole_curves_are_held_out_from_inside_the_temperatures(onion_rows):
    subsets = divide(onion_rows, "curves", seed=0)
    assert ((subsets == "test") == (onion_rows.values["temperature"] == 60)).all()


def test_without_replicates_a_quarter_of_the_curves_select_and_a_quarter_test(onion_rows):
    alone = replace(onion_rows, together=())
    subsets = divide(alone, "curves", seed=0)
    assert all(len(set(subsets[rows])) == 1 for rows in alone.each().values())
    assert (subsets == "test").sum() == (subsets == "select").sum() == 12 * 43
    assert set(alone.values["temperature"][subsets == "train"]) >= {50, 70}
    assert (subsets != divide(alone, "curves", seed=1)).any()


def test_too_few_conditions_to_hold_one_out_are_said_to_flatter(onion_curves):
    rows = rows_of([c for c in onion_curves if " none " in c.name and c.temperature_c != 60])
    assert (divide(rows, "curves", seed=0) == "test").any()
    assert "flatters" in rows.notes[-1]


def test_a_copied_curve_is_never_tested_against_its_twin(onion_rows):
    few = onion_rows.take((onion_rows.values["treatment"] == "none") & (onion_rows.curve < 9))
    few = replace(few, together=())
    few.moisture[43:86] = few.moisture[:43]
    assert set(few.values["temperature"][divide(few, "curves", seed=0) == "test"]) == {70}


def test_a_named_curve_is_the_test_with_its_replicates(onion_rows):
    subsets = divide(onion_rows, "curves", 0, hold_out=["2 none 60 °C"])
    tested = {onion_rows.names[i] for i in onion_rows.curve[subsets == "test"]}
    assert tested == {f"{replicate} none 60 °C" for replicate in range(1, 6)}
    with pytest.raises(BadInput, match="no curve is called"):
        divide(onion_rows, "curves", 0, hold_out=["9"])


def test_two_curves_are_too_few(onion_rows):
    with pytest.raises(BadInput, match="--split points"):
        divide(onion_rows.take(np.asarray(onion_rows.curve < 2)), "curves", 0)
