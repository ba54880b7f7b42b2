"""Drying curves from a table with a row for each time: of ratios, moistures or masses."""

import itertools
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from dryd.drying.conditions import LABEL, SHAPE, TEMPERATURE, steady
from dryd.drying.curve import LEAST_TIMES, Array, CurveSet, DryingCurve, Origin
from dryd.drying.table_curves import checks, grouping
from dryd.drying.table_curves.choices import Choices
from dryd.drying.table_curves.condition_columns import (
    ConditionColumn,
    check_readings,
    condition_columns,
    fill_down,
    labels,
    warmed,
)
from dryd.drying.table_curves.curve_conditions import CurveConditions
from dryd.drying.table_curves.grouping import Index
from dryd.drying.table_curves.measured import Measured, measured_columns
from dryd.drying.table_curves.moistures import Moistures
from dryd.drying.table_curves.other_factors import other_factors, pooled_over
from dryd.drying.table_curves.stated import in_name, restated
from dryd.errors import BadInput
from dryd.formats.table import Table, UnknownTimeUnit, read_table, times_down
from dryd.formats.table.cells import is_value

_CURVE_NAMES = ("curve", "run", "run id", "condition id", "sample", "replicate", "repetition")
_MATERIAL_NAMES = ("material", "material id", "product", "variety")


def read_curves(path: Path | str, **options: Any) -> CurveSet:
    """Each sample of a table as a curve, with its conditions.

    The keywords are the table options of the commands. A column with a usual header need not
    be named.
    """
    return table_curves(Path(path), Choices.of(**options), pooled=False, scale_matters=True)


def table_curves(path: Path, choices: Choices, *, pooled: bool, scale_matters: bool) -> CurveSet:
    reader = TableReader(path, choices, pooled=pooled, scale_matters=scale_matters)
    return reader.curves(choices.shared_out([True] * len(reader)))


def _with_times_down(table: Table, time: str | None) -> Table:
    with suppress(BadInput):
        column = table.time(time)
        if len(table) >= LEAST_TIMES and column.is_numeric and column.name != "T":
            return table
    return times_down(table) or table


