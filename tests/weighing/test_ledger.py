from dataclasses import replace

import pytest

from dryd.api import BadInput, Entry, Product, Weighing
from dryd.weighing.ledger import batch_from
from dryd.weighing.queries import doubts

ONION = Product(moisture_db=6.0)


def entry(sample, mass_g, time_s=0.0, kind="weighing", replaces=None):
    return Entry(kind, {"sample": sample, "mass_g": mass_g}, time_s, replaces)


def stored(*entries):
    return [replace(each, id=number) for number, each in enumerate(entries, 1)]


SO_FAR = stored(*(entry("A", mass_g, 300 * i) for i, mass_g in enumerate([50, 48, 46.2, 44.5])))


def test_a_late_tare_applies_throughout_and_time_counts_from_loading():
    entries = stored(
        entry("A", 52, 10),
        Entry("note", {"text": "hello"}),
        entry("A", 50, 400),
        entry("A", 1, 500, "tare"),
        entry("A", 2, 600, "tare"),
        entry("A", 7, None, "dry_mass"),
    )
    batch = batch_from(entries, 100)
    assert batch.weighings == (Weighing(0, "A", 50), Weighing(300, "A", 48))
    assert batch.dry_masses_g == {"A": 7}


def test_corrections_chain_and_keep_the_original_time():
    entries = stored(
        entry("A", 5, 300),
        entry("A", 55, 900, replaces=1),
        entry("A", 50, 950, replaces=2),
        entry("B", 9, 300),
        Entry("withdrawal", {}, 990, replaces=4),
    )
    assert batch_from(entries, 0).weighings == (Weighing(300, "A", 50),)


@pytest.mark.parametrize(
    ("new", "said"),
    [
        (entry("A", 4.29, 1200), "steep fall"),
        (entry("A", 34.9, 1200), "steep fall"),
        (entry("A", 49.2, 1200), "a rise"),
        (entry("a", 42.9, 1200), "new sample"),
        (entry("A", 3, 90_000), "is the tare right"),
        (entry("A", 60, kind="tare"), "at least as heavy"),
        (entry("A", 47, kind="dry_mass"), "leave the dish out"),
        (entry("A", 0.71, kind="dry_mass"), "recipe says 85.7"),
        (entry("Z", 7, kind="dry_mass"), "no sample of that name"),
        (entry("A", 4.8, replaces=2), "steep fall"),
    ],
)
def test_implausible_entries_are_doubted(new, said):
    [doubt] = doubts(ONION, SO_FAR, [new], 0)
    assert said in doubt


@pytest.mark.parametrize(
    "new",
    [
        entry("A", 42.9, 1200),
        entry("A", 8.1, 40_000),
        entry("A", 2, kind="tare"),
        entry("A", 7.3, kind="dry_mass"),
        entry("tray", 98, kind="dry_mass"),
        Entry("withdrawal", {}, replaces=2),
    ],
)
def test_ordinary_entries_pass(new):
    assert doubts(ONION, SO_FAR, [new], 0) == []


def test_a_first_round_is_checked_across_its_samples():
    [doubt] = doubts(ONION, [], [entry("A", 50), entry("B", 510), entry("C", 49)], None)
    assert doubt.startswith("sample B: 510 g")


@pytest.mark.parametrize(
    "new",
    [
        entry("A", float("nan")),
        entry("A", "50"),
        entry("A", 0),
        entry("", 5),
        entry("A\x1b[2J", 5),
        entry("A", 5, replaces=99),
        Entry("withdrawal", {}),
    ],
)
def test_impossible_entries_are_refused(new):
    with pytest.raises(BadInput):
        doubts(ONION, SO_FAR, [new], 0)


def test_a_sample_out_of_step_with_its_round_is_doubted():
    first = stored(entry("A", 50), entry("B", 59), entry("C", 51))
    [doubt] = doubts(ONION, first, [entry(name, 47.5, 300) for name in "ABC"], 0)
    assert doubt.startswith("sample B: 59 g to 47.5 g")


def test_a_lone_first_weighing_that_is_somewhat_high_is_doubted_at_the_fourth():
    [doubt] = doubts(ONION, stored(entry("A", 56), *SO_FAR[1:3]), SO_FAR[3:], 0)
    assert "first weighing, 56 g" in doubt


def test_a_dish_without_a_tare_is_queried_once_whichever_comes_first():
    tares = [entry(name, 2, kind="tare") for name in "AB"]
    first, second = ([entry(name, g, s) for name in "ABC"] for g, s in ((50, 0), (48, 300)))
    for earlier, new in ((tares, first), (first, tares)):
        [doubt] = doubts(ONION, stored(*earlier), new, 0)
        assert doubt.startswith("sample C has no tare")
    assert doubts(ONION, stored(*tares, *first), second, 0) == []
