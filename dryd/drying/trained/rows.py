"""Drying curves laid end to end as a model is trained on them: a row for each measurement."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from dryd.api import BadInput
from dryd.drying.conditions import (
    EQUILIBRIUM,
    FAN,
    INITIAL,
    ISOTHERM,
    TEMPERATURE,
    UNITS,
    Condition,
    Value,
)
from dryd.drying.curve import HIGHEST_DB, Array, CurveSet, DryingCurve, Origin, columns_read
from dryd.drying.series import alike, is_factor, varied
from dryd.drying.trained.inputs import Input, Values

Rows = NDArray[np.bool_]
LEAST_CURVES = 3
LEAST_POINTS = 4  # in a curve
MOST_ROWS = 200_000
_MOST_RUN_POINTS = 60  # so that a load cell does not outweigh the hand weighings


@dataclass(frozen=True)
class TrainingRows:
    source: str
    origin: Origin
    inputs: tuple[Input, ...]
    values: Values  # an array for each input
    time_s: Array
    moisture: Array  # on a dry basis, or as a ratio to the initial moisture
    curve: NDArray[np.intp]  # each row's index into `names`; a curve's rows are in order of time
    names: Sequence[str]
    ratio: bool = False
    product_c: Array | None = None
    scale_only: tuple[str, ...] = ()  # inputs that are checked against their range, but not learnt
    runs: Sequence[str] = ()  # each curve's, if some were dried together
    together: Sequence[int] = ()  # for each curve, the first of those that it is held out with
    columns: Mapping[str, list[str]] = field(default_factory=dict)  # of a table, by what they gave
    notes: Sequence[str] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.time_s)

    @property
    def run(self) -> NDArray[np.intp]:
        """For each row, the first curve of the run or the replicates that it belongs to."""
        return np.array(self.together)[self.curve] if self.together else self.curve

    def take(self, rows: Rows) -> Self:
        """These rows, with the inputs' ranges narrowed to them."""
        values = {name: column[rows] for name, column in self.values.items()}
        return replace(
            self,
            inputs=tuple(each.over(values[each.name]) for each in self.inputs),
            values=values,
            time_s=self.time_s[rows],
            moisture=self.moisture[rows],
            curve=self.curve[rows],
            product_c=None if self.product_c is None else self.product_c[rows],
        )

    def each(self) -> dict[int, NDArray[np.intp]]:
        """The row numbers of each curve that has any."""
        order = np.argsort(self.curve, kind="stable")
        present, starts = np.unique(self.curve[order], return_index=True)
        return dict(zip(present.tolist(), np.split(order, starts[1:]), strict=True))

    def conditions(self, rows: NDArray[np.intp]) -> dict[str, Value]:
        """One curve's, averaged where they vary along it."""
        return {
            name: str(column[rows[0]]) if column.dtype.kind == "U" else _mean(column[rows])
            for name, column in self.values.items()
        }

    @property
    def sha256(self) -> str:
        """Of the numbers, so it is the same however the table was saved."""
        digest = hashlib.sha256()
        for column in (self.time_s, self.moisture, *self.values.values()):
            text = column.dtype.kind == "U"
            digest.update("\0".join(column).encode() if text else column.astype("<f4").tobytes())
        return digest.hexdigest()


def _mean(values: Array) -> float:
    return float(values[0] + np.mean(values - values[0]))  # exact when they are all the same


def rows_of(given: Sequence[DryingCurve]) -> TrainingRows:
    """The conditions that every curve states are the inputs."""
    notes = list(given.notes) if isinstance(given, CurveSet) else []
    curves = _usable(given, notes)
    first, counts = curves[0], [len(curve.drying_s) for curve in curves]
    from_runs = any(curve.run_id for curve in curves)
    # Batches differ a little in moisture by chance, which a few would mistake for a cause.
    stated = not from_runs and all(INITIAL in curve.conditions for curve in curves)
    if all(starts := [_with_initial(curve) for curve in curves]):
        curves = [curve for curve in starts if curve]
    values, inputs = {}, []
    for name in _input_names(curves, notes):
        found = [curve.conditions[name] for curve in curves]
        values[name] = np.concatenate(list(map(Condition.along, found, counts)))
        if len({each.unit for each in found}) > 1:
            raise BadInput(f"these curves give their {name} in different units: make them agree")
        inputs.append(Input(name=name, unit=found[0].unit, column=found[0].column))
    moisture = np.concatenate([c.given_ratio if c.is_ratio else c.moisture_db for c in curves])
    source = " and ".join(dict.fromkeys(curve.source for curve in curves))
    if not moisture.max() > 0:
        raise BadInput(f"{source} has no moisture above zero")
    if len(moisture) > MOST_ROWS:
        raise BadInput(f"{source} has over {MOST_ROWS:,} rows: thin it out")
    warm = [curve.product_c for curve in curves if curve.product_c is not None]
    return TrainingRows(
        source=source,
        origin=next((c.origin for c in curves if c.origin != "measured"), "measured"),
        inputs=tuple(each.over(values[each.name]) for each in inputs),
        values=values,
        time_s=np.concatenate([curve.drying_s for curve in curves]),
        moisture=moisture,
        curve=np.repeat(np.arange(len(curves)), counts),
        names=[curve.name for curve in curves],
        ratio=first.is_ratio,
        product_c=np.concatenate(warm) if len(warm) == len(curves) else None,
        scale_only=(INITIAL,) if INITIAL in values and not stated else (),
        runs=[curve.run_id or curve.name for curve in curves] if from_runs else (),
        together=_together(curves, inputs, notes),
        columns=columns_read(curves),
        notes=notes,
    )


