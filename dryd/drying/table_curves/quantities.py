"""A table's column as moisture ratios, dry-basis moistures or grams."""

import re
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from dryd.api import units
from dryd.drying.conditions import Value
from dryd.drying.curve import HIGHEST_DB, Array
from dryd.drying.table_curves.stated import without_conditions
from dryd.errors import BadInput
from dryd.formats.table import Column, Table
from dryd.formats.table.cells import is_value

_GRAMS = dict.fromkeys(("", "g", "gm", "gms", "gr", "gram", "grams"), 1.0) | {"kg": 1e3, "mg": 1e-3}
HIGHEST_RATIO = 1.5


def named_column(table: Table, given: Value) -> Column | None:
    """For an option that takes a column or a quantity: None if it is a quantity."""
    if not isinstance(given, str) or is_value(given):  # even if a sample's column is called that
        return None
    if re.match(r" *[-+.,]?\d", given) and not table.find(given):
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


def _mass_unit(column: Column) -> str:
    unit = replace(column, header=without_conditions(column.header)).unit
    return (unit or "").lower().rstrip(".")


def is_in_grams(column: Column) -> bool:
    return _mass_unit(column) in _GRAMS.keys() - {""}


def _grams_per_unit(column: Column) -> float:
    if (scale := _GRAMS.get(_mass_unit(column))) is None:
        raise BadInput(f"{column.source}: {column.header!r} must be in g, kg or mg")
    return scale


def grams(column: Column, beside: Column | None = None) -> Array:
    """Without a unit of its own, it has that of the weighings that it stands `beside`."""
    return column.numbers() * _grams_per_unit(column if column.unit else beside or column)


def typed_grams(given: Value, weighings: Column, lightest_g: float) -> float:
    """A dry mass or a tare. Bare text is in the unit of the weighings."""
    if not isinstance(given, str):
        return float(given)
    bare = {1.0: "g", 1e3: "kg", 1e-3: "mg"}[_grams_per_unit(weighings)]
    # 5.120 has decimals wherever 5120 would outweigh the sample.
    if match := re.fullmatch(r" *(\d+[.,]\d{3})(\D*)", given):
        small_g = units.parse_mass(f"{match[1]}0{match[2]}", bare)
        if 1000 * small_g > 1.1 * lightest_g:
            return small_g
    return units.parse_mass(given, bare)


def shares_lost(column: Column) -> Array:
    """Of the initial mass, since drying began."""
    values, percent = column.numbers(), _in_percent(column)
    largest = np.fmax.reduce(values)
    fraction = re.search(r"\bk?g ?/ ?k?g\b|fraction|\(-\)", _words(column))
    if (percent and largest <= 1) or not (percent or fraction):
        raise BadInput(
            f"{column.source}: is {column.header!r} a percentage of the initial mass, or a "
            "fraction? Write the header with (%) over numbers such as 45, or (g/g) over 0.45. "
            "For a loss in grams, add a column called Initial mass"
        )
    values = values / (100 if percent else 1)
    _refuse_first(column, (values < -0.05) | (values >= 1), "is not a loss, from 0 to under 100 %")
    return values


def percents(column: Column) -> Array:
    """A relative humidity or a fan's setting. With no unit, one that stays within 1 is a share."""
    values = column.numbers()
    if np.fmax.reduce(values) > 1:
        return values
    if _in_percent(column):
        raise BadInput(
            f"{column.source}: {column.header!r} says % but holds fractions: multiply by 100"
        )
    return 100 * values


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
