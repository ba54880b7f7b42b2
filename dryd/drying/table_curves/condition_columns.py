"""Finds the conditions among a table's columns, and brings them to dryd's units."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dryd.api import BadInput
from dryd.drying.conditions import (
    AIR_SPEED,
    DIAMETER,
    EQUILIBRIUM,
    HUMIDITY,
    INITIAL,
    ISOTHERM,
    ISOTHERMAL_C,
    PARSERS,
    SHAPE,
    TEMPERATURE,
    THICKNESS,
    TREATMENT,
    UNITS,
    Condition,
    Value,
    folded,
)
from dryd.drying.curve import Array
from dryd.drying.table_curves.choices import Choices
from dryd.drying.table_curves.quantities import moistures_db, named_column, percents
from dryd.drying.table_curves.stated import POSSIBLE
from dryd.formats.table import Column, Table
from dryd.formats.table.cells import is_value

USUAL_HEADERS = {
    TEMPERATURE: (
        *("temperature", "air temperature", "temp", "T", "drying temperature", "T air"),
        *("air temp", "drying temp", "drying air temperature", "oven temperature", "oven temp"),
    ),
    THICKNESS: ("thickness", "slice thickness", "initial thickness", "sample thickness"),
    INITIAL: ("initial moisture", "initial moisture content", "M0", "X0", "MC0"),
    "mass": ("initial mass", "initial weight"),
    AIR_SPEED: (
        "air speed",
        "air velocity",
        "velocity",
        "v_ms",
        "v (m/s)",
        "speed (m/s)",
        "air flow (m/s)",
    ),
    "field": ("field", "field strength", "electric field", "E"),
    TREATMENT: ("pre-treatment", "treatment", "material", "material id", "variety"),
}
_INCIDENTAL_HEADERS = {
    HUMIDITY: ("relative humidity", "RH", "humidity", "air humidity"),
    DIAMETER: ("diameter",),
    SHAPE: ("shape",),
}
_LABELS = (TREATMENT, SHAPE, ISOTHERM)
MOST_INPUTS = 20
MOST_LEVELS = 20


class ConditionColumn(NamedTuple):
    name: str
    unit: str
    column: Column
    values: NDArray[Any]  # NaN or "" where a cell is empty
    incidental: bool = False

    def over(self, rows: NDArray[np.intp]) -> Condition | None:
        """One curve's, if its rows state any."""
        readings = self.values[rows]
        if not (known := readings[~is_blank(readings)]).size:
            return None
        value = (
            str(known[0])
            if known.dtype.kind == "U"
            else float(known[0] + np.mean(known - known[0]))
        )
        return Condition(value, self.unit, self.column.name, readings, self.incidental)


def column_for(table: Table, name: str, given: Value, readings: Sequence[Column]) -> Column | None:
    """The column that an option names, or None if it gives a value."""
    if name in UNITS:
        return named_column(table, given)
    column = table.find(given) if isinstance(given, str) and not is_value(given) else None
    return None if column in readings else column


def condition_columns(
    table: Table, choices: Choices, taken: Sequence[Column], needed: bool, notes: list[str]
) -> list[ConditionColumn]:
    """Those that options name for all curves, and those with usual headers.

    One that cannot be read is only noted, unless it is `needed` as a model's input.
    """
    found = {
        name: read_condition(name, column, choices.basis)
        for name, values in choices.stated.items()
        if len(values) == 1 and (column := column_for(table, name, values[0], taken))
    }
    taken = [*taken, *(each.column for each in found.values())]
    if needed or choices.inputs:
        for name, column in _chosen(table, choices.inputs, taken, list(choices.stated)).items():
            found[name] = read_condition(name, column, choices.basis)
            taken.append(column)
    rest = _INCIDENTAL_HEADERS if needed else USUAL_HEADERS | _INCIDENTAL_HEADERS
    for name, headers in () if needed and choices.inputs else rest.items():
        try:
            column = None if name in found else table.find(*headers)
            if column and column not in taken and not column.is_empty:
                each = read_condition(name, column, choices.basis)
                check_possible(each, np.arange(len(table)))
                found[name] = each._replace(incidental=name in (HUMIDITY, DIAMETER))
        except BadInput as reason:
            notes.append(f"the {name.replace('_', ' ')} is not used. {reason}")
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
    if unit == "%":
        return percents(column)
    spelt = folded(re.sub(r"^m[ .·]?s(\^?-1)?$", "m/s", column.unit or unit))
    if spelt == folded(unit):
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


def read_condition(name: str, column: Column, basis: str | None) -> ConditionColumn:
    if name in _LABELS or not (name in UNITS or column.is_numeric):
        if len(np.unique(values := labels(column))) > MOST_LEVELS:
            raise BadInput(f"{column.header!r} has over {MOST_LEVELS} categories: leave it out")
        return ConditionColumn(name, "", column, values)
    unit = UNITS.get(name, column.unit or "")
    if name in (INITIAL, EQUILIBRIUM):
        numbers = moistures_db(column, basis, scale_matters=name == EQUILIBRIUM)
    else:
        numbers = _in_unit(column, unit) if name in UNITS else column.numbers()
    return ConditionColumn(name, unit, column, numbers)


def is_blank(values: NDArray[Any]) -> NDArray[np.bool_]:
    return np.asarray(values == "" if values.dtype.kind == "U" else np.isnan(values))


def fill_down(values: NDArray[Any], time_s: Array) -> NDArray[Any]:
    """A condition is often written once, on its curve's first row, or in a merged cell."""
    goes_on = is_blank(values) & ~(np.diff(time_s, prepend=np.inf) <= 0)
    return values[np.maximum.accumulate(np.where(goes_on, 0, np.arange(len(values))))]


def check_readings(each: ConditionColumn, rows: NDArray[np.intp]) -> None:
    values = each.values[rows]
    for index in rows[is_blank(values)][:1]:
        raise each.column.refuse(index, f"is empty, and its curve needs a {each.name}: fill it in")
    check_possible(each, rows)


def check_possible(each: ConditionColumn, rows: NDArray[np.intp]) -> None:
    if (values := each.values[rows]).dtype.kind != "U":
        least, most = POSSIBLE.get(each.name, (1e-6 if each.name == INITIAL else -1e12, 1e12))
        for index in rows[(values < least) | (values > most)][:1]:
            what = each.name.replace("_", " ")
            raise each.column.refuse(index, f"is not a possible {what}: is its unit in the header?")


def warmed(air: ConditionColumn, times_s: Array) -> tuple[ConditionColumn, NDArray[np.intp]]:
    """A curve's first reading is often the room's, and says nothing of the air that dried it.

    Such a one takes the next one's value. Gives those rows too.
    """
    air_c, steps_s = air.values.copy(), np.diff(times_s)
    starts = np.flatnonzero(
        np.append(True, steps_s < 0)[:-2] & (steps_s[:-1] > 0) & (steps_s[1:] > 0)
    )
    first, second, third = (air_c[starts + ahead] for ahead in range(3))
    cold = starts[(second - first > ISOTHERMAL_C) & (np.abs(third - second) <= ISOTHERMAL_C)]
    air_c[cold] = air_c[cold + 1]
    return air._replace(values=air_c), cold
