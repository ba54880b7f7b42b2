"""Finds the slips in a curve as it was typed: refuses the sure ones, and notes the rest."""

import numpy as np
from numpy.typing import NDArray

from dryd.drying.curve import Array
from dryd.drying.table_curves.grouping import Index, starts_again
from dryd.drying.table_curves.quantities import HIGHEST_RATIO
from dryd.errors import BadInput
from dryd.formats.table import Column

_MOST_LISTED = 20


def in_order(time: Column, times_s: Array, values: Array, rows: Index) -> Index:
    """`rows`, given as in the table, by time."""
    own_s = times_s[rows]
    if own_s.min() < 0:
        raise time.refuse(rows[own_s.argmin()], "is negative: leave out rows before drying began")
    ordered = rows[np.argsort(own_s, kind="stable")]
    # Sorting smooths a curve whose rows are shuffled, and roughens one with a wrong time.
    as_typed, as_sorted = (np.abs(np.diff(values[each])).sum() for each in (rows, ordered))
    if np.unique(own_s).size == own_s.size and as_sorted > 1.02 * as_typed:
        raise time.refuse(
            rows[(np.diff(own_s) < 0).argmax() + 1],
            "is earlier than the row above, though the drying goes on: correct one of them. "
            "Times of day need 24 hours or am and pm, and dates if they span a night",
        )
    return ordered


def check_one_curve(time: Column, times_s: Array, rows: Index) -> None:
    if starts_again(times_s[rows]):
        raise time.refuse(
            rows[(np.diff(times_s[rows]) < 0).argmax() + 1],
            "starts the time again: add --by with the column that names each curve",
        )


def check_gain(column: Column, rows: Index, water: Array, initial_db: float | None) -> None:
    """A slipped decimal point, a wrong column or a wrong initial moisture."""
    start = initial_db or water[0]
    if start > 0 and water.max() > HIGHEST_RATIO * start:
        beside = "the --initial-moisture" if initial_db else "the curve's first value"
        raise column.refuse(rows[water.argmax()], f"is far above {beside}: check both")


def check_masses(column: Column, rows: Index, net_g: Array, floor_g: Array | float) -> None:
    spare_g = net_g - np.maximum(floor_g, 0)
    if spare_g.min() <= 0:
        raise column.refuse(
            rows[spare_g.argmin()],
            f"is {net_g[spare_g.argmin()]:.5g} g net, less than the dry matter: check it, the tare "
            "and the dry mass or initial moisture",
        )


def check_dry_mass(dry_g: Array | None, initial_db: float | None) -> None:
    if dry_g is None and initial_db is None:
        raise BadInput('masses need --dry-mass, such as "13 g", or --initial-moisture "90 % wb"')
    if dry_g is not None and ((dry_g <= 0).any() or initial_db is not None):
        raise BadInput("give either a --dry-mass above zero or an --initial-moisture")


def rises(rows: NDArray[np.int64], values: Array) -> tuple[str, ...]:
    risen = rows[1:][np.diff(values) > 0.1 * np.ptp(values)]
    note = f"the curve jumps up at row {listed(risen)}, which is kept: check it"
    return (note,) if risen.size else ()


def skipped(rows: NDArray[np.int64]) -> tuple[str, ...]:
    return (f"skipped for want of a time or a value: row {listed(rows)}",) if rows.size else ()


def listed(rows: NDArray[np.int64]) -> str:
    more = rows.size - _MOST_LISTED
    return ", ".join(map(str, rows[:_MOST_LISTED])) + f" and {more:,} more" * (more > 0)
