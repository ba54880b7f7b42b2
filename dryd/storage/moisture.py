"""Drying curves of stored runs."""

import math
from collections.abc import Mapping
from pathlib import Path

from dryd.api import PastCurve, Product
from dryd.storage.archive import StoredRun, runs_in
from dryd.storage.runs import SOUND_OUTCOMES
from dryd.weighing.ledger import batch_from
from dryd.weighing.moisture_curves import Array, Curve, moisture_curves, past_curves

MAX_PAST_RUNS = 12


def curves_of(run: StoredRun, ticks: Mapping[str, Array] | None = None) -> list[Curve]:
    """Derived afresh from the masses. `ticks`, if already read, holds `time_s` and `mass_g`."""
    ticks = ticks or run.ticks("time_s", "mass_g")
    loaded_s = run.totals.loaded_s
    drying_s = ticks["time_s"] - (math.inf if loaded_s is None else loaded_s)
    batch, as_given = batch_from(run.entries(), loaded_s), run.heading.kind == "imported"
    return moisture_curves(run.product, batch, drying_s, ticks["mass_g"], as_given)


def earlier_curves(folder: Path, product: Product) -> list[PastCurve]:
    """This dryer's latest real, unfaulted runs of the product, for an estimator to learn from."""
    name = (product.name or "").casefold()
    runs = [
        run
        for run in runs_in(folder)
        if name
        and (run.heading.product or "").casefold() == name
        and not run.heading.simulated
        and run.totals.outcome in SOUND_OUTCOMES
    ]
    past: list[PastCurve] = []
    for run in runs[-MAX_PAST_RUNS:]:
        if (loaded_s := run.totals.loaded_s) is not None:
            ticks = run.ticks("time_s", "temperature_c", "mass_g")
            drying_s, curves = ticks["time_s"] - loaded_s, curves_of(run, ticks)
            past += past_curves(curves, drying_s, ticks["temperature_c"], run.product.thickness_mm)
    return past
