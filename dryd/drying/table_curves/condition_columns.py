"""Finds the conditions among a table's columns, and brings them to dryd's units."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dryd.api import BadInput
from dryd.drying.conditions import (
    INITIAL,
    PARSERS,
    TEMPERATURE,
    THICKNESS,
    UNITS,
    Condition,
    folded,
)
from dryd.drying.curve import Array
from dryd.drying.table_curves.choices import Choices, quantity
from dryd.drying.table_curves.quantities import moistures_db, named_column
from dryd.formats.table import Column, Table

TREATMENT = "treatment"
USUAL_HEADERS = {
    TEMPERATURE: ("temperature", "air temperature", "temp", "T", "drying temperature", "T air"),
    THICKNESS: ("thickness", "slice thickness", "initial thickness"),
    INITIAL: ("initial moisture", "initial moisture content", "M0", "X0", "MC0"),
    "mass": ("initial mass", "initial weight"),
    "air_speed": ("air speed", "air velocity", "velocity"),
    "field": ("field", "field strength", "electric field", "E"),
    TREATMENT: ("pre-treatment", "treatment", "material", "material id", "variety"),
}
MOST_INPUTS = 20
MOST_LEVELS = 20


class ConditionColumn(NamedTuple):
    name: str
    unit: str
    column: Column | None  # None for a value that an option gives
    values: NDArray[Any]  # NaN or "" where a cell is empty

    def over(self, rows: NDArray[np.intp]) -> Condition | None:
        """One curve's, if its rows state any."""
        readings = self.values[rows]
        if not (known := readings[~_empty(readings)]).size:
            return None
        value = str(known[0]) if known.dtype.kind == "U" else float(known.mean())
        return Condition(value, self.unit, self.column.name if self.column else "", readings)


def condition_columns(
    table: Table, choices: Choices, taken: Sequence[Column], needed: bool
) -> list[ConditionColumn]:
    """Those named, or else those with usual headers, which may be unreadable unless `needed`."""
    found: dict[str, ConditionColumn] = {}
    if (given := choices.temperature) is not None:
        unit, column = UNITS[TEMPERATURE], named_column(table, given)
        values = column.celsius() if column else np.full(len(table), quantity(given, unit))
        found[TEMPERATURE] = ConditionColumn(TEMPERATURE, unit, column, values)
    if needed or choices.inputs:
        for name, column in _chosen(table, choices.inputs, taken, settled=list(found)).items():
            found[name] = _read(name, column, choices.basis)
        return list(found.values())
    for name, headers in USUAL_HEADERS.items():
        with suppress(BadInput):
            column = None if name in found else table.find(*headers)
            if column and column not in taken:
                found[name] = _read(name, column, choices.basis)
    return list(found.values())


def _usual_name(column: Column) -> str | None:
    spellings = (folded(column.name), folded(column.header))
    return next((n for n, u in USUAL_HEADERS.items() if set(map(folded, u)) & {*spellings}), None)


def _chosen(
    table: Table, named: Sequence[str], taken: Sequence[Column], settled: Sequence[str]
) -> dict[str, Column]:
    """By name. Each of `named` is COLUMN or NAME=COLUMN; with none, the usual headers."""
    pairs: list[tuple[str, Column]] = []
    for text in named:
        name, _, header = ("", "", text) if table.find(text) else text.rpartition("=")
        if (column := table.column(header)) in taken:
            raise BadInput(f"{column.header!r} is the time or is predicted, so it is no input")
        known = next((each for each in USUAL_HEADERS | UNITS if folded(each) == folded(name)), name)
        pairs.append((known or _usual_name(column) or column.name, column))
    if not named:
        free = (column for column in table.columns if column not in taken and not column.is_empty)
        pairs = [(usual, column) for column in free if (usual := _usual_name(column))]
        pairs = [pair for pair in pairs if pair[0] not in settled]
        pairs.sort(key=lambda pair: list(USUAL_HEADERS).index(pair[0]))
    chosen: dict[str, Column] = {}
    for name, column in pairs:
        if name in settled:
            raise BadInput(f"the {name} is given by its own option: leave it out of --input")
        if name in chosen or folded(name) == "time":
            other = chosen[name].header if name in chosen else "the time"
            raise BadInput(
                f"{table.source}: {other!r} and {column.header!r} could each be the {name}: name "
                "the inputs with --input COLUMN, or --input NAME=COLUMN"
            )
        chosen[name] = column
    if len(chosen) > MOST_INPUTS:
        raise BadInput(f"a model has at most {MOST_INPUTS} inputs: name fewer")
    return chosen


def _in_unit(column: Column, unit: str) -> Array:
    """A column with no unit of its own is taken to be in this one."""
    if unit == "°C":
        return column.celsius()
    if not column.unit or folded(column.unit) == folded(unit):
        return column.numbers()
    try:
        return column.numbers() * PARSERS[unit](f"1 {column.unit}")
    except (KeyError, BadInput):
        column.numbers()  # a cell that is no number is the first thing to mend
        raise BadInput(
            f"{column.source}: {column.header!r} cannot be converted to {unit}: change its unit, "
            "or give it a name of your own with --input NAME=COLUMN"
        ) from None


def labels(column: Column) -> NDArray[np.str_]:
    """Spellings that differ only in case or spaces are one, as first written."""
    first: dict[str, str] = {}
    texts = (" ".join(text.split()) for text in column.texts())
    return np.array([first.setdefault(text.casefold(), text) for text in texts])


def _read(name: str, column: Column, basis: str | None) -> ConditionColumn:
    if name == TREATMENT or not (name in UNITS or column.is_numeric):
        if len(np.unique(values := labels(column))) > MOST_LEVELS:
            raise BadInput(f"{column.header!r} has over {MOST_LEVELS} categories: leave it out")
        return ConditionColumn(name, "", column, values)
    unit = UNITS.get(name, column.unit or "")
    if name == INITIAL:
        numbers = moistures_db(column, basis, scale_matters=False)
    else:
        numbers = _in_unit(column, unit) if name in UNITS else column.numbers()
    return ConditionColumn(name, unit, column, numbers)


def _empty(values: NDArray[Any]) -> NDArray[np.bool_]:
    return np.asarray(values == "" if values.dtype.kind == "U" else np.isnan(values))


def fill_down(values: NDArray[Any], time_s: Array) -> NDArray[Any]:
    """A condition is often written once, on its curve's first row, or in a merged cell."""
    goes_on = _empty(values) & ~(np.diff(time_s, prepend=np.inf) <= 0)
    return values[np.maximum.accumulate(np.where(goes_on, 0, np.arange(len(values))))]


def check_readings(each: ConditionColumn, rows: NDArray[np.intp]) -> None:
    if each.column is None:
        return
    values = each.values[rows]
    for index in rows[_empty(values)][:1]:
        raise each.column.refuse(index, f"is empty, and its curve needs a {each.name}: fill it in")
    if values.dtype.kind != "U":
        least = {TEMPERATURE: -100.0, INITIAL: 1e-6}.get(each.name, -1e12)
        for index in rows[(values < least) | (values > 1e12)][:1]:
            raise each.column.refuse(index, f"is not a possible {each.name}")
