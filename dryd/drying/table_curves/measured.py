"""The columns that hold the drying: as ratios, moistures, masses or losses of mass."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from dryd.drying.conditions import folded
from dryd.drying.curve import Array
from dryd.drying.table_curves.choices import Choices
from dryd.drying.table_curves.condition_columns import USUAL_HEADERS
from dryd.drying.table_curves.quantities import (
    grams,
    is_in_grams,
    moistures_db,
    ratios,
    shares_lost,
)
from dryd.drying.table_curves.stated import without_conditions
from dryd.errors import BadInput
from dryd.formats.table import VALUES, Column, Table

DRY_MASS_HEADERS = (
    "dry mass",
    "dry weight",
    "dry wt",
    "oven-dry mass",
    "oven-dry weight",
    "dry matter (g)",
)
_USUAL = {
    "ratio": ("MR", "moisture ratio", "ratio"),
    "moisture": ("moisture", "moisture content", "MC", "X"),
    "mass": ("mass", "weight", "wt", "sample mass", "sample weight", "weight of sample"),
    "loss": ("weight loss", "mass loss"),
}


class Measured(NamedTuple):
    """One column, as ratios, dry-basis moistures, grams, or shares of the initial mass lost."""

    kind: str
    sample: str
    column: Column
    values: Array


def measured_columns(table: Table, choices: Choices, scale_matters: bool) -> list[Measured]:
    kind, columns = _chosen(table, choices, scale_matters)

    def read(column: Column) -> Array:
        said = _with_upper_unit(column)
        if kind == "moisture":
            return moistures_db(said, choices.basis, scale_matters)
        if kind == "loss":
            initial = table.find(*USUAL_HEADERS["mass"]) if is_in_grams(column) else None
            return grams(column) / _filled(grams(initial)) if initial else shares_lost(said)
        return grams(said) if kind == "mass" else ratios(said)

    named = zip(_sample_names(columns), columns, strict=True)
    return [Measured(kind, sample, column, read(column)) for sample, column in named]


def _with_upper_unit(column: Column) -> Column:
    """`R1` under `Mass (kg)` is in kg."""
    own = replace(column, header=without_conditions(column.header))
    if not own.unit and _kind_of(column.above) and column.above not in column.header:
        return replace(column, header=f"{own.header} {column.above}".strip())
    return column


def _filled(values: Array) -> Array:
    return values[np.maximum.accumulate(np.where(np.isnan(values), 0, np.arange(len(values))))]


def _kind_of(header: str) -> str | None:
    """Of a header such as `MR (50 °C)` or `Mass 2 (g)`."""
    name = folded(re.split(r"[(\[\d]", without_conditions(header))[0])
    return next((kind for kind, usual in _USUAL.items() if name in map(folded, usual)), None)


def _chosen(table: Table, choices: Choices, scale_matters: bool) -> tuple[str, list[Column]]:
    named = {kind: names for kind in _USUAL if (names := getattr(choices, kind))}
    weighed = bool(choices.dry_mass or choices.tare)
    if len(named) > 1 or (weighed and named.keys() - {"mass"}):
        raise BadInput(
            "give one of --ratio, --moisture, --mass and --loss; a tare or dry mass needs --mass"
        )
    for kind, names in named.items():
        return kind, [table.column(name) for name in names]
    # A ratio alone cannot give back the moisture.
    moisture_first = scale_matters and not choices.initial_moisture
    kinds = ("moisture", "ratio", "mass", "loss") if moisture_first else tuple(_USUAL)
    filled = [column for column in table.columns if not column.is_empty]
    for kind in ("mass",) if weighed else kinds:
        if columns := _side_by_side(filled, kind):
            return kind, columns
        if (column := table.find(*_USUAL[kind])) and not column.is_empty:
            return kind, [column]
    if columns := [column for column in filled if "dry mass" in column.margin]:
        return "mass", columns
    if (column := table.find(VALUES)) and (weighed or table.find(*DRY_MASS_HEADERS)):
        return "mass", [column]
    raise BadInput(
        f"{table.source}: which column holds the drying? Add --ratio, --moisture, --mass or --loss "
        f"with one of {table.listed()}"
    )


def _side_by_side(columns: Sequence[Column], kind: str) -> list[Column]:
    """Samples under one merged cell, or whose headers differ only in their numbers."""
    under = [c for c in columns if _kind_of(c.above) == kind and c.is_numeric]
    if len(under) > 1 and all(re.fullmatch(r"\D{0,10}\d.*|\w", c.header) for c in under):
        return under
    alike = [c for c in columns if _kind_of(c.header) == kind]
    forms = {re.sub(r"[\d.,]+", "", column.header) for column in alike}
    numbered = len({column.header for column in alike}) == len(alike)
    # X0 and M0 are where a curve starts, and not a second one.
    starts = any(folded(c.name) in map(folded, USUAL_HEADERS["initial_moisture"]) for c in alike)
    return alike if len(alike) > 1 and len(forms) == 1 and numbered and not starts else []


def _sample_names(columns: Sequence[Column]) -> list[str]:
    """Without their units, unless those tell them apart or are all that a name has."""
    if len(set(columns)) < len(columns):
        raise BadInput(f"{columns[0].source}: one column is named twice: name each once")
    names = [column.label if column.twin else column.name for column in columns]
    short = len(set(names)) == len(names) and not any(re.fullmatch(r"[\d.,]+", n) for n in names)
    return names if short else [column.label for column in columns]
