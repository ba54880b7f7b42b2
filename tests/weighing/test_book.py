from dataclasses import replace

import pytest

from dryd.api import BadInput, Entry, Product
from dryd.weighing.book import Book
from dryd.weighing.listing import rows_of
from dryd.weighing.rounds import Round

LIVE = Book(Product(moisture_db=4.0), [], loaded_s=100.0, end_s=700.0, live=True)


def round_of(*masses, **fields):
    return Round(run_id="run", masses=masses, **fields)


def after(book, round_):
    new = enumerate(book.judge(round_).entries, len(book.entries) + 1)
    return replace(book, entries=[*book.entries, *(replace(e, id=number) for number, e in new)])


@pytest.mark.parametrize(
    ("fields", "time_s"),
    [
        ({}, 700),
        ({"age_s": 40}, 660),
        ({"age_s": 900}, 0),
        ({"at": "0", "age_s": 40}, 100),
        ({"at": "5 min"}, 400),
        ({"at": "620 s"}, 700),
        ({"at": "End"}, 700),
    ],
)
def test_a_round_takes_the_time_at_which_it_was_weighed(fields, time_s):
    assert [e.time_s for e in LIVE.judge(round_of(("A", "50"), **fields)).entries] == [time_s]


@pytest.mark.parametrize(
    ("text", "kind", "edited"),
    [
        ("0.05 kg", "weighing", False),
        ("51", "weighing", True),
        ("5o", "weighing", True),
        ("50", "tare", True),
    ],
)
def test_a_retry_stores_nothing_and_is_told_if_it_differs(text, kind, edited):
    book = after(LIVE, round_of(("A", "50"), ("B", ""), key="12345678"))
    receipt = book.judge(round_of(("A", text), kind=kind, key="12345678"))
    assert (receipt.entries, receipt.is_new, receipt.edited_since) == (book.entries, False, edited)


def test_a_retried_correction_is_not_refused_as_replaced_already():
    correction = round_of((None, "51"), kind="correction", replaces=1, key="12345678")
    receipt = after(after(LIVE, round_of(("A", "50"))), correction).judge(correction)
    assert (receipt.repeated, receipt.edited_since) == (True, False)


def test_only_the_dry_mass_of_the_tray_needs_the_load_cell():
    dry = round_of((None, "100"), kind="dry_mass")
    assert LIVE.needs_tray(dry)
    assert after(LIVE, dry).needs_tray(round_of((None, "90"), kind="correction", replaces=1))
    assert not replace(LIVE, planned=["A"]).needs_tray(dry)
    assert not LIVE.needs_tray(round_of(("tray", "500")))


def test_a_round_of_too_many_tares_is_refused():
    with pytest.raises(BadInput, match="at most 100"):
        LIVE.judge(round_of(*[(None, "2")] * 102, kind="tare"))


def test_an_imported_table_is_listed_as_given():
    entries = [
        Entry("weighing", {"sample": "A", "mass_g": mass_g}, 100 + 600.0 * index, id=index + 1)
        for index, mass_g in enumerate([50, 45, 20, 37, 34, 31])
    ]
    book = replace(LIVE, entries=entries)
    assert [row.mass_g for row in rows_of(book) if row.left_out] == [20]
    assert not any(row.left_out for row in rows_of(replace(book, imported=True)))
