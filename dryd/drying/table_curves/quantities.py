"""A table's column as moisture ratios, dry-basis moistures or grams."""

import re

import numpy as np
from numpy.typing import NDArray

from dryd.drying.conditions import Value
from dryd.drying.curve import HIGHEST_DB, Array
from dryd.errors import BadInput
from dryd.formats.table import Column, Table

_GRAMS = dict.fromkeys(("", "g", "gm", "gms", "gr", "gram", "grams"), 1.0) | {"kg": 1e3, "mg": 1e-3}
HIGHEST_RATIO = 1.5


def named_column(table: Table, given: Value) -> Column | None:
    """For an option that takes a column or a quantity: None if it is a quantity."""
    if not isinstance(given, str) or (given.strip()[:1].isdigit() and not table.find(given)):
        return None
    return table.column(given)


def _words(column: Column) -> str:
    return f"{column.header} {column.unit or ''}".lower().replace("_", " ").replace(".", "")


def _in_percent(column: Column) -> bool:
    # In `X at 20 % RH`, the sign belongs to the number before it.
    words = re.sub(r"\brh\W{0,3}\d+ ?%|\d+ ?% ?rh\b", "", _words(column))
    return bool(re.search(r"%|\bpct\b|\bpercent\b|(/|\bper) ?100 ?g", words))


def _refuse_first(column: Column, outside: NDArray[np.bool_], reason: str) -> None:
    if outside.any():
        raise column.refuse(int(outside.argmax()), reason)


def grams(column: Column) -> Array:
    if (scale := _GRAMS.get((column.unit or "").lower().rstrip("."))) is None:
        raise BadInput(f"{column.source}: {column.header!r} must be in g, kg or mg")
    return column.numbers() * scale


def ratios(column: Column) -> Array:
    values = column.numbers()
    # Cells formatted as percentages hold fractions.
    if _in_percent(column) and np.fmax.reduce(values) >= 2:
        values = values / 100
    outside = (values > HIGHEST_RATIO) | (values < -0.2)
    _refuse_first(column, outside, "is not a moisture ratio, from 1 to 0")
    return values


def moistures_db(column: Column, basis: str | None, scale_matters: bool) -> Array:
    values, words, percent = column.numbers(), _words(column), _in_percent(column)
    least, largest = np.fmin.reduce(values), np.fmax.reduce(values)
    per_mass = re.search(r"\bk?g\b[^/]*/ ?k?g\b", words)
    bases = {m[0] + "b" for m in re.findall(r"[wd]b\b|\bwet\b|\bdry\b|\bdm\b", words)}
    bases |= {basis} if basis else set()
    if not bases and per_mass and largest > 1:  # more water than the whole cannot be
        bases = {"db"}
    if len(bases) != 1:
        raise BadInput(
            f"{column.source}: is {column.header!r} on a wet or a dry basis? Say it once: "
            "with --basis wb or db, or in the header, as in 'Moisture (% wb)'"
        )
    wet = bases == {"wb"}
    # On a dry basis, 900 % in such a cell is 9, and it ends lower than any food's percentage.
    if percent and (largest <= 1 or (scale_matters and not wet and largest < 30 and least < 1)):
        raise BadInput(
            f"{column.source}: {column.header!r} says % but is as low as when cells are "
            "formatted as percentages: take % out of the header, or multiply by 100"
        )
    if scale_matters and not (wet or percent or per_mass) and least > 3:
        raise BadInput(
            f"{column.source}: is {largest:g} in {column.header!r} a percentage, or grams of water "
            "a gram? Write the header with (% db) or (g/g db)"
        )
    values = values / (100 if percent or (wet and largest > 1.5) else 1)
    outside = (values < -0.05) | (values >= (1 if wet else HIGHEST_DB))
    _refuse_first(
        column, outside, "is not a moisture on that basis: if it is in %, say so in the header"
    )
    return values / (1 - values) if wet else values
