"""Learns how slowly a product dries at each stage, from its weighings and from earlier runs.

Progress is u = ln(M0 / M). Slowness is the clock time that one unit of progress takes: constant
for Newton's model, a power of u for Page's, and falling as exp(-u) while the rate is constant.
Its logarithm, one value a stage, is a Gaussian process with two parts:

    the product's   broad, and shared by all its runs, with the activation energy
    the run's       narrow: another pace, and a slightly different shape

So earlier runs fix the shape that lies ahead, this run's weighings fix its pace, and what neither
has seen stays uncertain. A wet product may also be one of two regular kinds, whose shape so far
says much of the rest. Each of these beliefs counts for as much as it explains the weighings.
Each fit is a Gauss-Newton search with Laplace's approximation.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from dryd.api import PastCurve
from dryd.drying.conditions import TEMPERATURE, THICKNESS, UNITS, Condition
from dryd.drying.curve import Array, DryingCurve
from dryd.weighing.air import USUAL_ENERGY_KJ_MOL, warmth

STAGES = 48
EDGES = 7.0 * np.linspace(0.0, 1.0, STAGES + 1) ** 2
"""The progress at which each stage begins. The last goes on for ever."""
MIDDLES = (EDGES[1:] + EDGES[:-1]) / 2
_WIDTHS = np.append(np.diff(EDGES)[:-1], np.inf)
_USUAL_SLOWNESS_S = 2 * 3600.0
_EQUILIBRIUM_DB = 0.04
_THICKNESS_POWER = 1.5  # between drying limited by the surface (1) and by diffusion (2)
_USUAL_THICKNESS_MM = 5.0
_SOLIDS_DB = 0.6  # the water that has the volume of the dry matter
_SHRINKAGE_POWER = (0.3, 0.4)  # slowness goes with volume to this power: mean and deviation
# The regular kinds: the product keeps its size, or its water's path shrinks with it. Each has its
# chance, so small that it takes many precise weighings to show one, and its power as above.
_REGULAR = ((0.005, (0.1, 0.2)), (0.03, (0.95, 0.12)))
_LEAST_REGULAR_DB = 1.0  # in a drier product, such as grain, how water is bound sets the shape
_START_PROGRESS = 0.25  # over which the product warms up and its surface dries
_USUAL_NOISE = 0.005  # of the initial moisture
_LEAST_NOISE = 0.0005
_MOST_PAST = 24
_SAME_PRODUCT = 0.95  # the chance, before any weighing, that earlier runs are a guide


@dataclass(frozen=True)
class Belief:
    """A normal distribution over each stage's log slowness, then the activation energy."""

    mean: Array
    covariance: Array


@dataclass(frozen=True)
class _Fit:
    belief: Belief
    log_evidence: float
    # The measurements, linearised and in units of their noise: readings = slopes @ parameters.
    slopes: Array
    readings: Array


def stage_spans(start: float | Array, end: float | Array) -> Array:
    """How much of the progress from `start` to `end` falls in each stage."""
    edges = EDGES[:-1]
    spans: Array = np.clip(end - edges, 0.0, _WIDTHS) - np.clip(start - edges, 0.0, _WIDTHS)
    return spans


def _spread(pace: float, page: float, bend: float, ripple: float, energy: float) -> Array:
    """A covariance, from each term's standard deviation. Bends are long and ripples short."""
    apart = np.abs(MIDDLES[:, None] - MIDDLES)
    # Page's term shapes the start of a curve, and says little of its tail.
    early = np.log((MIDDLES + 0.02) / (MIDDLES + 2.0))
    smooth = math.sqrt(3) * apart
    covariance = np.zeros((STAGES + 1, STAGES + 1))
    covariance[:-1, :-1] = (
        pace**2
        + page**2 * np.outer(early, early)
        + bend**2 * (1 + smooth) * np.exp(-smooth)
        + ripple**2 * np.exp(-apart / 0.3)
    )
    covariance[-1, -1] = energy**2
    return covariance


def _shrinkage(initial_db: float) -> Array:
    """The logarithm of the product's volume at each stage, if it shrinks by the water lost."""
    volumes = (_SOLIDS_DB + initial_db * np.exp(-MIDDLES)) / (_SOLIDS_DB + initial_db)
    return np.append(np.log(volumes), 0.0)


def _binding(initial_db: float) -> Array:
    """The logarithm of how much each stage is slowed by nearing a usual equilibrium."""
    free = np.maximum(1 - _EQUILIBRIUM_DB / (initial_db * np.exp(-MIDDLES)), 0.2)
    return np.append(-np.log(free), 0.0)


