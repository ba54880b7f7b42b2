"""Fits a thermal model to a log of heater and temperature.

One lag and a dead time are fitted from several starting points. The other terms then join one at
a time. Only when all are in is the misfit small enough to judge them by, so then they leave again,
least useful first, until the data supports each that remains. The gain, the ambient and any heat
left from before the log enter linearly, and are solved for exactly inside each evaluation.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import product
from operator import attrgetter

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import least_squares

from dryd.api.thermal import ThermalModel
from dryd.errors import BadInput
from dryd.thermal.heat_log import NEEDS_A_STEP, HeatLog, Series, heat_log
from dryd.thermal.response import Responses
from dryd.thermal.store import check_bounds

Shape = Mapping[str, float]
"""The non-linear parameters in use. Times are the poles and zero of the transfer function."""

LAGS = ("lag_s", "second_s", "third_s")
TERMS = {
    "second lag": ("second_s",),
    "third lag": ("third_s",),
    "walls": ("wall_s", "wall_ratio"),
    "power curve": ("exponent",),
    "warm start": (),
}
SLOWEST_PROBE_S = 15.0  # a sheathed probe in a dryer's draught
WARMEST_ROOM_C = 42.0
COLDEST_ROOM_C = -5.0
MAX_GAIN_ERROR = 0.25  # standard error over value
NOISE_FLOOR_C = 0.002  # so that rounding errors in a computed log support no term


@dataclass(frozen=True)
class Fit:
    model: ThermalModel
    terms: frozenset[str]  # those of TERMS that the data supports
    log: HeatLog
    fitted_c: Series  # at `log.time_s`


@dataclass(frozen=True)
class _Candidate:
    terms: frozenset[str]
    shape: Shape
    weights: Series  # ambient, gain, then heat from before the log
    residual_c: Series
    start_c: float

    @property
    def variance(self) -> float:
        return float(np.mean(self.residual_c**2)) + NOISE_FLOOR_C**2

    @property
    def independent_readings(self) -> float:
        """Fewer than the rows when the misfit wanders, as it does on a real dryer."""
        alike = np.mean(self.residual_c[1:] * self.residual_c[:-1]) / self.variance
        count = len(self.residual_c)
        return float(np.clip(count * (1 - alike) / (1 + alike), min(count, 30), count))

    @property
    def is_physical(self) -> bool:
        """A dryer cannot start colder than its room."""
        return "warm start" not in self.terms or self.start_c > self.weights[0]

    def beats(self, simpler: "_Candidate") -> bool:
        """By the Bayesian information criterion."""
        extra = len(self.shape) + len(self.weights) - len(simpler.shape) - len(simpler.weights)
        count = self.independent_readings
        return bool(count * np.log(simpler.variance / self.variance) > extra * np.log(count))


_variance = attrgetter("variance")


def _unit_model(shape: Shape) -> ThermalModel:
    """The dryer of this shape, with a gain of one.

    Lags in series give the same readings in any order, so no log can say which is which. The air
    gets the longest. Of the others, the probe gets the longer if a probe could be that slow: a
    wrong guess that way round brings the air to its setpoint a little late, and the other way
    round makes it overshoot unseen.
    """
    *short_s, main_s = sorted(shape.get(name, 0.0) for name in LAGS)
    probe_s, element_s = short_s
    if element_s <= SLOWEST_PROBE_S:
        probe_s, element_s = element_s, probe_s
    ratio = shape.get("wall_ratio", 1.0)  # the slowest pole's time over the walls' own
    wall_s = max(shape.get("wall_s", ThermalModel.wall_lag_s), main_s)
    return ThermalModel(
        gain_c=1.0,
        air_lag_s=main_s * ratio,
        dead_time_s=shape["dead_s"],
        element_lag_s=element_s,
        probe_lag_s=probe_s,
        wall_coupling=(ratio - 1) * (1 - main_s / wall_s),
        wall_lag_s=wall_s,
        power_exponent=shape.get("exponent", 1.0),
    )


class _Search:
    def __init__(self, log: HeatLog) -> None:
        self._log = log
        self._responses = Responses(log)
        span_s, shortest_s = log.duration_s, self._responses.period_s / 5
        self._bounds = {
            "lag_s": (shortest_s, 20 * span_s),
            "dead_s": (0.0, span_s / 2),
            "second_s": (shortest_s, span_s),
            "third_s": (shortest_s, span_s),
            "wall_s": (min(span_s / 10, 200), 2 * span_s),
            "wall_ratio": (1.0, 3.0),
            "exponent": (0.5, 2.2),
        }

    def _columns(self, terms: frozenset[str], shape: Shape) -> Series:
        rises = self._responses.of(_unit_model(shape), "warm start" in terms)
        return np.column_stack([np.ones(len(rises)), rises])

    def _evaluate(self, terms: frozenset[str], shape: Shape) -> _Candidate:
        columns = self._columns(terms, shape)
        weights = np.linalg.lstsq(columns, self._log.temperature_c, rcond=1e-9)[0].astype(float)
        fitted_c = columns @ weights
        return _Candidate(terms, shape, weights, fitted_c - self._log.temperature_c, fitted_c[0])

    def _refine(self, terms: frozenset[str], start: Shape) -> _Candidate:
        # log(1 + x) makes steps relative for long times, and still lets the dead time reach zero.
        def at(point: Series) -> _Candidate:
            return self._evaluate(terms, dict(zip(start, np.expm1(point).tolist(), strict=True)))

        low, high = np.log1p([self._bounds[name] for name in start]).T
        first = np.clip(np.log1p(list(start.values())), low, high)
        found = least_squares(
            lambda point: at(point).residual_c, first, bounds=(low, high), ftol=1e-6, max_nfev=40
        )
        return at(found.x)

    def _simplest(self, terms: frozenset[str]) -> _Candidate:
        span_s = self._log.duration_s
        grid = product(np.geomspace(span_s / 500, span_s, 7), np.geomspace(1e-4, 0.2, 6) * span_s)
        starts = [self._evaluate(terms, {"lag_s": lag, "dead_s": dead}) for lag, dead in grid]
        starts.sort(key=_variance)
        fit = min((self._refine(terms, s.shape) for s in starts[:3]), key=_variance)
        # A heater that switches on and off leaves a false minimum at every cycle of dead time.
        dead_times_s = np.linspace(0, min(fit.shape["dead_s"] + fit.shape["lag_s"], span_s / 2), 60)
        scan = [self._evaluate(terms, {**fit.shape, "dead_s": dead}) for dead in dead_times_s]
        dips = [
            here
            for before, here, after in zip(scan, scan[1:], scan[2:], strict=False)
            if here.variance < min(before.variance, after.variance)
        ]
        others = [self._refine(terms, dip.shape) for dip in sorted(dips, key=_variance)[:3]]
        return min([fit, *others], key=_variance)

    def _richest(self) -> _Candidate:
        """Every term that this heater pattern could reveal, each started from the fit before."""
        heater = self._log.heater
        fit = self._simplest(frozenset())
        if np.ptp(heater) > 0:
            warm = self._simplest(frozenset({"warm start"}))
            fit = warm if warm.variance < fit.variance / 10 and warm.is_physical else fit
        lag_s = fit.shape["lag_s"]
        fit = self._with(fit, "walls", wall_s=6 * lag_s, wall_ratio=1.25, lag_s=0.85 * lag_s)
        if np.ptp(heater[heater > 0]) > 0.05:
            fit = self._with(fit, "power curve", exponent=1.0)
        for term in ("second lag", "third lag"):
            # A new lag takes its time from the dead time, which had stood in for it.
            dead_s = fit.shape["dead_s"]
            new_s = max(dead_s / 3, lag_s / 50)
            richer = self._with(fit, term, dead_s=dead_s * 2 / 3, **{TERMS[term][0]: new_s})
            if richer.variance > fit.variance:  # a false minimum: start from next to no lag
                richer = self._with(fit, term, **{TERMS[term][0]: 0.0})
            fit = richer
        if np.ptp(heater) > 0 and (warm := self._with(fit, "warm start")).is_physical:
            return warm
        return fit

    def _with(self, fit: _Candidate, term: str, **start: float) -> _Candidate:
        return self._refine(fit.terms | {term}, {**fit.shape, **start})

    def _without(self, fit: _Candidate, term: str) -> _Candidate:
        shape = dict(fit.shape)
        lags = [name for name in LAGS if name in shape]
        shape.update(zip(lags, sorted((shape[name] for name in lags), reverse=True), strict=True))
        for name in TERMS[term]:
            value = shape.pop(name)
            if name in lags:
                shape["dead_s"] += value
        return self._refine(fit.terms - {term}, shape)

    def gain_error(self, candidate: _Candidate) -> float:
        """The gain's standard error over its value, allowing for every other parameter."""
        terms, shape, weights = candidate.terms, candidate.shape, candidate.weights
        if weights[1] <= 0:
            return np.inf
        columns = self._columns(terms, shape)
        slopes = [
            (self._columns(terms, {**shape, name: value * 1.001 + 1e-4}) - columns) @ weights * 1e3
            for name, value in shape.items()
        ]
        others = np.column_stack([np.delete(columns, 1, axis=1), *slopes])
        rise_c = columns[:, 1] * weights[1]
        unique_c = rise_c - others @ np.linalg.lstsq(others, rise_c, rcond=1e-9)[0]
        evidence = np.mean(unique_c**2) * candidate.independent_readings
        return float(np.sqrt(candidate.variance / (evidence + 1e-30)))

    def best(self) -> _Candidate:
        fit = self._richest()
        while fit.terms:
            spare = fit.terms - ({"second lag"} if "third lag" in fit.terms else set())
            options = (self._without(fit, term) for term in sorted(spare))
            simpler = min(options, key=lambda option: (not option.is_physical, option.variance))
            if fit.beats(simpler) and self.gain_error(fit) < MAX_GAIN_ERROR:
                break
            fit = simpler
        return fit


