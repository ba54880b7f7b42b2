"""Follows the mass on a load cell through knocks, a lifted tray and samples taken out.

Readings become ten-second medians, which removes knocks. Medians that follow one another without
a jump form a stretch. A stretch is believed if it starts where the believed track was heading. If
it starts elsewhere and yet lasts, product was added or taken away: the track is rescaled, so that
the moisture carries on without a step.
"""

import math
from collections.abc import Sequence
from statistics import median
from typing import NamedTuple

from dryd.api import Interval
from dryd.api.estimator import Z90

BLOCK_S = 10.0
EMPTY_G = 3.0
LASTING_S = 300.0
"""A changed load that stays this long is the new load."""
_TREND_POINTS = 18
_MOST_RATE_POINTS = 48
_RATE_ERROR = 0.025
_STEADY_POINTS = 3
_LEAST_SHARE = 0.2  # a smaller part of the load, left on the tray, is crumbs


class Point(NamedTuple):
    drying_s: float
    mass_g: float


class Trend(NamedTuple):
    """A straight line through the latest points, at the last of them."""

    drying_s: float
    mass_g: float
    loss_g_per_s: float
    scatter_g: float
    loss_error_g_per_s: float

    def mass_at(self, drying_s: float) -> float:
        return self.mass_g - self.loss_g_per_s * (drying_s - self.drying_s)


def fit_trend(points: Sequence[Point]) -> Trend:
    count, (last_s, last_g) = len(points), points[-1]
    sum_t = sum_m = sum_tt = sum_tm = sum_mm = 0.0
    for drying_s, mass_g in points:
        t, m = drying_s - last_s, mass_g - last_g
        sum_t += t
        sum_m += m
        sum_tt += t * t
        sum_tm += t * m
        sum_mm += m * m
    spread = sum_tt - sum_t * sum_t / count
    if spread <= 0:
        return Trend(last_s, last_g, 0.0, 0.0, 0.0)
    slope = (sum_tm - sum_t * sum_m / count) / spread
    squares = max(sum_mm - sum_m * sum_m / count - slope * slope * spread, 0.0)
    scatter_g = math.sqrt(squares / max(count - 2, 1))
    mass_g = last_g + (sum_m - slope * sum_t) / count
    return Trend(last_s, mass_g, -slope, scatter_g, scatter_g / math.sqrt(spread))


class Tray:
    def __init__(self, expected_g: float | None = None) -> None:
        self.initial_g: float | None = None  # at loading, of the product that is there now
        self.trend: Trend | None = None
        self.points: list[Point] = []  # the latest believed ones
        self.change: Point | None = None  # the latest lasting change of load, and its size
        self._empty_g = max(EMPTY_G, 0.02 * (expected_g or 0.0))
        self._block: list[tuple[float, float]] = []
        self._stretch: list[Point] = []  # not believed, so far
        self._last: Point | None = None

    def add(self, drying_s: float, mass_g: float) -> Sequence[Point]:
        """Take a reading. Returns the points that have become believed: mostly none."""
        block = self._block
        if not block or drying_s - block[0][0] < BLOCK_S:
            block.append((drying_s, mass_g))
            return ()
        self._block = [(drying_s, mass_g)]
        times_s, masses_g = zip(*block, strict=True)
        return self.add_block(Point(median(times_s), median(masses_g)))

    def add_block(self, medians: Point) -> Sequence[Point]:
        """`add`, for the medians of the readings in `BLOCK_S`."""
        believed = self._judge(medians)
        if believed:
            self.points = [*self.points, *believed][-_MOST_RATE_POINTS:]
            # Across a long gap, the curve is no straight line.
            recent, oldest_s = self.points[-_TREND_POINTS:], medians.drying_s - LASTING_S
            while len(recent) > _STEADY_POINTS and recent[0].drying_s < oldest_s:
                del recent[0]
            self.trend = fit_trend(recent)
            self._stretch = []
        return believed

    def rate_g_per_s(self, trend: Trend) -> Interval:
        """Over three minutes, or up to eight if the loss is small beside the noise."""
        excess = trend.loss_error_g_per_s / max(_RATE_ERROR * trend.loss_g_per_s, 1e-9)
        if excess > 1:
            trend = fit_trend(self.points[-round(_TREND_POINTS * excess ** (2 / 3)) :])
        rate, error = trend.loss_g_per_s, Z90 * trend.loss_error_g_per_s
        return Interval(rate, rate - error, rate + error)

    def _judge(self, point: Point) -> Sequence[Point]:
        last, self._last = self._last, point
        if point.mass_g < self._empty_g:
            self._stretch = []
            return ()
        trend, stretch = self.trend, self._stretch
        if trend and not stretch and last is self.points[-1] and self._continues(trend, point):
            return (point,)
        if stretch and not self._continues(fit_trend(stretch[-_TREND_POINTS:]), point, stretch):
            stretch.clear()
        stretch.append(point)
        if len(stretch) < _STEADY_POINTS:
            return ()
        if trend is None:
            return self._begin(stretch)
        if self._continues(trend, stretch[0]):
            return stretch
        if point.drying_s - stretch[0].drying_s >= LASTING_S:
            return self._rescale(trend, stretch)
        return ()

    def _continues(self, trend: Trend, point: Point, behind: Sequence[Point] = ()) -> bool:
        """Whether drying alone can lead from a trend to this point."""
        gap_s = point.drying_s - trend.drying_s
        slack_g = 0.3 + 0.002 * trend.mass_g + 4 * trend.scatter_g
        if len(behind or self.points) < _STEADY_POINTS:
            # No rate is known yet.
            return abs(point.mass_g - trend.mass_g) <= 3 * slack_g + 0.001 * trend.mass_g * gap_s
        loss_g = max(trend.loss_g_per_s, 0.0) * gap_s
        # Meanwhile the drying may have stopped, or doubled, or begun again after a rest.
        most_g = 2 * loss_g + trend.mass_g * gap_s * 0.002 / 60
        return -slack_g <= trend.mass_g - point.mass_g <= most_g + slack_g

    def _begin(self, stretch: Sequence[Point]) -> Sequence[Point]:
        # A tray that went in late began to dry late, so the line is not followed far back.
        self.initial_g = fit_trend(stretch).mass_at(max(stretch[0].drying_s - BLOCK_S, 0.0))
        return stretch

    def _rescale(self, trend: Trend, stretch: list[Point]) -> Sequence[Point]:
        assert self.initial_g is not None
        start_s = stretch[0].drying_s
        now_g = fit_trend(stretch[:_TREND_POINTS]).mass_at(start_s)
        expected_g = trend.mass_at(min(start_s, trend.drying_s + LASTING_S))
        if now_g < _LEAST_SHARE * expected_g or expected_g <= 0:
            del stretch[1:-_TREND_POINTS]
            return ()
        self.change = Point(start_s, now_g - expected_g)
        self.initial_g *= now_g / expected_g
        self.points.clear()
        return stretch
