"""Finds a model's inputs among a table's columns, and brings them to dryd's units."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dryd.api import BadInput
from dryd.drying.fit.quantities import moistures_db
from dryd.drying.trained.inputs import INITIAL, PARSERS, TEMPERATURE, UNITS, Input, folded
from dryd.drying.trained.network import Array
from dryd.formats.table import Column, Table

TREATMENT = "treatment"
USUAL_HEADERS = {
    TEMPERATURE: ("air temperature", "drying temperature", "temperature", "temp", "T air", "T"),
    "thickness": ("thickness", "slice thickness", "initial thickness"),
    INITIAL: ("initial moisture", "initial moisture content", "M0", "X0", "MC0"),
    "mass": ("initial mass", "initial weight"),
    "air_speed": ("air speed", "air velocity", "velocity"),
    "field": ("field", "field strength", "electric field", "E"),
    TREATMENT: ("pre-treatment", "treatment", "material", "material id", "variety"),
}
MOST_INPUTS = 20
MOST_LEVELS = 20


class InputColumn(NamedTuple):
    input: Input
    column: Column
    values: NDArray[Any]  # NaN or "" where a cell is empty


def _usual_name(column: Column) -> str | None:
    spellings = (folded(column.name), folded(column.header))
    return next((n for n, u in USUAL_HEADERS.items() if set(map(folded, u)) & {*spellings}), None)


def choose_inputs(table: Table, named: Sequence[str], taken: Sequence[Column]) -> dict[str, Column]:
    """By input name. Each of `named` is COLUMN or NAME=COLUMN; with none, the usual headers."""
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
        pairs.sort(key=lambda pair: list(USUAL_HEADERS).index(pair[0]))
    chosen: dict[str, Column] = {}
    for name, column in pairs:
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


def read_input(name: str, column: Column, basis: str | None) -> InputColumn:
    if name == TREATMENT or not (name in UNITS or column.is_numeric):
        if len(np.unique(values := labels(column))) > MOST_LEVELS:
            raise BadInput(f"{column.header!r} has over {MOST_LEVELS} categories: leave it out")
        return InputColumn(Input(name=name, column=column.name), column, values)
    unit = UNITS.get(name, column.unit or "")
    if name == INITIAL:
        numbers = moistures_db(column, basis, scale_matters=False)
    else:
        numbers = _in_unit(column, unit) if name in UNITS else column.numbers()
    return InputColumn(Input(name=name, unit=unit, column=column.name), column, numbers)