def fit_log(log: HeatLog) -> Fit:
    """The model with the curve behind it. Raises BadInput if the log cannot give one."""
    search = _Search(log)
    best = search.best()
    fitted_c = log.temperature_c + best.residual_c
    rmse_c = float(np.sqrt(np.mean(best.residual_c**2)))
    ambient_c, gain_c = best.weights[:2].tolist()
    if gain_c <= 0 or np.ptp(fitted_c) < 1 or np.std(fitted_c) < 2 * rmse_c:
        raise BadInput(
            "the temperature in this log does not rise and fall with the heater: "
            f"are these the right columns? {NEEDS_A_STEP}"
        )
    response_s = sum(best.shape.get(name, 0) for name in ("dead_s", *LAGS))
    heated_s = log.duration_s - log.heater_time_s[log.heater > 0][0]
    if response_s > heated_s or search.gain_error(best) > MAX_GAIN_ERROR:
        raise BadInput(
            "the log is too short, or its heater too steady, to show where the temperature "
            f"would settle. {NEEDS_A_STEP}"
        )
    if ambient_c > WARMEST_ROOM_C:
        raise BadInput(
            f"the dryer is at {log.temperature_c[0]:.0f} °C when the log begins, and the log does "
            "not show what power held it there. Start it from cold or before the step, "
            "and check that it is in °C."
        )
    if ambient_c < COLDEST_ROOM_C:
        raise BadInput(
            f"the best fit has the room at {ambient_c:.0f} °C, which cannot be: are these the "
            f"right columns, and is the heater's scale right? {NEEDS_A_STEP}"
        )
    model = replace(_unit_model(best.shape), gain_c=gain_c, ambient_c=ambient_c, rmse_c=rmse_c)
    try:
        check_bounds(model)
    except ValueError as error:
        raise BadInput(
            f"the best fit is no dryer's: {error}. Are the units seconds and °C?"
        ) from None
    return Fit(model, best.terms, log, fitted_c)


def identify(time_s: ArrayLike, heater: ArrayLike, temperature_c: ArrayLike) -> ThermalModel:
    """Fit a thermal model to a step test, or to any log in which the heater moves the air.

    `heater` is a fraction from 0 to 1, or percent if it passes 1, and each value holds until the
    next. Stamps may be uneven or repeated, and the log may begin at the step.
    """
    return fit_log(heat_log(time_s, heater, temperature_c)).model
