"""Stored runs as curves to train on. Simulated and real ones are never mixed."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from dryd.api import BadInput
from dryd.drying.trained.inputs import INITIAL, TEMPERATURE, UNITS, Input
from dryd.drying.trained.network import Array
from dryd.drying.trained.training_curves import LEAST_POINTS, Curves
from dryd.storage.archive import StoredRun, all_runs, find_runs
from dryd.storage.moisture import curves_of
from dryd.storage.run_curves import series_of_curves
from dryd.storage.runs import SOUND_OUTCOMES

_MOST_POINTS = 60


class _Sample(NamedTuple):
    run_id: str
    name: str
    time_s: Array
    moisture_db: Array
    conditions: dict[str, float | None]
    provisional: bool


def _samples(run: StoredRun) -> list[_Sample]:
    """Raises BadInput with the reason, if the run has none to give."""
    run_id, samples = run.heading.run_id, []
    if run.totals.outcome not in SOUND_OUTCOMES:
        raise BadInput(f"its outcome is {run.totals.outcome}")
    ticks = run.ticks("time_s", "setpoint_c", "temperature_c", "mass_g")
    curves = {f"{run_id} {curve.sample}": curve for curve in curves_of(run, ticks)}
    for series in series_of_curves(run, ticks, curves.values()):
        if series.temperature_c is None or not series.isothermal:
            raise BadInput("these models are of steady drying, and its air was not known to be so")
        count, initial_db = len(series.ratio), float(curves[series.name].moisture_db[0])
        rows = np.linspace(0, count - 1, min(count, _MOST_POINTS)).round().astype(int)
        conditions = {
            TEMPERATURE: round(series.temperature_c, 1),
            "thickness": series.thickness_mm,
            INITIAL: round(initial_db, 4),
            "mass": run.product.mass_g,
            "air_speed": run.setup.get("air_speed_m_s"),
        }
        points = (60 * series.time_min[rows], initial_db * series.ratio[rows])
        if count >= LEAST_POINTS:
            samples.append(_Sample(run_id, series.name, *points, conditions, series.provisional))
    if not samples:
        raise BadInput(f"no sample has a known moisture at {LEAST_POINTS} times")
    return samples


def curves_of_runs(names: Sequence[str] = (), product: str | None = None) -> Curves:
    """The runs named, and every real run of this product."""
    runs = {run.heading.run_id: run for run in find_runs(names)}
    if product is not None:
        its = [r for r in all_runs() if (r.heading.product or "").casefold() == product.casefold()]
        if not (real := {run.heading.run_id: run for run in its if not run.heading.simulated}):
            hint = "name simulated ones with --run" if its else "`dryd runs` lists them"
            raise BadInput(f"no real run has dried {product!r}: {hint}")
        runs |= real
    if len(kinds := {run.heading.simulated for run in runs.values()}) > 1:
        raise BadInput("simulated and real runs cannot train one model: leave out one sort")
    if len(dried := {(r.heading.product or "").casefold() for r in runs.values()} - {""}) > 1:
        raise BadInput(f"these runs dried different products ({', '.join(sorted(dried))})")
    samples, notes = [], []
    for run_id, run in runs.items():
        try:
            samples += _samples(run)
        except BadInput as reason:
            notes.append(f"{run_id} is left out: {reason}")
    if not samples:
        raise BadInput(f"no run can be trained on. {'. '.join(notes[:5])}")
    if provisional := {each.run_id for each in samples if each.provisional}:
        notes.append(
            f"{len(provisional)} of the runs have no dry mass, and use their recipe's moisture"
        )
    counts, values = [len(each.time_s) for each in samples], {}
    for name in samples[0].conditions:
        known = [value for each in samples if (value := each.conditions[name]) is not None]
        if len(known) == len(samples):
            values[name] = np.repeat(np.array(known, float), counts)
        elif known:
            notes.append(f"{name} is no input, as some runs do not state it")
    return Curves(
        source=f"the log of {' '.join(dried) or 'these runs'}",
        origin="simulated" if True in kinds else "measured",
        inputs=tuple(Input(name=name, unit=UNITS[name]).over(v) for name, v in values.items()),
        values=values,
        time_s=np.concatenate([each.time_s for each in samples]),
        moisture=np.concatenate([each.moisture_db for each in samples]),
        curve=np.repeat(np.arange(len(samples)), counts),
        names=[each.name for each in samples],
        # Batches differ a little in moisture by chance, which a few runs would mistake for a cause.
        scale_only=(INITIAL,),
        runs=[each.run_id for each in samples],
        notes=notes,
    )
