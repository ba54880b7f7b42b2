"""The moisture that one curve's readings give, with its dry mass, tare and initial moisture."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from dryd.drying.conditions import INITIAL, Value, folded
from dryd.drying.curve import Array
from dryd.drying.moisture import moisture_of
from dryd.drying.table_curves.checks import check_gain, check_masses
from dryd.drying.table_curves.choices import Choices
from dryd.drying.table_curves.condition_columns import USUAL_HEADERS
from dryd.drying.table_curves.grouping import Index
from dryd.drying.table_curves.measured import DRY_MASS_HEADERS, Measured
from dryd.drying.table_curves.quantities import grams, moistures_db, named_column, typed_grams
from dryd.drying.table_curves.stated import quantity
from dryd.errors import BadInput
from dryd.formats.table import Column, Table


class Moistures:
    """Turns readings into the fields of a `DryingCurve`. It converts each column only once."""

    def __init__(self, table: Table, lone: bool) -> None:
        """`lone` if the table has one column of readings."""
        self._table, self._lone = table, lone
        self._values: dict[Column, Array] = {}

    def fields(
        self, measured: Measured, curve: Index, rows: Index, own: Choices
    ) -> tuple[dict[str, Any], dict[str, Column]]:
        """For the `rows` that are kept of a `curve`'s, with the other columns that it used."""
        column, values, kind = measured.column, measured.values[rows], measured.kind
        sources = self._sources(measured, own)

        def each_row(role: str) -> Array | None:
            if (source := sources.get(role)) is None:
                return None
            if not isinstance(source, Column):
                if role == INITIAL:
                    return np.full(rows.size, quantity(source, "db"))
                return np.full(rows.size, typed_grams(source, column, values.min()))
            if source not in self._values:
                self._values[source] = (
                    moistures_db(source, own.basis, True)
                    if role == INITIAL
                    else grams(source, column)
                )
            return _along(source, self._values[source], curve, rows)

        dry_g, tare_g, initials_db = map(each_row, ("dry mass", "tare", INITIAL))
        initial_db = (
            None
            if initials_db is None
            else float(initials_db.mean() if np.ptp(initials_db) else initials_db[0])
        )
        if initial_db is not None and not initial_db > 0:
            raise BadInput("the initial moisture must be above zero")
        if kind == "mass":
            fields = _of_masses(measured, rows, dry_g, tare_g, initial_db)
        elif kind == "loss":
            fields = _of_losses(measured, rows, initial_db)
        elif kind == "ratio":
            check_gain(column, rows, values, None)
            fields = {"moisture_db": np.full(rows.size, np.nan), "given_ratio": values}
        else:
            check_gain(column, rows, values, initial_db)
            fields = {"moisture_db": values}
        used = {role: each for role, each in sources.items() if isinstance(each, Column)}
        return fields | {"initial_db": initial_db}, used

    def _sources(self, measured: Measured, own: Choices) -> dict[str, Column | Value]:
        """An option comes first, then the column's own cell in a labelled row, then a column."""
        table, margin = self._table, dict(measured.column.margin)
        if self._lone:  # `Dry mass (g), 13` may then stand anywhere above or below the table
            for role in ("dry mass", "tare", INITIAL):
                if len(cells := [c.margin[role] for c in table.columns if role in c.margin]) == 1:
                    margin[role] = cells[0]
        sources: dict[str, Column | Value] = {}
        options = {"dry mass": own.dry_mass, "tare": own.tare, INITIAL: own.initial_moisture}
        for role, given in ((role, values[0]) for role, values in options.items() if values):
            row = margin.get(role)
            is_row = row and folded(str(given)) in (folded(row.name), folded(row.header))
            sources[role] = (row if is_row else named_column(table, given)) or given
        if measured.kind == "mass" and "tare" in margin and "tare" not in sources:
            row = margin["tare"]
            raise row.refuse(
                0,
                f"is a tare: if the weighings include it, add --tare {row.name!r}, "
                'or else --tare "0 g"',
            )
        usual: dict[str, Sequence[str]] = (
            {"dry mass": DRY_MASS_HEADERS} if measured.kind == "mass" else {}
        )
        usual |= {INITIAL: USUAL_HEADERS[INITIAL]} if measured.kind in ("mass", "loss") else {}
        for role, headers in () if sources.keys() & usual.keys() else usual.items():
            if found := margin.get(role) or table.find(*headers):
                return sources | {role: found}
        return sources


def _along(column: Column, values: Array, curve: Index, rows: Index) -> Array:
    """For `rows` of a curve. A single value may stand on any one of the curve's rows."""
    stated = values if len(values) == 1 else np.unique(values[curve][np.isfinite(values[curve])])
    if stated.size == 1:
        return np.full(rows.size, stated[0])
    for row in rows[np.isnan(values[rows])][:1]:
        raise column.refuse(row, "is empty: give it once for each curve, or on every row")
    return values[rows]


def _of_losses(measured: Measured, rows: Index, initial_db: float | None) -> dict[str, Any]:
    column, lost = measured.column, measured.values[rows]
    if initial_db is None:
        raise BadInput('a loss of mass needs --initial-moisture, such as "80 % wb"')
    if not lost[-1] > lost.max() / 2:
        raise column.refuse(rows[-1], "is far below an earlier loss: give each since the start")
    moisture_db = moisture_of(1 - lost, 1 / (1 + initial_db))
    if moisture_db.min() < -0.01 * initial_db:
        raise column.refuse(
            rows[moisture_db.argmin()],
            "is more than all the water: check it and the initial moisture",
        )
    derivation = "moisture from the loss of mass and the initial moisture"
    return {"moisture_db": moisture_db, "provisional": True, "derivation": derivation}


def _of_masses(
    measured: Measured,
    rows: Index,
    dry_g: Array | None,
    tare_g: Array | None,
    initial_db: float | None,
) -> dict[str, Any]:
    if dry_g is None and initial_db is None:
        raise BadInput(
            f'the masses in {measured.column.label!r} need --dry-mass, such as "13 g", or '
            '--initial-moisture "90 % wb"'
        )
    if dry_g is not None and ((dry_g <= 0).any() or initial_db is not None):
        raise BadInput("give either a --dry-mass above zero or an --initial-moisture")
    tare_g = np.zeros(1) if tare_g is None else tare_g
    column, net_g, provisional = measured.column, measured.values[rows] - tare_g, dry_g is None
    if dry_g is None:
        dry_g = np.full(rows.size, net_g[0] / (1 + (initial_db or 0)))
    check_masses(column, rows, net_g, dry_g * (0.5 if provisional else 0.95))
    moisture_db = moisture_of(net_g, dry_g)
    check_gain(column, rows, net_g if provisional else moisture_db, None)
    tare = "each row's own tare" if np.ptp(tare_g) else f"tare {tare_g[0]:g} g"
    if np.ptp(dry_g):  # another sample was taken for each row, so the masses make no curve
        return {"moisture_db": moisture_db, "derivation": f"each row's own dry mass; {tare}"}
    origin = "from the initial moisture" if provisional else "as given"
    return {
        "moisture_db": moisture_db,
        "mass_g": net_g,
        "tare_g": 0.0 if np.ptp(tare_g) else float(tare_g[0]),
        "dry_mass_g": float(dry_g[0]),
        "provisional": provisional,
        "derivation": f"dry mass {dry_g[0]:.5g} g, {origin}; {tare}",
    }
