"""Fits the whole thermal model to the experiment, and refuses one that cannot predict.

The misfit is taken on the reading's changes, since the room and the mains wander, and feedback
needs the quick answers right. Weak priors settle what the log leaves open.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import permutations, product
from math import ceil
from operator import itemgetter
from typing import NamedTuple

import numpy as np
from scipy.ndimage import median_filter
from scipy.optimize import least_squares
from scipy.signal import lfilter

from dryd.api.thermal import ThermalModel
from dryd.errors import Failed
from dryd.thermal.chamber import FAN_S, STATES, Array, chamber, follow
from dryd.thermal.discrete import PROBE
from dryd.thermal.tuning.experiment import Row
from dryd.thermal.tuning.noise import eddies_c

POINTS = 3600  # a longer log is averaged down to about this many
MEMORY_S = 100.0  # a misfit that lasts longer than this counts for less and less
SMOOTH_S = 4.0  # and so does one that is briefer than this: it is mostly the probe's noise
# Against the priors, the log counts as this many independent readings. Its misfit is mostly the
# model's own, and with its full weight that would choose between lags which it cannot tell apart.
EVIDENCE = 150.0
SEGMENTS = 10  # of the regulator's curve
BEND = 0.25  # the usual change in the logarithm of its slope, from one segment to the next
MOST_MISFIT = 0.35  # of the reading's swings


class Term(NamedTuple):
    usual: float
    doubt: float  # a standard deviation
    low: float
    high: float


# These are fitted, and doubted, as logarithms.
SIZES = {
    "element_lag_s": Term(25, 2, 0.1, 5000),
    "quick_s": Term(3, 1.3, 0.3, 20_000),  # the air's own lag, before trays and walls have moved
    "probe_lag_s": Term(20, 0.8, 0.1, 600),
    "dead_time_s": Term(8, 2, 0.1, 600),
    "gain_c": Term(120, 2, 5, 4000),
    "tray_coupling": Term(1, 2.5, 1e-3, 100),
    "tray_lag_s": Term(80, 1.3, 10, 5000),
    "wall_coupling": Term(0.5, 2, 1e-3, 19),
    "wall_lag_s": Term(600, 1, 100, 50_000),
}
LAGS, DEAD, GAIN, TRAYS = [0, 1, 2], 3, 4, [5, 6]
SHARES = {
    "wall_loss": Term(0.3, 0.3, 0, 0.9),  # of the most that the walls could lose
    "radiant_share": Term(0, 0.1, 0, 0.9),
    "exhaust_share": Term(0.85, 0.3, 0, 0.99),
    "fan_exponent": Term(1, 0.4, 0.2, 3),
    "shut_vent": Term(0.5, 0.5, 0, 1),
    "vent_exponent": Term(1, 0.6, 0.2, 4),
    "film_exponent": Term(0.6, 0.2, 0, 2),
    "element_exponent": Term(0.6, 0.3, 0, 2),
    "probe_exponent": Term(0.5, 0.15, 0, 1.5),
    "delay_exponent": Term(0.8, 0.4, 0, 1.5),
    "carried_share": Term(0.5, 0.5, 0, 1),
    "warm_c": Term(0, 0.5, -3, 20),  # the start, over the room
}
_TERMS = np.array(
    [(np.log(t.usual), t.doubt, np.log(t.low), np.log(t.high)) for t in SIZES.values()]
    + list(SHARES.values())
    + [Term(0, 3, -6, 3)] * SEGMENTS
)
_USUAL, _DOUBT, _LOW, _HIGH = _TERMS.T
_COMMANDS = np.linspace(0, 1, SEGMENTS + 1)
_cost = itemgetter(0)


class _Log:
    """The rows on an even grid. Each reading is that at the end of its cell."""

    def __init__(self, rows: Sequence[Row]) -> None:
        times_s = np.array([row.time_s for row in rows])
        readings_c = np.array([row.reading_c for row in rows])
        heater, fan, vent = np.array([row.applied for row in rows[1:]]).T
        every = ceil(len(rows) / POINTS)
        self.period_s = every * float(np.median(np.diff(times_s)))
        edges_s = np.arange(0, times_s[-1], self.period_s)
        self.times_s = edges_s[1:]
        steady_c = median_filter(readings_c, 3, mode="nearest")  # against lone wild readings
        self.readings_c = np.interp(self.times_s, times_s, steady_c)
        self.start_c = float(np.median(readings_c[: np.argmax(heater > 0) + 1]))
        # How much of each cell's power is due to each knot of the curve.
        knots = np.maximum(1 - SEGMENTS * np.abs(heater[:, None] - _COMMANDS), 0)
        sums = np.cumsum(np.vstack([0 * _COMMANDS, knots * np.diff(times_s)[:, None]]), axis=0)
        at_edges = np.array([np.interp(edges_s, times_s, column) for column in sums.T]).T
        self.knots = np.diff(at_edges, axis=0) / self.period_s
        self.commands = heater[heater > 0]
        middles = np.searchsorted(times_s[1:], self.times_s - self.period_s / 2 - FAN_S)
        air = np.column_stack([fan, vent])[middles]
        firsts = np.append(0, np.flatnonzero(np.diff(air, axis=0).any(axis=1)) + 1)
        counts = np.diff(firsts, append=len(air)).tolist()
        self.airflows = list(zip(counts, air[firsts].tolist(), strict=True))

    def predicted_c(self, model: ThermalModel) -> Array:
        stretches = [(n, chamber(model, f, v, self.period_s)) for n, (f, v) in self.airflows]
        past = np.zeros((ceil(max(each.delay for _, each in stretches)) + 1, 1))
        state = np.full((1, STATES), self.start_c - model.ambient_c) * (np.arange(STATES) <= PROBE)
        powers = (self.knots @ model.power_curve)[:, None]
        return model.ambient_c + follow(stretches, state, np.zeros(1), past, powers)[:, 0, PROBE]

    def changes_c(self, values_c: Array) -> Array:
        slow, quick = np.exp(-self.period_s / np.array([MEMORY_S, SMOOTH_S]))
        return np.asarray(lfilter([1, -slow], [1, -quick], values_c))


class _Search:
    def __init__(self, log: _Log, fan: float, vent: float) -> None:
        self._log, self._fan, self._vent = log, fan, vent

    def model(self, point: Array) -> ThermalModel:
        sizes, shares, slopes = np.split(point, [len(SIZES), len(SIZES) + len(SHARES)])
        terms = dict(
            zip([*SIZES, *SHARES], [*np.exp(sizes).tolist(), *shares.tolist()], strict=True)
        )
        trays = terms.pop("tray_coupling")
        trays_s = trays * terms["tray_lag_s"]
        air_lag_s = terms.pop("quick_s") * (1 + trays + terms["wall_coupling"]) + trays_s
        through = terms.pop("wall_loss") * min(terms["wall_coupling"], 1) / terms["wall_coupling"]
        curve = np.append(0, np.cumsum(np.exp(slopes)))
        return ThermalModel(
            ambient_c=self._log.start_c - terms.pop("warm_c"),
            air_lag_s=air_lag_s,
            tray_share=trays_s / air_lag_s,
            wall_leak=through / (1 - through),
            power_curve=tuple((curve / curve[-1]).tolist()),
            fan=self._fan,
            vent=self._vent,
            airflow_measured=True,
            **terms,
        )

    def misfit_c(self, point: Array, count: int) -> Array:
        log = self._log
        return log.changes_c(log.predicted_c(self.model(point)) - log.readings_c)[:count]

    def refine(self, point: Array, count: int, steps: int) -> tuple[float, Array]:
        """The cost and the point, fitted to the first `count` changes."""

        def priors(at: Array) -> Array:
            slopes = at[-SEGMENTS:]
            return np.concatenate([(at - _USUAL) / _DOUBT, np.diff(slopes) / BEND])

        def residuals(at: Array, scale_c: float) -> Array:
            return np.append(self.misfit_c(at, count) / scale_c, priors(at))

        def spread(at: Array) -> float:
            return float(np.mean(self.misfit_c(at, count) ** 2)) + 1e-5

        point = np.clip(point, _LOW + 1e-3, _HIGH - 1e-3)
        for _ in range(2):  # the second time with the noise that the first one left
            point = least_squares(
                residuals,
                point,
                bounds=(_LOW, _HIGH),
                x_scale=_DOUBT,
                ftol=1e-3,
                max_nfev=steps // 2,
                args=((spread(point) * count / EVIDENCE) ** 0.5,),
            ).x
        cost = EVIDENCE / 3 * np.log(spread(point)) + np.sum(priors(point) ** 2)
        return float(cost), point

    def best(self, count: int) -> Array:
        """The three lags look much alike, so each order of them is a minimum of its own."""
        _, point = min((self.refine(start, count, 10) for start in self._starts(count)), key=_cost)
        orders = [np.append(order, point[len(LAGS) :]) for order in permutations(point[LAGS])]
        fits = sorted((self.refine(start, count, 10) for start in orders), key=_cost)
        return min((self.refine(start, count, 20) for _, start in fits[:3]), key=_cost)[1]

    def _starts(self, count: int) -> Iterator[Array]:
        """The best of a coarse grid, with the heat held by the air, and by the trays."""
        log = self._log
        wanted_c = log.changes_c(log.readings_c - log.start_c)[:count]
        for trays in (0.1, 2.0):
            tried = []
            grid = product(np.geomspace(10, 3600, 6), (3, 12, 50, 200), (3, 10, 30, 90))
            for lag_s, element_s, dead_s in grid:
                point = _USUAL.copy()
                quick_s, trays_s = (3, lag_s / trays) if trays > 1 else (lag_s, 80)
                point[LAGS] = np.log([element_s, quick_s, min(element_s, 15)])
                point[[DEAD, *TRAYS]] = np.log([dead_s, trays, trays_s])
                rise_c = self.misfit_c(point, count) + wanted_c
                ratio = max(float(rise_c @ wanted_c / (rise_c @ rise_c)), 1e-3)
                point[GAIN] += np.log(ratio)
                tried.append((np.sum((ratio * rise_c - wanted_c) ** 2), point))
            yield min(tried, key=_cost)[1]


def _unsteady(values_c: Array) -> float:
    """The RMS about a straight line."""
    places = np.linspace(-1, 1, len(values_c))
    return float(np.std(values_c - np.polyval(np.polyfit(places, values_c, 1), places)))


def _require_match(log: _Log, model: ThermalModel, begin: int, end: int, doing: str) -> None:
    seen_c = log.readings_c[begin:end]
    missed_c, swing_c = _unsteady(log.predicted_c(model)[begin:end] - seen_c), _unsteady(seen_c)
    if not missed_c < MOST_MISFIT * max(swing_c, 1.0):
        first, last = log.times_s[[begin, end - 1]] / 60
        raise Failed(
            f"the model could not {doing} minutes {first:.0f} to {last:.0f} of the experiment: it "
            f"missed swings of {swing_c:.1f} °C by {missed_c:.1f} °C. Check that the door stayed "
            "shut, that the dryer was empty and that the probe did not move, then try again"
        )


def fit_experiment(
    rows: Sequence[Row], check_from_s: float, fan: float, vent: float
) -> ThermalModel:
    """Raises Failed unless a fit to the rows before `check_from_s` predicts those after it."""
    log = _Log(rows)
    search, known, total = (
        _Search(log, fan, vent),
        int(check_from_s / log.period_s),
        len(log.times_s),
    )
    point = search.best(known - 1)
    _require_match(log, search.model(point), known, total, "predict")

    model = search.model(search.refine(point, total, 25)[1])
    begin = 0
    for count, _ in log.airflows:
        if count > 10:
            _require_match(log, model, begin, begin + count, "follow")
        begin += count
    misfit_c = log.readings_c - log.predicted_c(model)
    # For plugins that know only the exponent: the one that agrees with the curve where it was used.
    usual = float(np.clip(np.mean(log.commands), 0.1, 0.6))
    exponent = float(np.clip(np.log(model.power(usual)) / np.log(usual), 0.3, 3))
    model = replace(model, rmse_c=float(np.std(misfit_c)), power_exponent=exponent)
    return replace(model, eddy_c=eddies_c(model, misfit_c, log.period_s))
