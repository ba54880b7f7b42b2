"""Drying curves from a table with a row for each time: of ratios, moistures or masses."""

import itertools
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from dryd.drying.conditions import TEMPERATURE, UNITS, Condition, steady
from dryd.drying.curve import LEAST_TIMES, Array, CurveSet, DryingCurve, Origin
from dryd.drying.table_curves import checks, grouping
from dryd.drying.table_curves.choices import Choices
from dryd.drying.table_curves.condition_columns import (
    check_readings,
    condition_columns,
    fill_down,
    labels,
)
from dryd.drying.table_curves.grouping import Index
from dryd.drying.table_curves.measured import (
    Measured,
    dry_mass_column,
    dry_masses_of,
    grams_each,
    measured_columns,
    moisture_fields,
)
from dryd.drying.table_curves.quantities import grams
from dryd.errors import BadInput
from dryd.formats.table import TIME_NAMES, Table, UnknownTimeUnit, read_table

_CURVE_NAMES = ("curve", "run", "run id", "condition id", "sample", "replicate", "repetition")
_MATERIAL_NAMES = ("material", "material id", "product", "variety")
_NAMED_C = re.compile(r"(?<![\d.,-])(\d{1,3}(?:\.\d+)?) ?[°º] ?C\b")


def read_curves(path: Path | str, **options: Any) -> CurveSet:
    """Each sample of a table as a curve, with its conditions.

    The keywords are the table options of `dryd fit` and `dryd train`. A column with a usual header
    need not be named.
    """
    return table_curves(Path(path), Choices.of(**options), pooled=False, scale_matters=True)


def table_curves(path: Path, choices: Choices, *, pooled: bool, scale_matters: bool) -> CurveSet:
    """`scale_matters` if the moistures themselves are wanted, and not only their ratios.

    `pooled` is for curves that are used one at a time. The rows of one `by` value are then one
    curve, replicates and all, and a condition that nobody asked for need not be readable.
    """
    table = read_table(path, choices.sheet, choices.cell_range)
    try:
        return _Reader(table, choices, pooled, scale_matters).curves(path.name)
    except BadInput as error:
        # Which sheet was read, or which rows were left out, may be the cause.
        raise BadInput("\nNote: ".join([str(error), *table.notes])) from None