def _product_spread(initial_db: float) -> Array:
    shrinkage = _SHRINKAGE_POWER[1] * _shrinkage(initial_db)
    usual = _spread(pace=1.5, page=0.3, bend=0.5, ripple=0.05, energy=8.0)
    return usual + np.outer(shrinkage, shrinkage)


@cache
def _run_spread() -> Array:
    return _spread(pace=0.25, page=0.05, bend=0.1, ripple=0.15, energy=3.0)


def _usual(initial_db: float, thickness_mm: float | None) -> Array:
    """Newton's model, quickening as the product shrinks and slowing as it nears equilibrium."""
    size = (thickness_mm or _USUAL_THICKNESS_MM) / _USUAL_THICKNESS_MM
    newton = np.full(STAGES, math.log(_USUAL_SLOWNESS_S * size**_THICKNESS_POWER))
    mean: Array = np.append(newton, USUAL_ENERGY_KJ_MOL) + _binding(initial_db)
    return mean + _SHRINKAGE_POWER[0] * _shrinkage(initial_db)


def _regular(usual: Array, initial_db: float, power: tuple[float, float]) -> Belief:
    """Any start, and then a slowness that goes with volume to about this power."""
    shrinkage, start = _shrinkage(initial_db), np.append(np.exp(-MIDDLES / _START_PROGRESS), 0.0)
    roots = np.sqrt(np.append(MIDDLES, 0.0))
    apart = 3.5 * np.abs(roots[:, None] - roots)
    covariance = (
        _spread(pace=1.5, page=0.15, bend=0.1, ripple=0.02, energy=8.5)
        + power[1] ** 2 * np.outer(shrinkage, shrinkage)
        + 0.8**2 * np.outer(_binding(initial_db), _binding(initial_db))
        + 0.6**2 * np.outer(start, start) * (1 + apart) * np.exp(-apart)
    )
    return Belief(usual + (power[0] - _SHRINKAGE_POWER[0]) * shrinkage, covariance)


def _warmths(curve: DryingCurve) -> Array:
    """Over each interval between its points."""
    return warmth(curve.conditions[TEMPERATURE].along(len(curve.drying_s))[1:])


def _predict(parameters: Array, curve: DryingCurve) -> tuple[Array, Array]:
    """The curve's ratios after time zero, and their slopes with respect to the parameters."""
    slowness_s, warmths = np.exp(parameters[:-1]), _warmths(curve)
    ticks_s = np.diff(curve.drying_s) * np.exp(parameters[-1] * warmths)
    clock_s = np.cumsum(ticks_s)
    starts_s = np.append(0.0, np.cumsum(slowness_s[:-1] * _WIDTHS[:-1]))
    stage = np.searchsorted(starts_s, clock_s, side="right") - 1
    progress = EDGES[stage] + (clock_s - starts_s[stage]) / slowness_s[stage]
    ratio = np.exp(-progress)
    delays_s = np.column_stack(
        [stage_spans(0.0, progress[:, None]) * slowness_s, -np.cumsum(ticks_s * warmths)]
    )
    return ratio, delays_s * (ratio / slowness_s[stage])[:, None]


def _start(prior: Belief, curve: DryingCurve) -> Array:
    """The prior's mean, at the pace that passes through the last measurement."""
    progress = -math.log(np.clip(curve.ratio[-1], 1e-3, 0.999))
    ticks_s = np.diff(curve.drying_s) * np.exp(prior.mean[-1] * _warmths(curve))
    shift = math.log(ticks_s.sum() / (stage_spans(0.0, progress) @ np.exp(prior.mean[:-1])))
    return np.append(np.full(STAGES, shift), 0.0)


