"""Trains the rbf's two levels by least squares, on measured curves or on the microwave model."""

import itertools
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dryd.api import BadInput
from dryd.drying.conditions import INITIAL, TEMPERATURE, UNITS
from dryd.drying.curve import Array, DryingCurve
from dryd.drying.trained.inputs import Input
from dryd.drying.trained.model import MOISTURE, PRODUCT_TEMPERATURE
from dryd.drying.trained.page_law import KINETICS, fit_page, is_relative, learnt_names
from dryd.drying.trained.radial import microwave
from dryd.drying.trained.radial.rbf import Rbf, Surface, Term, gaussians, polynomial
from dryd.drying.trained.rows import TrainingRows, rows_of
from dryd.drying.trained.split import TEST, TRAIN, Subsets, divide
from dryd.drying.trained.training import Training, errors_by_level, floor_of, record, scores

CENTRES = 40
SOURCE_CURVES = 200
_TIMES = 301
_FLOORS = (0.0, 0.02, 0.05, 0.15)  # shares of the range, added before taking a logarithm


def microwave_curves(count: int = SOURCE_CURVES, seed: int = 0) -> TrainingRows:
    """From the built-in source model: at the corners of its ranges, and at random within them."""
    if not 8 <= count <= 2000:
        raise BadInput("generate from 8 to 2,000 curves")
    rng, ranges = np.random.default_rng(seed), (microwave.FIELD_V_M, microwave.AIR_C)
    # More near the ends, as with Chebyshev's points, since a polynomial is weakest there.
    within = [low + (high - low) * rng.beta(0.7, 0.7, count - 4) for low, high in ranges]
    field_v_m, air_c = np.hstack([np.transpose(list(itertools.product(*ranges))), within])
    solved = microwave.simulate(field_v_m, air_c)
    times = len(solved["time_s"])
    each = {"field": field_v_m, TEMPERATURE: air_c, INITIAL: np.full(count, microwave.INITIAL_DB)}
    return TrainingRows(
        source="the microwave source model",
        origin="generated",
        inputs=tuple(Input(name=name, unit=UNITS[name]).over(v) for name, v in each.items()),
        values={name: np.repeat(values, times) for name, values in each.items()},
        time_s=np.tile(solved["time_s"], count),
        moisture=solved[MOISTURE].ravel(),
        curve=np.repeat(np.arange(count), times),
        names=[f"{e:.0f} V/m, {c:.1f} °C" for e, c in zip(field_v_m, air_c, strict=True)],
        product_c=solved[PRODUCT_TEMPERATURE].ravel(),
    )


def _term_sets(inputs: Sequence[Input], setting: str | None) -> Iterator[list[Term]]:
    """From plain to rich. A cubic, times the others up to its square, is the paper's."""
    numbers = [each.name for each in inputs if not each.levels and each.name != setting]
    levels: list[Term] = [{each.name: level} for each in inputs for level in each.levels[1:]]
    for degree in range(4) if setting else (0,):
        powers: list[Term] = [{setting: p} if setting and p else {} for p in range(degree + 1)]
        yield powers + levels
        for others_degree, crossed in itertools.product((1, 2, 3), range(degree + 1)):
            others: list[Term] = [{n: p} for n in numbers for p in range(1, others_degree + 1)]
            mixed = itertools.product(levels + others, powers[: crossed + 1])
            yield powers + [first | second for first, second in mixed]


def _on_grid(time_s: Array, values: Array, grid_s: Array) -> Array:
    """A smooth curve through the points. Past its end, it levels off from its last slope."""
    if np.array_equal(time_s, grid_s):
        return values
    from scipy.interpolate import PchipInterpolator

    time_s, which, counts = np.unique(time_s, return_inverse=True, return_counts=True)
    values = np.bincount(which, values) / counts
    curve, memory_s = PchipInterpolator(time_s, values), (time_s[-1] - time_s[0]) / 5
    slope = (values[-1] - curve(time_s[-1] - memory_s / 2)) / (memory_s / 2)
    onward = -slope * memory_s * np.expm1(np.minimum(time_s[-1] - grid_s, 0.0) / memory_s)
    onward = np.maximum(onward, -abs(values[-1]) * 0.9)
    extended: Array = curve(np.clip(grid_s, time_s[0], time_s[-1])) + onward
    return extended


