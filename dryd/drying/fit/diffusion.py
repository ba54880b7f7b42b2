"""Effective diffusivity, from Crank's solutions of Fick's law (The Mathematics of Diffusion)."""

import math
from dataclasses import dataclass

import numpy as np

from dryd.drying.curve import Array, DryingCurve
from dryd.drying.geometry import SLAB, Geometry
from dryd.errors import BadInput

LOWEST_RATIO = 0.02  # below it, ln MR is mostly the balance's noise and the error in Me
SLOPE_METHOD = f"the slope of ln MR against t, over MR ≥ {LOWEST_RATIO}"
_FASTEST_M2_S = 2.5e-5  # water vapour's own diffusivity in air
_AGREE = 1.2  # the most that one estimate may be of the other
_TERMS = 20
_SHORT_TIME = 0.003  # below this Fourier number, so many terms are too few
_FIRST_TERM = {
    SLAB: (math.pi**2 / 4, "4 L²/π²"),
    "cylinder": (5.783185963, "r²/5.783"),
    "sphere": (math.pi**2, "r²/π²"),
    "cube": (3 * math.pi**2 / 4, "4 L²/(3 π²)"),
}
"""By shape: how fast ln MR falls with the Fourier number in the end, and D over that slope."""


@dataclass(frozen=True)
class Diffusivity:
    m2_s: float
    interval_m2_s: tuple[float, float]
    r2: float
    series_m2_s: float  # from a least-squares fit of Crank's whole series to MR
    method: str
    agree: bool  # whether the two lie within a fifth of each other


def line(x: Array, y: Array) -> tuple[float, float, float, float]:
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
        slope, half, _, r2 = line(curve.time_min[kept] * 60, np.log(curve.ratio[kept]))
        if slope < -1e-12:
            return -slope, half, r2
    raise BadInput(f"{curve.name}: a diffusivity needs 3 falling points with MR ≥ {LOWEST_RATIO}")


def _series(fourier: Array, roots: Array, dimensions: int) -> Array:
    """MR = Σ 2d/β² exp(-β² Fo). The short-time form takes over where the series is slow."""
    squares, surface = roots[:, None] ** 2, 2 * dimensions
    series = np.sum(surface / squares * np.exp(-squares * fourier), axis=0)
    early = 1 - surface * np.sqrt(fourier / np.pi) + math.comb(dimensions, 2) * fourier
    return np.asarray(np.where(fourier < _SHORT_TIME, early, series))


def slab_ratio(fourier: Array) -> Array:
    """At the Fourier number D t / L²."""
    return _series(fourier, np.array([(n + 0.5) * math.pi for n in range(_TERMS)]), 1)


def _ratio(shape: str, fourier: Array) -> Array:
    from scipy.special import jn_zeros

    if shape == "cylinder":
        return _series(fourier, jn_zeros(0, _TERMS), 2)
    if shape == "sphere":
        return _series(fourier, np.arange(1, _TERMS + 1, dtype=np.float64) * np.pi, 3)
    return slab_ratio(fourier) ** (3 if shape == "cube" else 1)


def slope_diffusivity(curve: DryingCurve, geometry: Geometry) -> tuple[float, float, float]:
    """D from the series' first term, half of its 95 % interval, and R²."""
    rate, half, r2 = _decay_per_s(curve)
    scale = (geometry.path_mm / 1000) ** 2 / _FIRST_TERM[geometry.shape][0]
    if rate * scale > _FASTEST_M2_S:
        raise BadInput(
            f"{curve.name}: a diffusivity of {rate * scale:.2g} m²/s cannot be, as vapour in open "
            "air is slower: check the units of the size and the time"
        )
    return rate * scale, half * scale, r2


def diffusivity(curve: DryingCurve, geometry: Geometry) -> Diffusivity:
    from scipy.optimize import minimize_scalar

    m2_s, half, r2 = slope_diffusivity(curve, geometry)
    fourier = m2_s * curve.time_min * 60 / (geometry.path_mm / 1000) ** 2
    best = minimize_scalar(
        lambda x: np.sum((_ratio(geometry.shape, fourier * math.exp(x)) - curve.ratio) ** 2),
        bounds=(-10, 4),
        method="bounded",
    )
    return Diffusivity(
        m2_s,
        (m2_s - half, m2_s + half),
        r2,
        m2_s * math.exp(best.x),
        f"Fick's law for {geometry}: D = {_FIRST_TERM[geometry.shape][1]} × {SLOPE_METHOD}",
        bool(abs(best.x) <= math.log(_AGREE)),
    )
