"""A table whose times run across its columns, laid out again with a row for each time."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from dryd.formats.table.cells import (
    CLOCK,
    SECONDS_PER,
    Cell,
    is_word,
    plain,
    split_header,
    text_of,
)
from dryd.formats.table.columns import TIME_NAMES, Column, Table

VALUES = "values"
"""The header of the readings, if the table does not say what they are."""
_LEAST_TIMES = 3
_HEAD = re.compile(
    rf"(?P<what>.*?)[ _(]*(?:at |after |t ?=? ?)?(?P<time>\d+(?:[.,]\d+|(?::\d\d)+)?)[ _]?"
    rf"(?P<unit>{'|'.join(SECONDS_PER)})?\)?(?: ?(?P<of>\(.*\)))?",
    re.IGNORECASE,
)


def times_down(table: Table) -> Table | None:
    """None if the table has no row of times at its top."""
    columns = list(table.columns)
    if all(column.header == f"column {column.letter}" for column in columns):
        # The times were taken for a row of readings.
        if len(table) < 2:
            return None
        columns = [
            replace(
                c,
                header=text_of(c.cells[0]) or c.above or c.header,
                cells=c.cells[1:],
                rows=c.rows[1:],
            )
            for c in columns
        ]
    heads = {c: m for c in columns if (m := _HEAD.fullmatch(plain(c.header)[:80]))}
    # `R1, R2, R3` are samples: after a name, a time needs its unit.
    heads = {c: m for c, m in heads.items() if m["unit"] or not m["what"]}
    if len(heads) < _LEAST_TIMES or len({m["what"].casefold() for m in heads.values()}) > 1:
        return None
    if len({(m["time"], m["unit"]) for m in heads.values()}) < len(heads):
        return None
    others = [column for column in columns if column not in heads]
    time = _times(list(heads), list(heads.values()), others)
    if others and others[0].name.casefold() in TIME_NAMES and is_word(others[0].cells[0]):
        return _turned(table, time, others[0], list(heads))
    return _stacked(table, time, others, heads)


def _times(
    columns: Sequence[Column], heads: Sequence[re.Match[str]], others: Sequence[Column]
) -> Column:
    first = columns[0]
    rows = np.full(len(heads), max(first.rows[0] - 1, 1))
    cells: list[Cell] = [head["time"] for head in heads]
    said = (text for text in (first.above, *(column.header for column in others[:1])))
    header = next((t for t in said if split_header(t)[0].casefold() in TIME_NAMES), "Time")
    time = Column(first.source, header, cells, rows, first.table_marks)
    units = [(head["unit"] or "").lower() for head in heads]
    if not any(units) or CLOCK.fullmatch(heads[-1]["time"]):
        return time
    numbers = time.numbers()
    for index in np.flatnonzero((numbers != 0) & (np.array(units) == ""))[:1]:
        raise time.refuse(index, "has no unit, though the other times have one")
    seconds = numbers * [SECONDS_PER.get(unit, 0.0) for unit in units]
    return replace(time, header="Time (min)", cells=(seconds / 60).tolist())


def _turned(table: Table, time: Column, names: Column, readings: Sequence[Column]) -> Table:
    """`Time (min), 0, 30, 60` over a row for each quantity or sample."""
    columns = [
        replace(
            time,
            header=name or f"row {row}",
            cells=[c.cells[index] for c in readings],
            rows=np.full(len(readings), row),
        )
        for index, (name, row) in enumerate(zip(names.texts(), names.rows, strict=True))
    ]
    return replace(table, columns=(time, *columns), rows=time.rows)


def _stacked(
    table: Table, time: Column, others: Sequence[Column], heads: dict[Column, re.Match[str]]
) -> Table:
    """A row for each sample, with its name and conditions beside its readings."""
    first, head = next(iter(heads.items()))
    count, rows = len(heads), np.repeat(first.rows, len(heads))
    above = "" if first.above == time.header else first.above
    header = f"{head['what'] or above or VALUES} {head['of'] or ''}".strip()
    cells = [cell for row in zip(*(column.cells for column in heads), strict=True) for cell in row]
    span = f"{first.letter} to {list(heads)[-1].letter}"
    columns = (
        *(
            replace(c, cells=[cell for cell in c.cells for _ in range(count)], rows=rows)
            for c in others
        ),
        replace(time, cells=list(time.cells) * len(first.rows), rows=rows),
        replace(first, header=header, cells=cells, rows=rows, letter=span, twin=True, above=""),
    )
    return Table(table.source, columns, rows, table.notes)