def _surface(
    curves: TrainingRows, measured: Array, relative: bool, setting: str | None, centres: int
) -> Surface:
    """With the terms, and the plain or logarithmic scale, that best predict a curve left out."""
    each, last_s = list(curves.each().values()), float(curves.time_s.max())
    grid_s = np.linspace(0, last_s, _TIMES)
    measured = measured / curves.values[INITIAL] if relative else measured
    shapes = np.array([_on_grid(curves.time_s[rows], measured[rows], grid_s) for rows in each])
    conditions = [curves.conditions(rows) for rows in each]
    values = {name: np.array([c[name] for c in conditions]) for name in curves.values}
    floor, inputs = floor_of(shapes), [e for e in curves.inputs if e.name in learnt_names(curves)]
    scales: dict[float | None, Array] = {None: shapes}
    for share in _FLOORS:
        scales[floor + share * float(np.ptp(shapes))] = np.log(
            shapes + floor + share * np.ptp(shapes)
        )
    # Misses count in proportion, but not without limit toward the end of a curve.
    size = shapes[:, ::10] + floor + 0.1 * np.ptp(shapes)

    tried: list[tuple[float, float | None, list[Term], NDArray[Any]]] = []
    for terms in _term_sets(inputs, setting):
        design = np.broadcast_to(polynomial(terms, inputs, values), (len(each), len(terms)))
        if np.linalg.matrix_rank(design, rtol=1e-3) < len(terms):
            continue
        inverse = np.linalg.pinv(design)
        spare = 1 - np.einsum("ij,ji->i", design, inverse)
        for scale, levels in scales.items():
            sample = levels[:, ::10]
            misses = (sample - design @ (inverse @ sample)) / np.maximum(spare, 1e-6)[:, None]
            misses = misses / size * (1.0 if scale is None else shapes[:, ::10] + scale)
            # The fourth power lets the worst misses decide, since a plan rests on one point.
            # A curve that alone settles a term cannot be left out. Such sets come last.
            rank = np.mean(misses**4) if spare.min() > 1e-6 else 1e6 - len(terms) - bool(scale)
            tried.append((float(rank), scale, terms, inverse))
    if not tried:
        raise BadInput(f"{curves.source} has too few curves to tell its categories apart: add more")
    # A model that ignores the setting could never plan, so it is the last resort.
    _, scale, terms, inverse = min(tried, key=lambda t: (not any(setting in x for x in t[2]), t[0]))
    basis = gaussians(grid_s, last_s, centres)
    weights = np.linalg.lstsq(basis, scales[scale].T, rcond=1e-8)[0].T  # the first level
    return Surface(
        terms=tuple(terms), weights=(inverse @ weights).tolist(), floor=scale, relative=relative
    )


def _fit(curves: TrainingRows, subsets: Subsets, fields: dict[str, Any], centres: int) -> Rbf:
    seen, setting = curves.take(subsets != TEST), fields["setting"]
    setting = setting if setting in learnt_names(seen) else None
    surfaces = {MOISTURE: _surface(seen, seen.moisture, is_relative(seen), setting, centres)}
    if seen.product_c is not None:
        surfaces[PRODUCT_TEMPERATURE] = _surface(seen, seen.product_c, False, setting, centres)
    listed = not fields["unverified"]
    fields = fields | record(curves, subsets, "curves", fields["seed"], listed=listed)
    return Rbf.model_validate(fields | {"surfaces": surfaces})


def _setting(curves: TrainingRows, name: str | None) -> str | None:
    varied = [e for e in curves.inputs if e.name in learnt_names(curves) and not e.levels]
    if name is None:
        usual = (e.name for known in ("field", TEMPERATURE) for e in varied if e.name == known)
        return next(usual, varied[0].name if varied else None)
    for each in varied:
        if each.is_called(name):
            return each.name
    names = ", ".join(each.name for each in varied) or "none"
    raise BadInput(f"the setting must be a number that varies between the curves: {names}")


def train_rbf(
    curves: Sequence[DryingCurve] | None = None,
    *,
    setting: str | None = None,
    centres: int = CENTRES,
    source_curves: int = SOURCE_CURVES,
    hold_out: Sequence[str] = (),
    seed: int = 0,
) -> Training:
    """Scored on held-out curves, and then fitted again to all. Without curves, the source's."""
    if not 4 <= centres <= 100:
        raise BadInput("use from 4 to 100 centres")
    built_in = curves is None
    if curves is None:
        rows = microwave_curves(source_curves, seed)
        subsets = np.where(rows.curve >= 0.75 * source_curves, TEST, TRAIN)
    else:
        rows = rows_of(curves)
        subsets = np.where(divide(rows, "curves", seed, hold_out) == TEST, TEST, TRAIN)
    fields = {
        "seed": seed,
        "setting": _setting(rows, setting),
        "unverified": ("the microwave source model",) if built_in else (),
    }
    values = rows.values
    trial, final = (_fit(rows, s, fields, centres) for s in (subsets, np.full(len(rows), TRAIN)))
    predicted, table, errors = {"rbf": trial.moisture(values, rows.time_s)}, {}, {}
    for name in final.surfaces:
        if name == MOISTURE or rows.product_c is None:
            label, fitted, measured = "rbf", predicted["rbf"], rows.moisture
        else:
            label, measured = "rbf, product temperature", rows.product_c
            fitted = trial.output(name, values, rows.time_s)
        table[label] = scores(fitted, measured, subsets)
        errors[name] = errors_by_level(fitted, measured, subsets)
    if not built_in:
        predicted[KINETICS] = fit_page(rows, subsets, "curves", seed).moisture(values, rows.time_s)
        table[KINETICS] = scores(predicted[KINETICS], rows.moisture, subsets)
    results = {"scores": table, "errors": errors}
    return Training(final.model_copy(update=results), rows, subsets, predicted)
