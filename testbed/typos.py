"""Enters a curve round by round, as an operator who stores whatever is queried."""

from dataclasses import replace
from random import Random

from dryd.api import Product
from dryd.api.units import dry_basis
from dryd.weighing.book import Book
from dryd.weighing.listing import rows_of
from dryd.weighing.rounds import Round
from testbed.laws import STEP_S, TRUE_WB

ROUNDS = 14


def weighings(true, seed):
    """Times and masses of a 50 g sample up to the target, by someone who is not quite on time."""
    random, apart = Random(seed), true.target_s / STEP_S / (ROUNDS - 1)
    points = [round(apart * (n + random.uniform(-0.15, 0.15) * bool(n))) for n in range(ROUNDS)]
    masses_g = 50 * (1 - TRUE_WB) * (1 + true.moisture_db[points])
    return [
        (point * STEP_S, round(random.gauss(mass_g, 0.01), 2))
        for point, mass_g in zip(points, masses_g, strict=True)
    ]


def enter(series):
    """The rounds that were queried, and those that were marked at any time."""
    book = Book(Product(moisture_db=dry_basis(TRUE_WB)), [], 0.0, 0.0, live=True)
    queried, marked = set(), set()
    for index, (drying_s, mass_g) in enumerate(series):
        book = replace(book, end_s=drying_s)
        receipt = book.judge(
            Round(run_id="", masses=(("A", f"{max(mass_g, 0.01):.2f}"),), accept=True)
        )
        book = replace(book, entries=[*book.entries, replace(receipt.entries[0], id=index + 1)])
        queried |= {index} if receipt.doubts else set()
        marked |= {row.entry - 1 for row in rows_of(book) if row.left_out}
    return queried, marked
