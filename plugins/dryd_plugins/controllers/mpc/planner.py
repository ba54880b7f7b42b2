"""Chooses the power ahead that best follows the setpoints ahead, through the airflows ahead.

The plan is the power, straight between knots that grow sparser with distance, which minimises the
sum of

    (air - setpoint)²  +  (smooth_s · d air/dt)²  +  (move_s² · slope · d power/dt)²

within the heater's range, where `slope` is how fast full power first warms the air. The second term
damps the approach to a step, and the third keeps noise out of the heater. Both are scaled by the
model, so one tuning suits light and heavy dryers.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from math import ceil

import numpy as np

from dryd.api import Airflow, Setpoints, ThermalModel
from dryd.thermal.horizon import Headroom, Horizon, load_per_degree
from dryd_plugins.controllers.mpc.qp import Vector, nearest_in_box
from dryd_plugins.controllers.mpc.temper import temper_for

SHOWN_STEP_C = 5.0
"""A hold is a treatment. A plan meets a step about half way, so no more of one is shown."""

KNOTS = 16
SLOPE_S = 20.0
NOTICE_S = 4.0  # for the observer to see that a door has shut
MOST_KEPT = 40  # problems


class _Grid:
    """The knots and the costs that suit one airflow."""

    def __init__(
        self, model: ThermalModel, here: ThermalModel, period_s: float, history: int, calm: float
    ) -> None:
        # Long enough to see the air through a large step, even on the way down.
        lag_s = min(0.6 * here.air_lag_s / (1 + here.wall_coupling), 200)
        length_s = 1.3 * here.dead_time_s + 30 + lag_s + 2 * here.element_lag_s
        self.horizon = horizon = Horizon(model, period_s, length_s, history)
        stride_s, strides = horizon.stride * period_s, np.arange(horizon.points)
        self.ends = horizon.stride * (strides + 1)
        last = max(horizon.points - 1 - int(here.dead_time_s / stride_s), 2)
        knots = np.unique(np.geomspace(3, 3 + last, KNOTS).round() - 3)
        self.shapes = np.array([np.interp(strides, knots, one) for one in np.eye(len(knots))]).T

        temper = temper_for(model)
        smooth_s = temper.smooth_s + temper.smooth_share * (here.element_lag_s + here.probe_lag_s)
        self.smooth = calm * smooth_s / stride_s
        slope_c_per_s = 1 / (SLOPE_S * load_per_degree(here, SLOPE_S))
        slope_c_per_s /= 1 + temper.element_filter * here.element_lag_s / SLOPE_S
        self.move = (calm * temper.move_s) ** 2 * slope_c_per_s / stride_s
        self.moves = self.move * np.diff(self.shapes, axis=0, prepend=0)
        self.held_s = NOTICE_S + 0.1 * here.probe_lag_s


class _Problem:
    """Without limits, the best plan is by_known @ known + by_target @ target + by_last * last."""

    def __init__(self, grid: _Grid, airflows: Sequence[Airflow], late: float) -> None:
        """`airflows` and `late` count in strides."""
        self._grid, self._stretches = grid, []
        ends = [each.periods for each in airflows[1:]] + [grid.horizon.points]
        for (begin, fan, vent), end in zip(airflows, ends, strict=True):
            if end > begin:
                usual = grid.horizon.chambers.at(fan, vent)
                delayed = replace(usual, delay=max(usual.delay + late, 0))
                self._stretches.append((end - begin, delayed))
        coasting, forced = grid.horizon.forecast(self._stretches, grid.shapes)
        slopes = grid.smooth**2 * np.diff(forced, axis=0).T

        def pull(air: Vector) -> Vector:
            return np.asarray(forced.T @ air + slopes @ np.diff(air, axis=0))

        self.hessian = pull(forced) + grid.moves.T @ grid.moves
        self.inverse = inverse = np.linalg.inv(self.hessian).astype(float)
        self.by_known, self.by_target = -inverse @ pull(coasting), inverse @ forced.T
        self.by_last = inverse @ grid.moves[0] * grid.move

    @cached_property
    def headroom(self) -> Headroom:
        return self._grid.horizon.headroom(self._stretches, self._grid.held_s)


class Planner:
    def __init__(self, model: ThermalModel, period_s: float, history: int, calm: float) -> None:
        self._model, self._period_s, self._history, self._calm = model, period_s, history, calm
        self._grids: dict[tuple[float, float], _Grid] = {}
        self._problems: dict[object, _Problem] = {}
        self._plan, self._top = np.zeros(0), 1.0
        self._asked: object = None
        self.look_ahead((Airflow(0, model.fan, model.vent),), 0, 0)

    def look_ahead(self, airflows: Sequence[Airflow], air_late: int, heat_late: int) -> None:
        """The air follows each new setting, and the heat arrives, so many periods behind time."""
        if self._asked == (airflows, heat_late):
            return
        self._asked = airflows, heat_late
        _, fan, vent = airflows[0]
        if (grid := self._grids.get((fan, vent))) is None:
            here = self._model.at(fan, vent)
            grid = _Grid(self._model, here, self._period_s, self._history, self._calm)
            self._grids[fan, vent] = grid
        stride, points = grid.horizon.stride, grid.horizon.points
        later = (Airflow(ceil((n + air_late) / stride), *air) for n, *air in airflows[1:])
        seen = (airflows[0], *(each for each in later if each.periods < points))
        if (problem := self._problems.get((seen, heat_late))) is None:
            if len(self._problems) >= MOST_KEPT:
                self._problems.clear()
            problem = self._problems[seen, heat_late] = _Problem(grid, seen, heat_late / stride)
        self._grid, self._problem = grid, problem

    def power(
        self, known: Vector, last: float, top: float, setpoints_c: Setpoints, offset_c: float
    ) -> float:
        """The first move, 0 to `top`, of the best plan for the setpoints plus the offset."""
        problem = self._problem
        ends, now_c = self._grid.ends, float(setpoints_c[0])
        ahead_c = np.asarray(setpoints_c).take(ends, mode="clip") - now_c
        pace_c = abs(setpoints_c[min(len(setpoints_c) - 1, 1)] - now_c)
        shown_c = SHOWN_STEP_C + pace_c * ends if pace_c else SHOWN_STEP_C
        ahead_c = np.minimum(np.maximum(ahead_c, -shown_c), shown_c)
        plan: Vector = problem.by_target.dot(ahead_c + (now_c + offset_c - self._model.ambient_c))
        plan += problem.by_known.dot(known) + problem.by_last * last
        powers = plan.tolist()
        if min(powers) < 0 or max(powers) > top:
            guess = self._plan / self._top * top if len(self._plan) == len(plan) else plan
            plan = nearest_in_box(problem.hessian, problem.inverse, plan, top, guess)
        self._plan, self._top = plan, top
        return plan.item(0)

    def most_power(self, known: Vector, peak_c: float) -> float:
        """That keeps the air under this peak, if it is cut as soon as a reading could show why."""
        return self._problem.headroom.power(known, peak_c - self._model.ambient_c)