class _Reader:
    def __init__(self, table: Table, choices: Choices, pooled: bool, scale_matters: bool) -> None:
        self.table, self.choices, self.pooled = table, choices, pooled
        self.measured = measured_columns(table, choices, scale_matters)
        self.time, self.time_unit = (
            table.choose(choices.time, TIME_NAMES, "--time"),
            choices.time_unit,
        )
        self.dry = dry_mass_column(table, choices) if self.measured[0].kind == "mass" else None
        self.warm = table.column(name) if (name := choices.product_temperature) else None
        self.label = table.column(choices.by) if choices.by else None
        self.taken = [self.time, *(each.column for each in self.measured)]
        self.taken += filter(None, [self.dry, self.warm])
        self.conditions = condition_columns(table, choices, self.taken, needed=not pooled)

        groups = grouping.by_label(self.label) if pooled and self.label else None
        self.times_s = self._seconds(list(groups.values()) if groups else None)
        self.product_c = self.warm.celsius() if self.warm else None
        self.dry_g = grams(self.dry) if self.dry else np.empty(0)
        self.complete = np.isfinite(
            self.times_s + (0 if self.product_c is None else self.product_c)
        )
        self.groups = groups or self._separate()

    def _seconds(self, series: Sequence[Index] | None) -> Array:
        try:
            return self.time.seconds(self.time_unit, series=series)
        except UnknownTimeUnit:
            if not self.choices.ask_time_unit:
                raise
            self.time_unit = self.choices.ask_time_unit(self.time.header)
            return self.time.seconds(self.time_unit, series=series)

    def _separate(self) -> dict[str, Index]:
        values = np.fmax.reduce([each.values for each in self.measured])
        rows = np.flatnonzero(self.complete & np.isfinite(values))
        if self.pooled and not grouping.starts_again(self.times_s[rows]):
            return {"": np.arange(len(self.table))}
        filled = [e._replace(values=fill_down(e.values, self.times_s)) for e in self.conditions]
        if not self.pooled:
            self.conditions = filled
            for each in filled:
                check_readings(each, rows)
        self.label = self.label or self.table.find(*_CURVE_NAMES)
        names = labels(self.label) if self.label else np.full(len(self.table), "")
        names = fill_down(names, self.times_s)
        found = grouping.separate(rows, self.times_s, values, names, [e.values for e in filled])
        self.times_s = self._seconds(found)  # times of day count from each curve's first
        kept = [rows for rows in found if np.unique(self.times_s[rows]).size >= LEAST_TIMES]
        if not 0 < len(kept) <= grouping.MOST_CURVES:
            raise BadInput(
                f"{self.table.source} must hold from 1 to {grouping.MOST_CURVES:,} curves of at "
                f"least {LEAST_TIMES} times each: say with --by which column tells them apart"
            )
        named = grouping.curve_names(np.array([rows[0] for rows in kept]), names, filled)
        return dict(zip(named, map(np.sort, kept), strict=True))

    def curves(self, source: str) -> CurveSet:
        table, choices = self.table, self.choices
        samples = list(itertools.product(self.groups, self.measured))
        typed = () if self.dry else choices.dry_mass
        dry_masses_g = grams_each(typed, len(samples), "--dry-mass")
        tares_g = grams_each(choices.tare, len(samples), "--tare")
        column = (
            table.column(choices.material) if choices.material else table.find(*_MATERIAL_NAMES)
        )
        materials = grouping.filled_names(column) if column and not column.is_empty else None
        marks, curves = self._marks(), CurveSet(notes=[*table.notes, *self._unused()])
        for (group, measured), dry_g, tare_g in zip(samples, dry_masses_g, tares_g, strict=True):
            curve, rows = self._curve(group, measured, dry_g, tare_g or 0.0)
            origin: Origin = next((k for k, at in marks.items() if at[rows].any()), "measured")
            material = materials[rows[0]] if materials else ""
            curves.append(replace(curve, source=source, origin=origin, material=material))
        return curves

    def _curve(
        self, group: str, measured: Measured, dry_g: float | None, tare_g: float
    ) -> tuple[DryingCurve, Index]:
        sample, values, index = measured.sample, measured.values, self.groups[group]
        name = f"{group} {sample}".strip() if len(self.measured) > 1 else group or sample
        known = self.complete[index] & np.isfinite(values[index])
        if np.unique(self.times_s[index[known]]).size < LEAST_TIMES:
            raise BadInput(
                f"{self.table.source}: {name} has values at fewer than {LEAST_TIMES} times"
            )
        if self.pooled and not self.choices.by:
            checks.check_one_curve(self.time, self.times_s, index[known])
        rows = checks.in_order(self.time, self.times_s, values, index[known])
        own_g = None if dry_g is None else np.full(rows.size, dry_g)
        if self.dry:
            own_g = dry_masses_of(self.dry, self.dry_g, index, rows)
        fields = moisture_fields(measured, rows, own_g, tare_g, self.choices.initial_db)
        if fields.get("provisional") and self.times_s[rows[0]] > 0:
            raise BadInput(
                f"{name} has no weighing at time zero for the initial moisture to belong to: "
                "add one, or give its --dry-mass"
            )
        conditions = self._conditions(name, rows)
        air_c = conditions[TEMPERATURE].along(rows.size) if TEMPERATURE in conditions else None
        # Masses of different samples may well rise from one row to the next.
        watched = values[rows] if "mass_g" in fields or not self.dry else fields["moisture_db"]
        notes = checks.skipped(self.table.rows[index[~known]])
        curve = DryingCurve(
            name,
            self.times_s[rows],
            **fields,
            conditions=conditions,
            isothermal=air_c is not None and steady(air_c[np.isfinite(air_c)]),
            initial_db=self.choices.initial_db,
            sample=sample,
            group=group,
            product_c=None if self.product_c is None else self.product_c[rows],
            notes=notes + checks.rises(self.table.rows[rows], watched),
        )
        return curve, rows

    def _conditions(self, name: str, rows: Index) -> dict[str, Condition]:
        found = {each.name: at for each in self.conditions if (at := each.over(rows))}
        # A label such as `blanched at 90 °C` must not become a model's air temperature.
        by_name = TEMPERATURE not in found and (self.pooled or len(self.measured) > 1)
        if by_name and len(named := _NAMED_C.findall(name)) == 1:
            return {TEMPERATURE: Condition(float(named[0]), UNITS[TEMPERATURE])} | found
        return found

    def _marks(self) -> dict[Origin, Any]:
        """The rows that were not measured, as dryd's own exports mark them."""

        def says(header: str, *words: str) -> Any:
            column = self.table.find(header)
            texts = column.texts() if column else [""] * len(self.table)
            return np.isin(np.char.lower(texts), words)

        if self.choices.generated:
            return {"generated": np.ones(len(self.table), bool)}
        simulated = says("simulated", "true", "1", "yes") | says("data", "simulated")
        return {"simulated": simulated, "generated": says("data", "generated")}

    def _unused(self) -> list[str]:
        notes = []
        if (dropped := np.delete(self.table.rows, np.concatenate([*self.groups.values()]))).size:
            listed = checks.listed(dropped)
            notes.append(f"left out, for an empty cell or too short a curve: row {listed}")
        spent = [*self.taken, self.label, *(each.column for each in self.conditions)]
        spare = [c.header for c in self.table.columns if c not in spent and not c.is_empty]
        if spare and not self.pooled:
            notes.append(f"not used: {', '.join(spare[:20])}. To choose the inputs, use --input")
        return notes