class TableReader:
    """Finds a table's curves. Once they are counted, each can be given its own options."""

    def __init__(self, path: Path, choices: Choices, *, pooled: bool, scale_matters: bool) -> None:
        """`scale_matters` if the moistures themselves are wanted, and not only their ratios.

        `pooled` is for curves that are used one at a time. The rows of one `by` value are then one
        curve, replicates and all, and a condition that nobody asked for need not be readable.
        """
        self.source, self.choices, self.pooled = path.name, choices, pooled
        self.table = table = read_table(path, choices.sheet, choices.cell_range, choices.dates)
        self.notes = list(table.notes)
        with self._noting():
            self.table = _with_times_down(table, choices.time)
            self.notes = list(self.table.notes)
            self._find(scale_matters)

    def __len__(self) -> int:
        return len(self.groups) * len(self.measured)

    @contextmanager
    def _noting(self) -> Iterator[None]:
        """Which sheet was read, or which rows were left out, may be an error's cause."""
        try:
            yield
        except BadInput as error:
            raise BadInput("\nNote: ".join([str(error), *self.notes])) from None

    def _find(self, scale_matters: bool) -> None:
        table, choices = self.table, self.choices
        self.measured = measured_columns(table, choices, scale_matters)
        self.time, self.time_unit = table.time(choices.time), choices.time_unit
        self.warm = table.column(name) if (name := choices.product_temperature) else None
        self.labels = list(dict.fromkeys(map(table.column, choices.by)))
        taken = [self.time, *(each.column for each in self.measured), *filter(None, [self.warm])]
        found = condition_columns(table, choices, taken, not self.pooled, self.notes)
        groups = grouping.by_label(self.labels) if self.pooled and self.labels else None
        self.times_s = self._seconds(list(groups.values()) if groups else None)
        self.conditions = []
        for each in found:
            if each.column in self.labels:  # a merged cell may span several curves
                each = each._replace(
                    values=fill_down(each.values, np.arange(len(table), dtype=float))
                )
            if each.name == TEMPERATURE:
                each, cold = warmed(each, self.times_s)
                self.notes += [
                    f"the air starts cold, in row {checks.listed(table.rows[cold])}: "
                    "the next reading is taken for it"
                ] * bool(cold.size)
            self.conditions.append(each)
        self.product_c = self.warm.celsius() if self.warm else None
        self.complete = np.isfinite(
            self.times_s + (0 if self.product_c is None else self.product_c)
        )
        self.groups = groups or self._separate()
        taken += [each.column for each in self.conditions]
        self.spare = [c for c in table.columns if c not in taken and not c.is_empty]
        if self.pooled or not choices.inputs:
            others = other_factors(self.spare, self.groups.values())
            self.conditions += [each for each in others if each.name not in choices.stated]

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
        factors = [each for each in self.conditions if not each.incidental]
        self.labels = self.labels or list(filter(None, [self.table.find(*_CURVE_NAMES)]))
        if self.pooled and not self._holds_several(rows, factors):
            self.labels = []
            return {"": np.arange(len(self.table))}
        filled = [e._replace(values=fill_down(e.values, self.times_s)) for e in factors]
        if not self.pooled:
            self.conditions = filled + [each for each in self.conditions if each.incidental]
            for each in filled:
                check_readings(each, rows)
        names = np.full(len(self.table), "")
        if len(self.labels) > 1:
            names = np.array(grouping.joint_names(self.labels))
        elif self.labels:
            names = fill_down(labels(self.labels[0]), self.times_s)
        found = grouping.separate(rows, self.times_s, values, names, [e.values for e in filled])
        if not self.labels and self.measured[0].kind != "loss":
            checks.check_restarts(self.time, values, found)
        self.times_s = self._seconds(found)  # times of day count from each curve's first
        kept = [rows for rows in found if np.unique(self.times_s[rows]).size >= LEAST_TIMES]
        if not 0 < len(kept) <= grouping.MOST_CURVES:
            raise BadInput(
                f"{self.table.source} must hold from 1 to {grouping.MOST_CURVES:,} curves of at "
                f"least {LEAST_TIMES} times each: say with --by which column tells them apart"
            )
        # Any other factor says more than a number would.
        told = [
            *filled,
            *other_factors(
                [c for c in self.table.columns if c not in (e.column for e in filled)], kept
            ),
        ]
        named = grouping.curve_names(np.array([rows[0] for rows in kept]), names, told)
        return dict(zip(named, map(np.sort, kept), strict=True))

    def _holds_several(self, rows: Index, factors: Sequence[ConditionColumn]) -> bool:
        """Its time starts again, or its rows are by time and then by sample or condition."""
        if grouping.starts_again(self.times_s[rows]):
            return True
        shared = grouping.shared_times(self.times_s, rows)
        return len(shared) >= LEAST_TIMES and (
            any(len({label.cells[row] for row in shared[0]}) > 1 for label in self.labels)
            or any(grouping.is_mixed(each, self.times_s, rows) for each in factors)
        )

    def curves(self, shares: Sequence[Choices]) -> CurveSet:
        """`shares` has each curve's own options, in order."""
        with self._noting():
            return self._curves(shares)

    def _curves(self, shares: Sequence[Choices]) -> CurveSet:
        table, named = self.table, self.choices.material
        column = table.column(named) if named else table.find(*_MATERIAL_NAMES)
        materials = grouping.filled_names(column) if column and not column.is_empty else None
        self._moistures = Moistures(table, lone=len(self) == 1)
        self._stated = CurveConditions(table, self.conditions, [m.column for m in self.measured])
        self._used = {column, *self.labels, self.table.find("simulated"), self.table.find("data")}
        marks, curves = self._marks(), CurveSet()
        samples = itertools.product(self.groups, self.measured)
        for (group, measured), own in zip(samples, shares, strict=True):
            curve, rows = self._curve(group, measured, own)
            origin: Origin = next((k for k, at in marks.items() if at[rows].any()), "measured")
            material = materials[rows[0]] if materials else ""
            curves.append(replace(curve, source=self.source, origin=origin, material=material))
        curves.notes = [*self.notes, *self._unused()]
        return curves

    def _rows(self, name: str, index: Index, values: Array) -> Index:
        """Those of a curve's rows that have a reading, by time."""
        known = index[self.complete[index] & np.isfinite(values[index])]
        if np.unique(self.times_s[known]).size < LEAST_TIMES:
            raise BadInput(
                f"{self.table.source}: {name} has values at fewer than {LEAST_TIMES} times"
            )
        if self.pooled and self.choices.by:
            stated = self.choices.stated
            overruled = {name for name in stated if all(is_value(given) for given in stated[name])}
            factors = [e for e in self.conditions if not (e.incidental or e.name in overruled)]
            checks.check_pooled(factors, self.times_s, known, name)
        elif self.pooled:
            checks.check_one_curve(self.time, self.times_s, known)
        return checks.in_order(self.time, self.times_s, values, known)

    def _curve(self, group: str, measured: Measured, own: Choices) -> tuple[DryingCurve, Index]:
        sample, index = measured.sample, self.groups[group]
        name = f"{group} {sample}".strip() if len(self.measured) > 1 else group or sample
        rows = self._rows(name, index, measured.values)
        fields, beside = self._moistures.fields(measured, index, rows, own)
        if fields.get("provisional") and "mass_g" in fields and self.times_s[rows[0]] > 0:
            raise BadInput(
                f"{name} has no weighing at time zero for the initial moisture to belong to: "
                "add one, or give its --dry-mass"
            )
        chosen, named = self._stated.chosen(own, rows)
        # A label such as `blanched at 90 °C` must not become a model's air temperature.
        label = (
            group if self.labels and (self.pooled or LABEL not in in_name(group, "size")) else ""
        )
        written, found = self._stated.written(measured.column, label, rows, chosen.get(SHAPE))
        used = {"time": self.time, measured.kind: measured.column, **beside}
        used |= {key: each for key, each in found.items() if key not in (*chosen, *used)} | named
        self._used |= {*used.values(), *found.values()}
        # Masses of different samples may well rise from one row to the next.
        watched = fields["given_ratio" if measured.kind == "ratio" else "moisture_db"]
        curve = DryingCurve(
            name,
            self.times_s[rows],
            **fields,
            conditions=written,
            sample=sample,
            group=group,
            columns={
                role.replace("_", " "): "the header"
                if role in found and each is measured.column
                else each.label
                for role, each in used.items()
            }
            | ({"curve": " and ".join(c.label for c in self.labels)} if self.labels else {}),
            product_c=None if self.product_c is None else self.product_c[rows],
            notes=checks.skipped(self.table.rows[np.setdiff1d(index, rows)])
            + checks.rises(self.table.rows[rows], watched)
            + pooled_over(
                [*self.spare, *(e.column for e in self.conditions if e.incidental)],
                self.times_s,
                rows,
            ),
        )
        curve = restated(curve, chosen)
        air_c = air.along(rows.size) if (air := curve.conditions.get(TEMPERATURE)) else None
        isothermal = air_c is not None and steady(air_c[np.isfinite(air_c)])
        return replace(curve, isothermal=isothermal), rows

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
        if spare := [column.header for column in self.spare if column not in self._used]:
            advice = "" if self.pooled else ". To choose the inputs, use --input"
            notes.append(f"not used: {', '.join(spare[:20])}{advice}")
        if self.choices.basis and self.measured[0].kind != "moisture":
            notes.append("--basis is for columns of moistures, and the drying is not read from one")
        return notes
