"""Reads curves to train on from a table with a row for each measurement."""

import itertools
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dryd.api import BadInput, units
from dryd.drying.fit.quantities import grams, moistures_db, ratios
from dryd.drying.fit.series import steady
from dryd.drying.fit.tables import USUAL
from dryd.drying.trained.columns import InputColumn, choose_inputs, labels, read_input
from dryd.drying.trained.grouping import MOST_CURVES, curve_names, separate
from dryd.drying.trained.inputs import INITIAL, TEMPERATURE, Input
from dryd.drying.trained.network import Array
from dryd.drying.trained.training_curves import LEAST_POINTS, Curves, Origin
from dryd.formats.table import TIME_NAMES, Column, Table, read_table

MOST_ROWS = 200_000
_CURVE_NAMES = ("curve", "run", "run id", "condition id", "sample", "replicate", "repetition")


def read_curves(
    path: Path | str,
    *,
    sheet: str | None = None,
    cell_range: str | None = None,
    time: str | None = None,
    time_unit: str | None = None,
    moisture: str | None = None,
    basis: str | None = None,
    ratio: str | None = None,
    mass: str | None = None,
    dry_mass: str | None = None,
    product_temperature: str | None = None,
    inputs: Sequence[str] = (),
    by: str | None = None,
    generated: bool = False,
) -> Curves:
    """The keywords are `dryd train`'s options. A column with a usual header need not be named."""
    table = read_table(path, sheet, cell_range)
    if len(table) > MOST_ROWS:
        raise BadInput(f"{table.source} has over {MOST_ROWS:,} rows: thin it out")
    clock = table.choose(time, TIME_NAMES, "--time")
    time_s = clock.seconds(time_unit)
    kind, target = _target(table, {"ratio": ratio, "moisture": moisture, "mass": mass}, dry_mass)
    is_ratio, dry = kind == "ratio", None
    if kind != "mass":
        measured = ratios(target) if is_ratio else moistures_db(target, basis, scale_matters=True)
    else:
        dry_g, dry = _dry_grams(table, dry_mass, time_s)
        measured = grams(target) / dry_g - 1
        for index in np.flatnonzero((measured < -0.05) | (measured > 50))[:1]:
            raise target.refuse(index, "does not go with its dry mass: check both, and the tare")
    warm = table.column(product_temperature) if product_temperature else None
    label = table.find(*_CURVE_NAMES) if by is None else table.column(by)
    taken = [clock, target, *filter(None, [dry, warm])]
    columns = [
        read_input(name, column, basis)
        for name, column in choose_inputs(table, inputs, taken).items()
    ]
    product_c = warm.celsius() if warm else None
    known = np.isfinite(time_s + measured + (0 if product_c is None else product_c))
    for index in np.flatnonzero(time_s < 0)[:1]:
        raise clock.refuse(index, "is before drying began")
    for each in columns:
        _fill_down(each.values, time_s)
        _check(each, known)
    names = labels(label) if label else np.full(len(table), "")
    _fill_down(names, time_s)

    conditions = [each.values for each in columns]
    found = separate(np.flatnonzero(known), time_s, measured, names, conditions)
    time_s = clock.seconds(time_unit, series=found)  # times of day count from each curve's first
    kept = [rows for rows in found if len(np.unique(time_s[rows])) >= LEAST_POINTS]
    if not kept or len(kept) > MOST_CURVES:
        raise BadInput(
            f"{table.source} must hold from 1 to {MOST_CURVES:,} curves of at least {LEAST_POINTS} "
            "times each: say with --by which column tells them apart"
        )
    for each, rows in itertools.product(columns, kept):
        _check_curve(each, rows, None if is_ratio else measured[rows[0]])
    if not np.nanmax(measured) > 0:
        raise BadInput(f"{table.source}: {target.header!r} gives no moisture above zero")
    rows, counts = np.concatenate(kept), list(map(len, kept))
    values = {each.input.name: each.values[rows] for each in columns}
    described = [each.input for each in columns]
    firsts = np.array([each[0] for each in kept])
    derived = not is_ratio and INITIAL not in values
    if derived := derived and not time_s[firsts].any() and bool((measured[firsts] > 0).all()):
        values[INITIAL] = np.repeat(measured[firsts], counts)
        described.append(Input(name=INITIAL, unit="db"))

    notes = list(table.notes)
    if dropped := np.delete(table.rows, rows).tolist():
        listed = ", ".join(map(str, dropped[:20])) + " and more" * (len(dropped) > 20)
        notes.append(f"left out, for an empty cell or too short a curve: row {listed}")
    spent = [*taken, label, *(each.column for each in columns)]
    if spare := [c.header for c in table.columns if c not in spent and not c.is_empty]:
        notes.append(f"not used: {', '.join(spare[:20])}. To choose the inputs, use --input")
    return Curves(
        source=Path(path).name,
        origin="generated" if generated else _origin(table),
        inputs=tuple(each.over(values[each.name]) for each in described),
        values=values,
        time_s=time_s[rows],
        moisture=measured[rows],
        curve=np.repeat(np.arange(len(kept)), counts),
        names=curve_names(firsts, names, columns),
        ratio=is_ratio,
        product_c=None if product_c is None else product_c[rows],
        scale_only=(INITIAL,) * derived,
        notes=notes,
    )


