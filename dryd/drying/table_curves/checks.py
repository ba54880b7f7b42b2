"""Finds the slips in a curve as it was typed: refuses the sure ones, and notes the rest."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from dryd.drying.curve import Array
from dryd.drying.table_curves.condition_columns import ConditionColumn
from dryd.drying.table_curves.grouping import Index, is_mixed, starts_again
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


def check_pooled(
    columns: Sequence[ConditionColumn], times_s: Array, rows: Index, name: str
) -> None:
    for each in columns:
        if each.column and is_mixed(each, times_s, rows):
            raise BadInput(
                f"{each.column.source}: the curve {name!r} would pool rows of different "
                f"{each.name.replace('_', ' ')}: add --by {each.column.label!r} as well"
            )


def check_restarts(time: Column, values: Array, curves: Sequence[Index]) -> None:
    """A spreadsheet shows 25 hours as 1:00, and saves that to a CSV file."""
    for before, after in pairwise(curves if time.is_clock else ()):
        if values[after[0]] <= values[before[-1]] < values[before[0]]:
            raise time.refuse(
                after[0],
                "starts the time again, though the drying goes on: for times past 24 h, format "
                "the cells as [h]:mm. If it is another curve, add a column called Sample",
            )


def rises(rows: NDArray[np.int64], values: Array) -> tuple[str, ...]:
    risen = rows[1:][np.diff(values) > 0.1 * np.ptp(values)]
    note = f"the curve jumps up at row {listed(risen)}, which is kept: check it"
    return (note,) if risen.size else ()


def skipped(rows: NDArray[np.int64]) -> tuple[str, ...]:
    return (f"skipped for want of a time or a value: row {listed(rows)}",) if rows.size else ()


def listed(rows: NDArray[np.int64]) -> str:
    more = rows.size - _MOST_LISTED
    return ", ".join(map(str, rows[:_MOST_LISTED])) + f" and {more:,} more" * (more > 0)
