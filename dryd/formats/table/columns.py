"""A table that has been read, and its columns."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from dryd.errors import BadInput
from dryd.formats.table import times
from dryd.formats.table.cells import (
    CLOCK,
    DATE,
    NUMBER,
    SECONDS_PER,
    SWITCH,
    Cell,
    CellError,
    is_missing,
    is_value,
    plain,
    split_header,
    text_of,
)
from dryd.formats.table.numbers import parse_numbers

_STOPWATCH_NAMES = ("drying time", "elapsed time", "elapsed")
TIME_NAMES = (
    *(*_STOPWATCH_NAMES, "time", "minutes", "minute", "hours", "hour", "seconds"),
    *("t", "timestamp", "date time", "date"),
)
_CLOCK_UNITS = {"h:mm": 3600.0, "hh:mm": 3600.0, "h:min": 3600.0, "m:ss": 60.0, "mm:ss": 60.0}


class UnknownTimeUnit(BadInput):
    """A command at a terminal can ask for it."""


@dataclass(frozen=True, eq=False)
class Column:
    """Cells are converted only when asked for, so an unused column can hold anything."""

    source: str
    header: str  # as written, with a row of units joined on in brackets
    cells: Sequence[Cell]
    rows: NDArray[np.int64]
    table_marks: set[str]  # the decimal marks seen anywhere in the table
    dates: Sequence[Cell] = ()  # the table's column of dates, to go with times of day
    date_order: str | None = None  # dmy or mdy, if the user said
    letter: str = ""  # as a spreadsheet shows it
    twin: bool = False  # its header is not its alone, so it goes by its letter
    above: str = ""  # the cell over its header, which may span several columns
    margin: Mapping[str, "Column"] = field(default_factory=dict)
    """Its cell in each labelled row above or below the readings, such as `dry mass`, by kind."""

    @property
    def label(self) -> str:
        """What results call it: a name that an option can take."""
        return f"column {self.letter}" if self.twin else self.header

    @cached_property
    def name(self) -> str:
        """The header without its unit."""
        return split_header(self.header)[0]

    @cached_property
    def unit(self) -> str | None:
        """From the header, or else as typed beside the first numbers."""
        typed = (NUMBER.fullmatch(plain(text_of(cell))[:64]) for cell in self.cells[:20])
        return split_header(self.header)[1] or next((m[3] for m in typed if m and m[3]), None)

    @cached_property
    def _first(self) -> str:
        return next((plain(text_of(cell)) for cell in self.cells if not is_missing(cell)), "")

    @property
    def is_empty(self) -> bool:
        return not self._first

    @property
    def is_numeric(self) -> bool:
        """Whether most of its first cells are numbers or times."""
        filled = [cell for cell in self.cells[:200] if not is_missing(cell)] or [self._first]
        return 2 * sum(map(is_value, filled)) > len(filled)

    def texts(self) -> list[str]:
        # The apostrophe is how a CSV file, ours too, keeps a name from being a formula.
        return [re.sub(r"^'(?=[-=+@])", "", text_of(cell)) for cell in self.cells]

    def numbers(self) -> NDArray[np.float64]:
        """One number a row of the table, and NaN where the cell is empty or `n/a`."""
        with self._naming_the_cell():
            return parse_numbers(self.cells, self.unit, self.table_marks)

    def levels(self) -> NDArray[np.float64]:
        """As `numbers`, with a switch's true and false, or on and off, as 1 and 0."""
        switched = {c: SWITCH[w] for c in set(self.cells) if (w := text_of(c).lower()) in SWITCH}
        values = replace(self, cells=[switched.get(cell, cell) for cell in self.cells]).numbers()
        for cell in (cell for cell, on in switched.items() if on and np.nanmax(values) > 1):
            raise self.refuse(self.cells.index(cell), "stands among numbers: write its number")
        return values

    @property
    def is_clock(self) -> bool:
        """Whether its times are written like 1:30."""
        later = next((plain(c) for c in self.cells[1:20] if isinstance(c, str) and c.strip()), "")
        return CLOCK.fullmatch(later if self._first == "0" else self._first) is not None

    @property
    def _rising_share(self) -> float:
        """Of its first changes. Dates and clock times are taken to rise."""
        try:
            steps = np.diff(replace(self, cells=self.cells[:200]).numbers())
        except BadInput:
            return float(self.is_numeric)
        rises, falls = int(np.sum(steps > 0)), int(np.sum(steps < 0))
        return max(rises, falls) / max(rises + falls, 1)  # a log may be newest first

    @property
    def _degrees(self) -> str:
        return re.sub(r"°|deg| ", "", (self.unit or "").lower())

    def celsius(self) -> NDArray[np.float64]:
        """Temperatures, converted if the header says °F or K."""
        unit, values = self._degrees, self.numbers()
        return (values - 32) / 1.8 if unit == "f" else values - 273.15 if unit == "k" else values

    def seconds(
        self,
        unit: str | None = None,
        default_unit: str | None = None,
        series: Sequence[NDArray[np.intp]] | None = None,
    ) -> NDArray[np.float64]:
        """Times in seconds. Numbers are in the header's unit, `unit`, or else `default_unit`.

        Dates and times of day count from the first of each of `series`, which are indices
        into the rows; by default the column is one series.
        """
        if self._degrees in ("c", "f", "k"):
            raise BadInput(f"{self.source}: {self.header!r} is no time: name one with --time")
        stated = self._seconds_per_unit(unit)
        parts = series or [np.arange(len(self.cells))]
        with self._naming_the_cell():
            if DATE.fullmatch(self._first):
                values = times.stamp_seconds(self.cells, self.date_order)
                for index in parts:
                    values[index] -= np.fmin.reduce(values[index])
                return values
            if self.is_clock:
                # Under `Time (min)`, people write 1:30 for ninety minutes too.
                spelt_out = ":" in f"{unit}{self.unit}"
                return self._clock_seconds(stated if spelt_out or stated != 60 else None, parts)
        if scale := stated or SECONDS_PER.get(default_unit or ""):
            return self.numbers() * scale
        raise UnknownTimeUnit(
            f"{self.source}: what unit is {self.header!r} in? Add --time-unit s, min or h, "
            f"or write the header as '{self.name} (min)'"
        )

    def _clock_seconds(
        self, leading_s: float | None, series: Sequence[NDArray[np.intp]]
    ) -> NDArray[np.float64]:
        values = times.clock_seconds(self.cells, leading_s)
        if leading_s == 60 or _folded(self.name) in map(_folded, _STOPWATCH_NAMES):
            return values
        for index in series:
            part = values[index]
            first = self.cells[index[np.isfinite(part).argmax()]]
            if times.is_time_of_day(part, first, bool(self.dates)):
                days_s = self._days_s(index) if self.dates else np.zeros(1)
                part = part + days_s if np.ptp(days_s) else times.since_first(part)
                values[index] = part - np.fmin.reduce(part)
        return values

    def _days_s(self, index: NDArray[np.intp]) -> NDArray[np.float64]:
        """A date that is written once stands for the rows below it."""
        dates = list(self.dates)
        for row in range(1, len(dates)):
            dates[row] = dates[row - 1] if is_missing(dates[row]) else dates[row]
        try:
            return times.stamp_seconds([dates[row] for row in index], self.date_order)
        except CellError as error:
            beside = replace(self, header="date", cells=self.dates)
            raise beside.refuse(self.dates.index(error.cell), str(error)) from None

    def _seconds_per_unit(self, given: str | None) -> float | None:
        units = SECONDS_PER | _CLOCK_UNITS
        own = units.get((self.unit or self.name).lower().rstrip("."))
        if given is None:
            return own
        if (scale := units.get(plain(given).lower())) is None:
            raise BadInput(f"{given!r} is not a unit of time: use ns, us, ms, s, min, h or d")
        if self.unit and own not in (None, scale):
            raise BadInput(
                f"{self.source}: column {self.header!r} is in {self.unit}, not {given}: "
                "leave out the time unit, or correct the header"
            )
        return scale

    def refuse(self, index: int, reason: str) -> BadInput:
        """An error that names the file, row, column and value at `index`."""
        return BadInput(
            f"{self.source}, row {self.rows[index]}, column {self.header!r}: "
            f"{text_of(self.cells[index])[:60]!r} {reason}"
        )

    @contextmanager
    def _naming_the_cell(self) -> Iterator[None]:
        try:
            yield
        except CellError as error:
            raise self.refuse(self.cells.index(error.cell), str(error)) from None


