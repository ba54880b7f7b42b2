"""A curve with its fits, as JSON and as worksheets."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from dryd.drying.conditions import THICKNESS
from dryd.drying.curve import DryingCurve
from dryd.drying.fit.diffusion import ActivationEnergy, Diffusivity, diffusivity
from dryd.drying.fit.models import MODELS
from dryd.drying.fit.regression import METHOD, Fit, fit_curve
from dryd.errors import BadInput
from dryd.formats.table import Sheet, sheet_of

_FACTS = (
    *("name", "convention", "temperature_c", "isothermal", "thickness_mm", "material"),
    *("run_id", "simulated", "provisional", "notes"),
)


@dataclass(frozen=True)
class Result:
    curve: DryingCurve
    fits: dict[str, Fit]
    diffusivity: Diffusivity | None

    @property
    def sound(self) -> list[Fit]:
        """The fits that have a rank, best first."""
        return [fit for fit in self.fits.values() if fit.status == "ok" and fit.aicc == fit.aicc]

    def rank(self, fit: Fit) -> int | None:
        return self.sound.index(fit) + 1 if fit in self.sound else None

    def facts(self) -> dict[str, Any]:
        facts = {name: getattr(self.curve, name) for name in _FACTS}
        best = self.sound[0].model if self.sound else None
        return facts | {"points": len(self.curve.ratio), "best": best}


def analyse(curve: DryingCurve, models: Iterable[str] | None = None, faces: int = 2) -> Result:
    fits, found, notes = fit_curve(curve.time_min, curve.ratio, models), None, curve.notes
    if not curve.by_hand:
        notes += ("a load cell's errors are not independent, so the intervals are too narrow",)
    if curve.thickness_mm:
        if column := curve.conditions[THICKNESS].column:
            notes += (f"the thickness, {curve.thickness_mm:g} mm, is from the column {column!r}",)
        try:
            found = diffusivity(curve, curve.thickness_mm, faces)
        except BadInput as reason:
            notes += (str(reason),)
    if curve.temperature_c is not None and not curve.isothermal:
        notes += ("the temperature was not steady, so the constants describe this history only",)
    return Result(replace(curve, notes=notes), fits, found)


def as_document(results: Sequence[Result], energies: Sequence[ActivationEnergy]) -> dict[str, Any]:
    curves = [
        result.facts()
        | {
            "diffusivity": asdict(result.diffusivity) if result.diffusivity else None,
            "fits": {
                name: asdict(fit) | {"rank": result.rank(fit), "equation": MODELS[name].equation}
                for name, fit in result.fits.items()
            },
        }
        for result in results
    ]
    return {"method": METHOD, "curves": curves, "activation_energies": list(map(asdict, energies))}


def _flat(values: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    """Intervals become two cells, and other tuples one."""
    cells = {}
    for key, value in values.items():
        if key.startswith("interval"):
            cells[f"{prefix}low_95"], cells[f"{prefix}high_95"] = value
        else:
            cells[prefix + key] = "; ".join(map(str, value)) if isinstance(value, tuple) else value
    return cells


def as_sheets(results: Sequence[Result], energies: Sequence[ActivationEnergy]) -> dict[str, Sheet]:
    fits, parameters, curves, points = [], [], [], []
    for result in results:
        curve = result.curve
        label: dict[str, Any] = {"curve": curve.name, "simulated": curve.simulated}
        found = _flat(asdict(result.diffusivity), "diffusivity_") if result.diffusivity else {}
        curves.append(_flat(result.facts()) | found)
        for name, fit in result.fits.items():
            about = label | {"model": name, "status": fit.status}
            figures = {k: getattr(fit, k) for k in ("r2", "rmse", "reduced_chi2", "aicc", "reason")}
            written = "; ".join(f"{key} = {value:.6g}" for key, value in fit.params.items())
            ranked = {"rank": result.rank(fit), "equation": MODELS[name].equation}
            fits.append(about | ranked | {"parameters_t_in_min": written} | figures)
            parameters += [
                about | _flat({"parameter": key, "value": value, "interval": fit.intervals[key]})
                for key, value in fit.params.items()
            ]
        columns = {"time_min": curve.time_min, "ratio": curve.ratio}
        columns |= {n: fit.predict(curve.time_min) for n, fit in result.fits.items() if fit.params}
        rows = zip(*(column.tolist() for column in columns.values()), strict=True)
        points += [label | dict(zip(columns, row, strict=True)) for row in rows]
    sheets = {
        "Fits": fits,
        "Parameters": parameters,
        "Curves": curves,
        "Points": points,
        "Activation energy": [_flat(asdict(energy)) for energy in energies],
        "Method": [{"method": METHOD}],
    }
    return {name: sheet_of(rows) for name, rows in sheets.items() if rows}
