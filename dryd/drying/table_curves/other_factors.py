"""Columns that dryd has no name for, but that hold one value along each curve."""

import re
from collections.abc import Collection, Sequence
from contextlib import suppress

from dryd.drying.conditions import UNITS, folded
from dryd.drying.curve import LEAST_TIMES, Array
from dryd.drying.table_curves.condition_columns import ConditionColumn, read_condition
from dryd.drying.table_curves.grouping import Index, shared_times
from dryd.errors import BadInput
from dryd.formats.table import Column
from dryd.formats.table.cells import is_missing

_NO_FACTOR = re.compile(
    r"\b(id|no|nr|n|name|code|runs?|reps?|repl\w*|repe\w*|sample|curve|batch|block|tray|trial|test"
    r"|exp|experiment|date|day|operator|notes?|remarks?|comments?|column|sd|tare|dry|final|equilibrium"
    r"|[mx]e|emc|simulated|provisional|doubted|data|step|tracking)\b"
)
"""Names of what tells replicates apart, or follows from the drying."""


def _may_be_factor(column: Column) -> bool:
    known = folded(column.name) in map(folded, UNITS)  # and so was passed over for a reason
    return not (known or _NO_FACTOR.search(column.name.casefold().replace("_", " ")))


def other_factors(spare: Sequence[Column], curves: Collection[Index]) -> list[ConditionColumn]:
    def is_steady(column: Column, rows: Index) -> bool:
        first = column.cells[rows[0]]
        cells = (column.cells[row] for row in rows)
        return all(cell == first or is_missing(cell) for cell in cells)

    found = []
    for column in filter(_may_be_factor, spare):
        if all(is_steady(column, rows) for rows in curves):
            with suppress(BadInput):  # it is then listed as not used
                found.append(read_condition(column.name, column, None)._replace(incidental=True))
    return found


def pooled_over(spare: Sequence[Column], times_s: Array, rows: Index) -> tuple[str, ...]:
    """A note for each column that seems to tell apart the curves which these rows pool."""
    shared = shared_times(times_s, rows)
    return tuple(
        f"it pools rows of different {column.name}: if they are no replicates, add "
        f"--by {column.label!r}"
        for column in filter(_may_be_factor, spare if shared else ())
        if all(len({column.cells[row] for row in at}) > 1 for at in shared)
        and LEAST_TIMES * len({column.cells[row] for row in rows}) <= len(rows)
    )
