"""One curve's conditions, from wherever a table and its options state them."""

from collections.abc import Sequence

import numpy as np

from dryd.drying.conditions import INITIAL, LABEL, SHAPE, Condition
from dryd.drying.geometry import SIZES, SLAB, shape_named
from dryd.drying.table_curves.choices import Choices
from dryd.drying.table_curves.condition_columns import (
    ConditionColumn,
    check_possible,
    column_for,
    read_condition,
)
from dryd.drying.table_curves.grouping import Index
from dryd.drying.table_curves.stated import in_name, typed
from dryd.formats.table import Column, Table


class CurveConditions:
    def __init__(
        self, table: Table, columns: Sequence[ConditionColumn], readings: Sequence[Column]
    ) -> None:
        """`columns` hold for all curves. `readings` are the columns that hold the drying."""
        self._table, self._columns, self._readings = table, columns, readings
        self._read = {(each.name, each.column): each for each in columns}

    def chosen(self, own: Choices, rows: Index) -> tuple[dict[str, Condition], dict[str, Column]]:
        """What a curve's own options give, and the columns that they name."""
        found, used = {}, {}
        for name, (given,) in own.stated.items():
            if (column := column_for(self._table, name, given, self._readings)) is None:
                found[name] = typed(name, given)
                continue
            if (name, column) not in self._read:
                self._read[name, column] = read_condition(name, column, own.basis)
            check_possible(each := self._read[name, column], rows)
            if (condition := each.over(rows)) is None:
                raise column.refuse(rows[0], f"is empty, and its curve needs a {name}: fill it in")
            found[name], used[name] = condition, column
        return found, used

    def written(
        self, readings: Column, label: str, rows: Index, shape: Condition | None
    ) -> tuple[dict[str, Condition], dict[str, Column]]:
        """What the table says by itself, and where. A column overrules a curve's `label`."""
        columns = {
            each.name: (at, each.column) for each in self._columns if (at := each.over(rows))
        }
        shape = shape or columns.get(SHAPE, (None,))[0]
        size = SIZES[shape_named(shape.value) if shape else SLAB]
        own = self._margins(readings)
        # Text over the headers may be a title, unless it tells the samples apart.
        above = readings.above if len({each.above for each in self._readings}) > 1 else ""
        header = in_name(f"{above} {readings.header}", size)
        if len(self._readings) == 1:
            header.pop(LABEL, None)
        own |= {name: (each, readings) for name, each in header.items()}
        # Samples side by side share the table's columns, so what their headers say comes first.
        differ = len(self._readings) > 1
        found = columns | own if differ else own | columns
        conditions = in_name(label, size) | {name: each for name, (each, _) in found.items()}
        return conditions, {name: column for name, (_, column) in found.items() if name != LABEL}

    def _margins(self, readings: Column) -> dict[str, tuple[Condition, Column]]:
        """From labelled rows. An empty cell continues the one to its left, as if merged."""
        columns = self._table.columns
        cells = {
            n: c for each in columns[: columns.index(readings) + 1] for n, c in each.margin.items()
        }
        found = {}
        for name in [name for name in cells if name not in ("dry mass", "tare", INITIAL)]:
            each, only = read_condition(name, cells[name], None), np.zeros(1, np.intp)
            check_possible(each, only)
            found[name] = (Condition(float(each.values[0]), each.unit), cells[name])
        return found
