"""The columns that hold the drying, and the moisture that each curve's readings give."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from dryd.drying.conditions import Value
from dryd.drying.curve import Array
from dryd.drying.moisture import moisture_of
from dryd.drying.table_curves.checks import check_dry_mass, check_gain, check_masses
from dryd.drying.table_curves.choices import Choices, quantity
from dryd.drying.table_curves.grouping import Index
from dryd.drying.table_curves.quantities import grams, moistures_db, named_column, ratios
from dryd.errors import BadInput
from dryd.formats.table import Column, Table

_USUAL = {
    "ratio": ("MR", "moisture ratio", "ratio"),
    "moisture": ("moisture", "moisture content", "MC", "X"),
    "mass": ("mass", "weight", "wt", "sample mass", "sample weight", "weight of sample"),
}


class Measured(NamedTuple):
    """One column, as ratios, dry-basis moistures or grams."""

    kind: str
    sample: str
    column: Column
    values: Array


def measured_columns(table: Table, choices: Choices, scale_matters: bool) -> list[Measured]:
    kind, columns = _chosen(table, choices, scale_matters)

    def read(column: Column) -> Array:
        if kind == "moisture":
            return moistures_db(column, choices.basis, scale_matters)
        return grams(column) if kind == "mass" else ratios(column)

    named = zip(_sample_names(columns), columns, strict=True)
    return [Measured(kind, sample, column, read(column)) for sample, column in named]


def _chosen(table: Table, choices: Choices, scale_matters: bool) -> tuple[str, list[Column]]:
    named = {kind: names for kind in _USUAL if (names := getattr(choices, kind))}
    weighed = bool(choices.dry_mass or choices.tare)
    if len(named) > 1 or (weighed and named.keys() - {"mass"}):
        raise BadInput(
            "give one of --ratio, --moisture and --mass; a tare or dry mass needs --mass"
        )
    for kind, names in named.items():
        return kind, [table.column(name) for name in names]
    # A ratio alone cannot give back the moisture.
    moisture_first = scale_matters and choices.initial_moisture is None
    kinds = ("moisture", "ratio", "mass") if moisture_first else tuple(_USUAL)
    for kind in ("mass",) if weighed else kinds:
        if (column := table.find(*_USUAL[kind])) and not column.is_empty:
            return kind, [column]
    raise BadInput(
        f"{table.source}: which column holds the drying? Add --ratio, --moisture or --mass "
        f"with one of {table.listed()}"
    )


def _sample_names(columns: Sequence[Column]) -> list[str]:
    """Without their units, unless those tell them apart or are all that a name has."""
    names = [column.name for column in columns]
    if len({column.header for column in columns}) < len(columns):
        raise BadInput(f"{columns[0].source}: one column is named twice: name each once")
    short = len(set(names)) == len(names) and not any(name[0].isdigit() for name in names)
    return names if short else [column.header for column in columns]


def dry_mass_column(table: Table, choices: Choices) -> Column | None:
    if len(choices.dry_mass) == 1:
        return named_column(table, choices.dry_mass[0])
    if choices.dry_mass or choices.initial_moisture is not None:
        return None
    return table.find("dry mass", "dry weight")


def dry_masses_of(column: Column, dry_g: Array, curve: Index, rows: Index) -> Array:
    """For `rows` of a curve. A single dry mass may stand on any one of the curve's rows."""
    stated_g = np.unique(dry_g[curve][np.isfinite(dry_g[curve])])
    if stated_g.size == 1:
        return np.full(rows.size, stated_g[0])
    for row in rows[np.isnan(dry_g[rows])][:1]:
        raise column.refuse(row, "is empty: give a dry mass once for each curve, or on every row")
    return dry_g[rows]


def grams_each(given: Sequence[Value], count: int, option: str) -> list[float | None]:
    """For each of `count` curves."""
    if len(given) not in (0, 1, count):
        raise BadInput(f"give {option} once, or once for each of the {count} curves")
    masses_g: list[float | None] = [quantity(each, "g") for each in given] or [None]
    return masses_g if len(masses_g) == count else masses_g * count


def moisture_fields(
    measured: Measured, rows: Index, dry_g: Array | None, tare_g: float, initial_db: float | None
) -> dict[str, Any]:
    """The fields of a `DryingCurve` that come from these rows. `dry_g` has a value for each."""
    column, values = measured.column, measured.values[rows]
    if measured.kind == "ratio":
        check_gain(column, rows, values, None)
        return {"moisture_db": np.full(rows.size, np.nan), "given_ratio": values}
    if measured.kind == "moisture":
        check_gain(column, rows, values, initial_db)
        return {"moisture_db": values}
    check_dry_mass(dry_g, initial_db)
    net_g, provisional = values - tare_g, dry_g is None
    if dry_g is None:
        dry_g = np.full(rows.size, net_g[0] / (1 + (initial_db or 0)))
    check_masses(column, rows, net_g, dry_g * (0.5 if provisional else 0.95))
    moisture_db = moisture_of(net_g, dry_g)
    check_gain(column, rows, net_g if provisional else moisture_db, None)
    if np.ptp(dry_g):  # another sample was taken for each row, so the masses make no curve
        derivation = f"each row's own dry mass; tare {tare_g:g} g"
        return {"moisture_db": moisture_db, "derivation": derivation}
    origin = "from the initial moisture" if provisional else "as given"
    return {
        "moisture_db": moisture_db,
        "mass_g": net_g,
        "tare_g": tare_g,
        "dry_mass_g": float(dry_g[0]),
        "provisional": provisional,
        "derivation": f"dry mass {dry_g[0]:.5g} g, {origin}; tare {tare_g:g} g",
    }
