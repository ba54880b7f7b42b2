"""The `kinetics` model: Page's law across conditions, the plain fit that a network has to beat.

    M = Me + (M0 - Me) exp(-(t / τ)^n)

ln τ is linear in the inputs, and so Arrhenius's law in the temperature. ln n and Me / M0 are linear
in the temperature and the categories. As in the logarithmic model, Me is only a constant of the
fit: it is negative for a curve that has not begun to level off.
"""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from dryd.drying.conditions import INITIAL, TEMPERATURE, UNITS
from dryd.drying.curve import Array, DryingCurve
from dryd.drying.fit.models import MODELS
from dryd.drying.trained.inputs import Input, Values
from dryd.drying.trained.model import MOISTURE, Model
from dryd.drying.trained.rows import TrainingRows, rows_of
from dryd.drying.trained.split import TEST, TRAIN, Split, Subsets, divide
from dryd.drying.trained.training import Training, errors_by_level, floor_of, record, scores

KINETICS = "kinetics"
_BOUNDS = ((-5.0, 25.0), (-2.0, 1.5), (-5.0, 0.99))
# Slopes are held toward zero, since the curves may not settle them. A shape's are seldom large.
_PACE_RIDGE, _SHAPE_RIDGE = 0.01, 0.2


def _terms(inputs: Sequence[Input], values: Values) -> tuple[list[Array], list[Array]]:
    """What the pace depends on, and those of them that the shape depends on too. Each spans 1."""
    pace: list[Array] = []
    shape: list[Array] = []
    for each in inputs:
        value = np.asarray(values[each.name])
        if each.levels:
            shape += [(value == level) * 1.0 for level in each.levels[1:]]
            continue
        ends = np.array([each.low, each.high])
        if each.name == TEMPERATURE:
            value, ends = -1 / (value + 273.15), -1 / (ends + 273.15)
        elif each.name in UNITS and each.low > 0:
            value, ends = np.log(value), np.log(ends)
        (shape if each.name == TEMPERATURE else pace).append((value - ends.mean()) / np.ptp(ends))
    return shape + pace, shape


def _page(
    parameters: Array, terms: tuple[list[Array], list[Array]], start: Array | float, time_s: Array
) -> Array:
    """The parameters are ln τ, ln n, Me / M0 and ln of a factor on M0, then their slopes."""
    pace, shape = terms
    slopes = np.split(parameters[4:], [len(pace), len(pace) + len(shape)])
    log_lag, log_power, final = (
        np.clip(base + sum(map(np.multiply, slope, term)), *bounds)
        for base, slope, term, bounds in zip(
            parameters, slopes, (pace, shape, shape), _BOUNDS, strict=False
        )
    )
    ratio = final + (1 - final) * MODELS["weibull"].ratio(
        time_s, np.exp(log_lag), np.exp(log_power)
    )
    moisture: Array = start * np.exp(parameters[3]) * ratio
    return moisture


class PageLaw(Model):
    kind: Literal["kinetics"] = "kinetics"
    learnt: tuple[str, ...]
    relative: bool  # to the initial moisture
    parameters: tuple[float, ...]

    def moisture(self, values: Values, time_s: Array) -> Array:
        terms = _terms([each for each in self.inputs if each.name in self.learnt], values)
        start = values[INITIAL] if self.relative else 1.0
        return np.maximum(
            _page(np.array(self.parameters), terms, start, np.atleast_1d(time_s)), 0.0
        )


def learnt_names(curves: TrainingRows) -> tuple[str, ...]:
    return tuple(e.name for e in curves.inputs if e.varies and e.name not in curves.scale_only)


def is_relative(curves: TrainingRows) -> bool:
    return INITIAL in curves.values and not curves.ratio


def fit_page(curves: TrainingRows, subsets: Subsets, split: Split, seed: int) -> PageLaw:
    """To every row that is not held out, by least squares on relative errors as for a network."""
    from scipy.optimize import least_squares

    seen = curves.take(subsets != TEST)
    learnt, floor = learnt_names(seen), floor_of(seen.moisture)
    terms = _terms([each for each in seen.inputs if each.name in learnt], seen.values)
    start = seen.values[INITIAL] if is_relative(seen) else 1.0
    ridge = np.repeat([_PACE_RIDGE, _SHAPE_RIDGE], [len(terms[0]), 2 * len(terms[1])])
    known_start = is_relative(seen) or seen.ratio

    def residuals(parameters: Array) -> Array:
        fitted = _page(parameters, terms, start, seen.time_s)
        misses = (fitted - seen.moisture) / (seen.moisture + floor)
        held = [ridge * parameters[4:], [1e3 * known_start * parameters[3]]]
        return np.concatenate([misses, *held])

    first = 0.0 if known_start else np.log(seen.moisture.max())
    slopes = np.zeros(len(ridge))
    starts = (
        np.array([np.log(seen.time_s.max() * share), 0.0, final, first, *slopes])
        for share, final in ((0.2, 0.01), (0.5, 0.1), (1.0, -0.5))
    )
    best = min((least_squares(residuals, x, max_nfev=60) for x in starts), key=lambda r: r.cost)
    fields = record(curves, subsets, split, seed)
    return PageLaw(**fields, learnt=learnt, relative=is_relative(seen), parameters=best.x.tolist())


def train_kinetics(
    curves: Sequence[DryingCurve],
    *,
    split: Split = "curves",
    hold_out: Sequence[str] = (),
    seed: int = 0,
) -> Training:
    """Scored on held-out curves, and then fitted again to all of them."""
    rows = rows_of(curves)
    subsets = divide(rows, split, seed, hold_out)
    subsets[subsets != TEST] = TRAIN
    predicted = fit_page(rows, subsets, split, seed).moisture(rows.values, rows.time_s)
    results = {
        "scores": {KINETICS: scores(predicted, rows.moisture, subsets)},
        "errors": {MOISTURE: errors_by_level(predicted, rows.moisture, subsets)},
    }
    model = fit_page(rows, np.full(len(rows), TRAIN), split, seed).model_copy(update=results)
    return Training(model, rows, subsets, {KINETICS: predicted})