def _target(table: Table, named: dict[str, str | None], dry_mass: str | None) -> tuple[str, Column]:
    given = [(kind, table.column(name)) for kind, name in named.items() if name]
    if len(given) > 1 or (dry_mass and given and given[0][0] != "mass"):
        raise BadInput("give one of --ratio, --moisture and --mass; --dry-mass goes with --mass")
    # A moisture comes first, since it says more than its ratio does.
    kinds = () if given else ("mass",) if dry_mass else ("moisture", "ratio", "mass")
    for kind in kinds:
        if (column := table.find(*USUAL[kind])) and not column.is_empty:
            return kind, column
    if not given:
        raise BadInput(
            f"{table.source}: add --moisture, --ratio or --mass, with one of {table.listed()}"
        )
    return given[0]


def _dry_grams(table: Table, dry_mass: str | None, time_s: Array) -> tuple[Array, Column | None]:
    """For each row, from a quantity or a column."""
    if dry_mass and dry_mass.strip()[:1].isdigit() and not table.find(dry_mass):
        dry_g, column = np.full(len(table), units.parse_mass(dry_mass)), None
    else:
        column = table.choose(dry_mass, ("dry mass", "dry weight"), '--dry-mass "13 g", or')
        _fill_down(dry_g := grams(column), time_s)
    if (dry_g <= 0).any():
        raise BadInput("a dry mass must be above zero")
    return dry_g, column


def _origin(table: Table) -> Origin:
    """dryd's own exports say where their rows came from."""
    for header, words in (("simulated", {"true", "1", "yes"}), ("data", {"simulated"})):
        if (column := table.find(header)) and words & set(map(str.lower, column.texts())):
            return "simulated"
    return "generated" if (c := table.find("data")) and "generated" in c.texts() else "measured"


def _empty(values: NDArray[Any]) -> NDArray[np.bool_]:
    return np.asarray(values == "" if values.dtype.kind == "U" else np.isnan(values))


def _fill_down(values: NDArray[Any], time_s: Array) -> None:
    """A condition is often written once, on its curve's first row, or in a merged cell."""
    goes_on = _empty(values) & ~(np.diff(time_s, prepend=np.inf) <= 0)
    values[:] = values[np.maximum.accumulate(np.where(goes_on, 0, np.arange(len(values))))]


def _check(each: InputColumn, known: NDArray[np.bool_]) -> None:
    for index in np.flatnonzero(_empty(each.values) & known)[:1]:
        raise each.column.refuse(index, "is empty, and the model needs it: fill it in")
    if each.values.dtype.kind != "U":
        least = {TEMPERATURE: -100.0, INITIAL: 1e-6}.get(each.input.name, -1e12)
        for index in np.flatnonzero((each.values < least) | (each.values > 1e12))[:1]:
            raise each.column.refuse(index, f"is not a possible {each.input.name}")


def _check_curve(each: InputColumn, rows: Array, first_db: float | None) -> None:
    values = each.values[rows]
    if each.input.name == TEMPERATURE and not steady(values):
        raise each.column.refuse(
            rows[-1],
            "ends a curve whose temperature changes, and these models are of steady drying: "
            "leave that curve out, or give the column another name with --input NAME=COLUMN",
        )
    if each.input.name == INITIAL and first_db and not 0.1 < first_db / values[0] < 1.5:
        raise each.column.refuse(rows[0], "is far from its curve's start: is one of them in %?")
