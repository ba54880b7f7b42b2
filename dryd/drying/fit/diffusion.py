"""Effective diffusivity of a slab, and its activation energy."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from dryd.drying.conditions import ISOTHERMAL_C
from dryd.drying.curve import Array, DryingCurve
from dryd.errors import BadInput

GAS_CONSTANT = 8.314462618  # J/(mol K)
LOWEST_RATIO = 0.02  # below it, ln MR is mostly the balance's noise and the error in Me
SLOPE_METHOD = f"the slope of ln MR against t, over MR ≥ {LOWEST_RATIO}"


@dataclass(frozen=True)
class Diffusivity:
    m2_s: float
    interval_m2_s: tuple[float, float]
    r2: float
    series_m2_s: float  # from a least-squares fit of Crank's whole series to MR
    method: str


@dataclass(frozen=True)
class ActivationEnergy:
    material: str
    kj_mol: float
    interval_kj_mol: tuple[float, float]  # NaN from only two points
    r2: float
    d0_m2_s: float  # NaN without a thickness
    temperatures_c: tuple[float, ...]
    simulated: bool
    method: str


def _line(x: Array, y: Array) -> tuple[float, float, float, float]:
    """Slope, half of its 95 % interval, intercept and R²."""
    from scipy.special import stdtrit

    slope, intercept = np.polyfit(x, y, 1)
    sse, freedom = np.sum((y - slope * x - intercept) ** 2), len(x) - 2
    half = stdtrit(freedom, 0.975) * math.sqrt(sse / max(freedom, 1) / (len(x) * x.var()))
    r2 = 1 - sse / (len(y) * y.var()) if y.var() else math.nan
    return float(slope), float(half), float(intercept), float(r2)


def _decay_per_s(curve: DryingCurve) -> tuple[float, float, float]:
    kept = curve.ratio >= LOWEST_RATIO
    if np.unique(curve.time_min[kept]).size >= 3:
        slope, half, _, r2 = _line(curve.time_min[kept] * 60, np.log(curve.ratio[kept]))
        if slope < -1e-12:
            return -slope, half, r2
    raise BadInput(f"{curve.name}: a diffusivity needs 3 falling points with MR ≥ {LOWEST_RATIO}")


def slab_ratio(fourier: Array) -> Array:
    """Crank's solution at D t / L². The short-time form takes over where the series is slow."""
    odd = np.arange(1, 16, 2)[:, None] ** 2 * np.pi**2
    series = np.sum(8 / odd * np.exp(-odd * fourier / 4), axis=0)
    return np.asarray(np.where(fourier < 0.05, 1 - 2 * np.sqrt(fourier / np.pi), series))


def diffusivity(curve: DryingCurve, thickness_mm: float, faces: int = 2) -> Diffusivity:
    """From the full thickness, and whether one face dries or both."""
    from scipy.optimize import minimize_scalar

    path_m = thickness_mm / faces / 1000
    rate, half, r2 = _decay_per_s(curve)
    scale = 4 * path_m**2 / math.pi**2
    fourier = rate * scale * curve.time_min * 60 / path_m**2
    best = minimize_scalar(
        lambda x: np.sum((slab_ratio(fourier * math.exp(x)) - curve.ratio) ** 2),
        bounds=(-10, 4),
        method="bounded",
    )
    return Diffusivity(
        rate * scale,
        ((rate - half) * scale, (rate + half) * scale),
        r2,
        rate * scale * math.exp(best.x),
        f"Fick's law for a slab that does not shrink, {thickness_mm:g} mm thick and drying from "
        f"{'both faces' if faces == 2 else 'one face'} (L = {path_m * 1000:g} mm): "
        f"D = 4 L²/π² × {SLOPE_METHOD}",
    )


def activation_energy(curves: Sequence[DryingCurve], faces: int = 2) -> ActivationEnergy:
    """Arrhenius's law over isothermal curves of one material. A run's samples are one point."""
    _check_comparable(curves)
    points: dict[str | int, list[tuple[float, float]]] = {}
    for number, curve in enumerate(curves):
        path_m = (curve.thickness_mm or 1.0) / faces / 1000
        log_d = math.log(_decay_per_s(curve)[0] * 4 * path_m**2 / math.pi**2)
        points.setdefault(curve.run_id or number, []).append((curve.temperature_c or 0, log_d))
    temperatures_c, logs = np.transpose([np.mean(each, axis=0) for each in points.values()])
    if np.ptp(temperatures_c) <= ISOTHERMAL_C:
        raise BadInput(
            f"an activation energy needs curves at temperatures over {ISOTHERMAL_C:g} °C apart"
        )
    slope, half, intercept, r2 = _line(-1000 / (GAS_CONSTANT * (temperatures_c + 273.15)), logs)
    sized = curves[0].thickness_mm is not None
    return ActivationEnergy(
        curves[0].material,
        slope,
        (slope - half, slope + half),
        r2,
        math.exp(min(intercept, 700)) if sized else math.nan,
        tuple(temperatures_c.tolist()),
        curves[0].simulated,
        f"ln D against 1/T for {len(logs)} curves or runs at their mean air temperature, with D "
        f"from {SLOPE_METHOD}" + ("" if sized else ", taking all to be equally thick"),
    )


def _check_comparable(curves: Sequence[DryingCurve]) -> None:
    for curve in curves:
        if curve.temperature_c is None:
            raise BadInput(f"{curve.name}: an activation energy needs its air temperature")
        if not curve.isothermal:
            raise BadInput(
                f"{curve.name} was not isothermal: its heating paused, or its air moved by over "
                f"{ISOTHERMAL_C:g} °C. An activation energy needs steady runs: leave this one out"
            )
    if len({curve.simulated for curve in curves}) > 1:
        raise BadInput("simulated and real runs cannot give one activation energy: name one sort")
    if len({curve.thickness_mm is None for curve in curves}) > 1:
        raise BadInput("only some of these curves state a thickness: add --thickness")
