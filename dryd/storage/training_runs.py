"""Chooses the stored runs to train on. Simulated and real ones are never mixed."""

from collections.abc import Sequence
from dataclasses import replace

from dryd.api import BadInput
from dryd.drying.conditions import folded
from dryd.drying.curve import CurveSet, DryingCurve
from dryd.drying.trained.rows import LEAST_POINTS
from dryd.storage.archive import StoredRun, all_runs, find_runs
from dryd.storage.run_curves import curves_of, fittable
from dryd.storage.runs import SOUND_OUTCOMES


def _steady_curves(run: StoredRun) -> list[DryingCurve]:
    """Raises BadInput with the reason, if the run has none to give."""
    if run.totals.outcome not in SOUND_OUTCOMES:
        raise BadInput(f"its outcome is {run.totals.outcome}")
    curves = fittable(run, curves_of(run))
    if not all(curve.isothermal for curve in curves):
        raise BadInput("these models are of steady drying, and its air was not known to be so")
    if not all(curve.steady_fan for curve in curves):
        raise BadInput("these models are of steady drying, and its fan changed")
    if not (enough := [curve for curve in curves if len(curve.ratio) >= LEAST_POINTS]):
        raise BadInput(f"no sample has a known moisture at {LEAST_POINTS} times")
    return enough


def curves_of_runs(
    names: Sequence[str] = (), product: str | None = None, inputs: Sequence[str] = ()
) -> CurveSet:
    """Those of the runs named, and of every real run of this product.

    `inputs` are conditions to learn from, beside those that surely are factors.
    """
    runs = {run.heading.run_id: run for run in find_runs(names)}
    if product is not None:
        its = [r for r in all_runs() if (r.heading.product or "").casefold() == product.casefold()]
        if not (real := {run.heading.run_id: run for run in its if not run.heading.simulated}):
            hint = "name simulated ones with --run" if its else "`dryd runs` lists them"
            raise BadInput(f"no real run has dried {product!r}: {hint}")
        runs |= real
    curves = CurveSet()
    for run_id, run in runs.items():
        try:
            curves += _steady_curves(run)
        except BadInput as reason:
            curves.notes.append(f"{run_id} is left out: {reason}")
    if not curves:
        raise BadInput(f"no run can be trained on. {'. '.join(curves.notes[:5])}")
    stated = {folded(name): name for curve in curves for name in curve.conditions}
    for given in inputs:
        if (name := stated.get(folded(given))) is None:
            raise BadInput(f"these runs state no {given!r}: they have {', '.join(stated.values())}")
        curves[:] = [
            c.under(name, replace(own, incidental=False)) if (own := c.conditions.get(name)) else c
            for c in curves
        ]
    return curves