def _input_names(curves: Sequence[DryingCurve], notes: list[str]) -> list[str]:
    names, found_beside, differ = [], [], varied(curves)
    for name in dict.fromkeys(name for curve in curves for name in curve.conditions):
        found = [curve.conditions.get(name) for curve in curves]
        if name in (EQUILIBRIUM, ISOTHERM):
            notes.append(f"the {name} is not used, as a model learns the moisture itself")
        elif not all(found):
            notes.append(f"{name} is no input, as some curves do not state it")
        elif not any(each and each.incidental for each in found):
            # Its speed says all that the fan's setting does. One setting is kept, for a recipe.
            names += [name] * (name != FAN or name not in differ or is_factor(curves, name))
        elif name in differ:
            found_beside.append(name)
    for name in found_beside:
        if len(alike(curves, [*names, name])) == len(alike(curves, names)):
            continue  # the inputs say it already
        if is_factor(curves, name):
            names.append(name)
        elif not curves[0].conditions[name].logged:
            notes.append(f"the curves differ in {name}, which is no input: --input makes it one")
    return names


def _together(
    curves: Sequence[DryingCurve], inputs: Sequence[Input], notes: list[str]
) -> list[int]:
    """A curve whose replicate was trained on is no test of a model."""
    number = {curve: index for index, curve in enumerate(curves)}
    firsts: dict[str | int, int] = {}
    by_run = [firsts.setdefault(c.run_id or index, index) for c, index in number.items()]
    names = [name for name in varied(curves) if name in (each.name for each in inputs)]
    sets = alike(curves, names)
    first_of = {number[curve]: number[each[0]] for each in sets for curve in each}
    together = [first_of[first] for first in by_run]
    categories = [n for n in names if isinstance(curves[0].conditions[n].value, str)]
    # Each category needs sets to train on and one to test.
    counts = [len({together[number[c]] for c in each}) for each in alike(curves, categories[:1])]
    if len(set(together)) >= LEAST_CURVES and min(counts) > 1:
        return together
    if together != by_run:
        notes.append(
            "there are too few different conditions to hold one out, so the test curves have "
            "replicates among the trained ones, which flatters the model"
        )
    return by_run


def _usable(given: Sequence[DryingCurve], notes: list[str]) -> list[DryingCurve]:
    """Refuses curves that cannot train one model, and leaves out short ones with a note."""
    logged = [curve for curve in given if curve.run_id]
    if logged and len({curve.simulated for curve in given}) > 1:
        raise BadInput("simulated and real runs cannot train one model: leave out one sort")
    if len(dried := {curve.material for curve in logged} - {""}) > 1:
        raise BadInput(f"these runs dried different products ({', '.join(sorted(dried))})")
    if len({curve.is_ratio for curve in given}) > 1:
        raise BadInput("moistures and moisture ratios cannot train one model: leave out one sort")
    curves = []
    for whole in given:
        curve = whole.while_heated()
        if curve is None or np.unique(curve.drying_s).size < LEAST_POINTS:
            notes.append(f"{whole.name} is left out: it has moistures at too few times")
            continue
        _check(curve)
        notes += [f"{curve.name}: {note}" for note in curve.notes if not curve.run_id]
        curves.append(_from_log(curve) if curve.run_id else curve)
    if not curves:
        raise BadInput(
            f"training takes curves of at least {LEAST_POINTS} times each: say with --by which "
            "column tells them apart"
        )
    if provisional := {curve.run_id for curve in logged if curve.provisional}:
        notes.append(
            f"{len(provisional)} of the runs have no dry mass, and use their recipe's moisture"
        )
    return curves


def _check(curve: DryingCurve) -> None:
    if (air := curve.conditions.get(TEMPERATURE)) and not curve.isothermal:
        air_c = air.along(len(curve.drying_s))
        odd = np.abs(air_c - np.median(air_c)).argmax()
        where = f" ({air_c[odd]:g} °C at {curve.drying_s[odd] / 60:g} min)" * bool(np.ptp(air_c))
        renamed = ", or give the column another name with --input NAME=COLUMN" * bool(air.column)
        raise BadInput(
            f"{curve.source}: the temperature changes along the curve {curve.name!r}{where}, and "
            f"these models are of steady drying: leave that curve out{renamed}"
        )
    if curve.moisture_db.max() > HIGHEST_DB:
        raise BadInput(
            f"{curve.source}: {curve.name!r} holds {curve.moisture_db.max():.4g} g of water a gram "
            "of dry matter: check its masses, its dry mass and the tare"
        )
    initial, first_db = curve.conditions.get(INITIAL), curve.moisture_db[0]
    if initial and initial.column and first_db > 0:
        stated_db = initial.along(1)[0]
        if not 0.1 < first_db / stated_db < 1.5:
            raise BadInput(
                f"{curve.source}: {initial.column!r} is {stated_db:.4g} db for {curve.name!r}, far "
                f"from its curve's start at {first_db:.4g} db: is one of them in %?"
            )


def _from_log(curve: DryingCurve) -> DryingCurve:
    """Timed from its first point, as for a fit, and at a temperature that replicates share."""
    if curve.temperature_c is not None:
        curve = curve.under(
            TEMPERATURE, Condition(round(curve.temperature_c, 1), UNITS[TEMPERATURE])
        )
    curve = replace(curve, drying_s=curve.drying_s - curve.drying_s[0])
    return curve.thinned(_MOST_RUN_POINTS)


def _with_initial(curve: DryingCurve) -> DryingCurve | None:
    """With its initial moisture as a condition, if that is stated or was measured at time zero."""
    if INITIAL in curve.conditions:
        return curve
    initial_db = curve.initial_db or (curve.drying_s[0] == 0 and float(curve.moisture_db[0]))
    return curve.under(INITIAL, Condition(initial_db, UNITS[INITIAL])) if initial_db > 0 else None