def _fit(prior: Belief, curve: DryingCurve) -> _Fit:
    precision = np.linalg.inv(prior.covariance)
    measured = curve.ratio[1:]
    count = len(measured)

    def cost(shift: Array, ratio: Array) -> float:
        return float(np.sum((measured - ratio) ** 2) / noise**2 + shift @ precision @ shift)

    shift, noise = _start(prior, curve), 4 * _USUAL_NOISE
    ratio, slopes = _predict(prior.mean + shift, curve)
    for _ in range(30):
        covariance = np.linalg.inv(precision + slopes.T @ slopes / noise**2)
        step = covariance @ (slopes.T @ (measured - ratio) / noise**2 - precision @ shift)
        step /= max(np.abs(step[:-1]).max(), 1.0)
        before = cost(shift, ratio)
        for _ in range(8):
            trial = _predict(prior.mean + shift + step, curve)
            if cost(shift + step, trial[0]) <= before:
                shift, (ratio, slopes) = shift + step, trial
                break
            step /= 2
        gain = before - cost(shift, ratio)
        # The noise is judged on the measurements that the curve has not used up, and one more.
        spare = max(count - STAGES - 1 + np.sum(covariance * precision), 0.0)
        squares = np.sum((measured - ratio) ** 2) + _USUAL_NOISE**2
        old_noise, noise = noise, max(math.sqrt(squares / (spare + 1)), _LEAST_NOISE)
        if gain < 0.01 and abs(noise / old_noise - 1) < 0.02:
            break
    information = slopes.T @ slopes / noise**2
    narrowing = np.linalg.slogdet(np.eye(STAGES + 1) + prior.covariance @ information)[1]
    mean = prior.mean + shift
    return _Fit(
        Belief(mean, np.linalg.inv(precision + information)),
        -(cost(shift, ratio) + narrowing + (_USUAL_NOISE / noise) ** 2) / 2
        - (count + 1) * math.log(noise),
        slopes / noise,
        (measured - ratio + slopes @ mean) / noise,
    )


def curve_in_air(
    drying_s: Array, moisture_db: Array, air_c: Array, thickness_mm: float | None
) -> DryingCurve:
    """As the fits here take it: from time zero, with the air's mean since each previous point."""
    air = Condition(float(air_c.mean()), UNITS[TEMPERATURE], readings=air_c)
    initial_db = float(moisture_db[0])
    curve = DryingCurve("", drying_s - drying_s[0], moisture_db, initial_db=initial_db)
    if thickness_mm:
        curve = curve.under(THICKNESS, Condition(thickness_mm, UNITS[THICKNESS]))
    return curve.under(TEMPERATURE, air)


def _earlier(past: PastCurve) -> DryingCurve | None:
    columns = np.array([past.drying_s, past.moisture_db, past.temperature_c])
    drying_s, moisture_db, air_c = columns[:, np.isfinite(columns).all(axis=0)]
    if len(drying_s) < 3 or moisture_db[0] <= 0 or not (np.diff(drying_s) > 0).all():
        return None
    return curve_in_air(drying_s, moisture_db, air_c, past.thickness_mm)


def learn_product(past: Sequence[PastCurve]) -> Belief | None:
    """How earlier runs say that this product departs from the usual. None without any."""
    curves = [curve for each in past[-_MOST_PAST:] if (curve := _earlier(each))]
    if not curves:
        return None
    mean, covariance = np.zeros(STAGES + 1), _product_spread(curves[-1].moisture_db[0])
    for curve in curves:
        usual = _usual(curve.moisture_db[0], curve.thickness_mm)
        fit = _fit(Belief(usual, _product_spread(curve.moisture_db[0]) + _run_spread()), curve)
        scatter = fit.slopes @ (covariance + _run_spread()) @ fit.slopes.T
        gain = np.linalg.solve(scatter + np.eye(len(scatter)), fit.slopes @ covariance).T
        mean = mean + gain @ (fit.readings - fit.slopes @ (usual + mean))
        covariance = covariance - gain @ fit.slopes @ covariance
    return Belief(mean, (covariance + covariance.T) / 2)


def learn_run(curve: DryingCurve, product: Belief | None) -> Belief:
    """The belief about this run, given what earlier runs say of the product."""
    initial_db = curve.moisture_db[0]
    usual = _usual(initial_db, curve.thickness_mm)
    kinds = _REGULAR if initial_db > _LEAST_REGULAR_DB else ()
    any_shape = Belief(usual, _product_spread(initial_db) + _run_spread())
    priors = [(chance, _regular(usual, initial_db, power)) for chance, power in kinds]
    priors.append((1 - sum(chance for chance, _ in kinds), any_shape))
    if product is not None:
        guided = Belief(usual + product.mean, product.covariance + _run_spread())
        if len(curve.ratio) == 1:
            return guided
        # What was seen of this very product is a better guide than any regular kind.
        priors = [(_SAME_PRODUCT, guided), (1 - _SAME_PRODUCT, any_shape)]
    fits = [_fit(prior, curve) for _, prior in priors]
    logs = np.log([chance for chance, _ in priors]) + [fit.log_evidence for fit in fits]
    weights = np.exp(logs - logs.max())
    means = np.array([fit.belief.mean for fit in fits])
    mean = np.average(means, axis=0, weights=weights)
    spreads = [
        fit.belief.covariance + np.outer(d, d) for fit, d in zip(fits, means - mean, strict=True)
    ]
    return Belief(mean, np.average(spreads, axis=0, weights=weights))