@dataclass(frozen=True, eq=False)
class Table:
    source: str  # the file, and the sheet if there are several
    columns: tuple[Column, ...]
    rows: NDArray[np.int64]  # each row's number as a spreadsheet shows it
    notes: tuple[str, ...] = ()  # what was left out, for the user to see

    def __len__(self) -> int:
        return len(self.rows)

    def find(self, *names: str) -> Column | None:
        """The column for the first of `names` that has one, with or without its unit.

        Case, spaces and underscores matter only where they tell two columns apart.
        """
        for name in names:
            for spell in (plain, _folded):
                for attribute in ("header", "name"):
                    found = [c for c in self.columns if spell(getattr(c, attribute)) == spell(name)]
                    if len(found) > 1:
                        raise BadInput(
                            f"{self.source}: {name!r} could be {_listed(found, ' or ')}: "
                            f"name one in full, or by its letter, as in 'column {found[-1].letter}'"
                        )
                    if found:
                        return found[0]
            for column in self.columns:
                if _folded(name) == _folded(f"column {column.letter}"):
                    return column
        return None

    def column(self, name: str) -> Column:
        if column := self.find(name):
            return column
        under = [c for c in self.columns if c.above and c.header == f"{c.above} {name}"]
        if len(under) == 1:  # by the lower of its header's two rows
            return under[0]
        raise BadInput(f"{self.source} has no column {name!r}. It has {self.listed()}")

    def choose(self, name: str | None, usual: Sequence[str], option: str) -> Column:
        """The column that the user named with `option`, or else one with a usual name."""
        if column := self.find(*usual) if name is None else self.column(name):
            return column
        raise BadInput(
            f"{self.source}: no column is called {usual[0]!r} or the like: "
            f"add {option} with one of {self.listed()}"
        )

    def time(self, name: str | None, usual: Sequence[str] = TIME_NAMES) -> Column:
        """As `choose`, but a column that does not rise, such as a loop's `elapsed`, gives way."""
        first = self.choose(name, usual, "--time")
        if name is None and first._rising_share < 0.65:
            for other in usual:
                with suppress(BadInput):
                    column = self.find(other)
                    if column and column.name != "T" and column._rising_share > 0.9:
                        return column
        return first

    def listed(self) -> str:
        return _listed(self.columns, ", ")


def _folded(name: str) -> str:
    return re.sub(r"[\s_.()\[\]-]+", "", plain(name)).casefold()


def _listed(columns: Sequence[Column], joint: str) -> str:
    names = (repr(c.header[:60]) + f" ({c.label})" * c.twin for c in columns[:30])
    return joint.join(names) + " ..." * (len(columns) > 30)
