"""A stored run's drying curves, made ready to fit."""

from collections.abc import Iterable, Mapping

import numpy as np

from dryd.drying.fit.series import ISOTHERMAL_C, Array, Series, moisture_ratio, steady
from dryd.errors import BadInput
from dryd.storage.archive import StoredRun
from dryd.storage.moisture import curves_of
from dryd.weighing.moisture_curves import Curve, interval_means

_LAST_WEIGHING_S = 300.0  # one taken this soon after the heat goes off still belongs to the curve


def series_of_run(run: StoredRun, equilibrium_db: float = 0.0) -> list[Series]:
    """Each sample that can be fitted, up to the end of heating."""
    ticks = run.ticks("time_s", "setpoint_c", "temperature_c", "mass_g")
    return series_of_curves(run, ticks, curves_of(run, ticks), equilibrium_db)


def series_of_curves(
    run: StoredRun, ticks: Mapping[str, Array], curves: Iterable[Curve], equilibrium_db: float = 0.0
) -> list[Series]:
    """The same, for a caller that has already read the run's ticks and derived its curves."""
    run_id = run.heading.run_id
    drying_s = ticks["time_s"] - (run.totals.loaded_s or 0.0)
    heated_s = drying_s[np.isfinite(ticks["setpoint_c"])]
    until_s = heated_s[-1] if heated_s.size else np.inf
    found, unfit = [], []
    for curve in curves:
        late_s = _LAST_WEIGHING_S if curve.by_hand else 0.0
        kept = (curve.drying_s <= until_s + late_s) & np.isfinite(curve.moisture_db)
        if np.unique(curve.drying_s[kept]).size < 3:
            unfit.append(curve.sample)
            continue
        name, times_s = f"{run_id} {curve.sample}", curve.drying_s[kept]
        time_min, ratio, convention = moisture_ratio(
            name, times_s / 60, curve.moisture_db[kept], None, equilibrium_db
        )
        origin = "from the stated initial moisture" if curve.provisional else "as entered"
        notes = [
            f"left out {each.mass_g:g} g at {each.drying_s / 60:.0f} min, against its neighbours"
            for each in curve.doubted
        ]
        if not kept.all():
            notes.append(f"left out {np.sum(~kept)} points after the heating ended")
        if not curve.by_hand:
            notes.append(
                "a load cell's errors are not independent, so the intervals are too narrow"
            )
        temperature_c, isothermal = _air(ticks, drying_s, min(times_s[-1], until_s))
        found.append(
            Series(
                name,
                time_min,
                ratio,
                f"{convention}; dry mass {curve.dry_mass_g:.5g} g, {origin}",
                temperature_c,
                isothermal,
                run.product.thickness_mm,
                (run.heading.product or "").casefold(),
                run_id,
                run.heading.simulated,
                curve.provisional,
                tuple(notes),
            )
        )
    if not found:
        fix = f": enter a dry mass with `dryd weigh --dry --run {run_id}`" if unfit else ""
        raise BadInput(f"run {run_id} has no sample whose moisture is known at 3 times{fix}")
    return found


def _air(ticks: Mapping[str, Array], drying_s: Array, end_s: float) -> tuple[float | None, bool]:
    """The mean measured temperature, and whether both it and the setpoint were steady."""
    if end_s <= 0 or not np.isfinite(ticks["temperature_c"]).any():
        return None, False
    means_c = interval_means(np.linspace(0, end_s, 7), drying_s, ticks["temperature_c"])[1:]
    setpoints_c = ticks["setpoint_c"][(drying_s >= 0) & (drying_s <= end_s)]
    held_c = setpoints_c[np.isfinite(setpoints_c)]
    held = not held_c.size or (
        held_c.size > 0.95 * setpoints_c.size
        and np.ptp(np.percentile(held_c, (2, 98))) <= ISOTHERMAL_C
    )
    return float(means_c.mean()), bool(held) and steady(means_c)
