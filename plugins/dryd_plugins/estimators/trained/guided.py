"""Follows a trained model through a run, until weighings take over and correct it.

With nothing weighed, the model's answer stands alone. It may end a run only if the model has no
doubts on it and the run has kept within its ranges, and then by the wet end of its interval.
Once anything is weighed, the model's curves guide the kinetics estimator as earlier runs would,
and only measurements end the run.
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from dryd.api import BadInput, Batch, Estimate, Interval, Observation, Outlook, Product
from dryd.api.estimator import Z90
from dryd.drying.conditions import FAN, INITIAL, TEMPERATURE, Value
from dryd.drying.trained.model import MOISTURE, Model
from dryd_plugins.estimators.kinetics.estimator import Kinetics
from dryd_plugins.estimators.trained.steady_curves import SteadyCurves

SAMPLE = "model"
_UPDATE_S = 5.0
_LOOK_AHEAD_S = 60.0
_LEAST_ERROR = 0.02
# How far a new batch's progress may differ from the model's, as a share of it. These are chosen.
_SURE_PACE, _UNSURE_PACE = 0.03, 0.25
_AIR_SLACK_C = 1.0
_SPEED_SLACK = 0.1
_STRAY_SHARE = 0.05  # of the drying time that the air may spend outside the range, as at loading


class Guided:
    def __init__(self, model: Model, product: Product, given: Mapping[str, Value]) -> None:
        values = _conditions(model, product, given)
        self._doubts = [*model.outside(values), *model.doubts]
        self._steady_curves = _steady_curves(model, product, values, self._doubts)
        self._model, self._scale = model, model.scale(values) or 1.0
        self._product, self._speed_m_s = product, float(values.get("air_speed", 0.0))
        # Where the speed is unknown, only the trained setting, or else full fan, may give it.
        self._fan = float(values.get(FAN, 100.0 if self._speed_m_s else 0.0)) / 100
        self._kinetics: Kinetics | None = None
        self._batch = Batch()
        self._progress = self._steady_curves.start
        self._per_s = 0.0
        self._air_c: float | None = None
        self._moved_s = self._strayed_s = 0.0
        self._strays = self._exhausted = False
        self._estimate: Estimate | None = None
        self._looked: tuple[float, Interval | None] = (-math.inf, None)

    def observe(self, observation: Observation) -> None:
        now_s, air_c = observation.drying_s, observation.temperature_c
        if self._kinetics is None and air_c is not None:
            earlier = self._steady_curves.as_earlier_runs(air_c, self._product.thickness_mm)
            self._kinetics = Kinetics(self._product, earlier)
            self._kinetics.weighed(self._batch)
        if self._kinetics:
            self._kinetics.observe(observation)
        self._air_c = self._air_c if air_c is None else air_c
        if self._air_c is None or (step_s := now_s - self._moved_s) < _UPDATE_S:
            return
        before, air = self._progress, self._steady_curves.air
        self._progress, self._exhausted = self._steady_curves.after(before, self._air_c, step_s)
        self._per_s, self._moved_s = (self._progress - before) / step_s, now_s
        self._strays = air is not None and not (
            air_c is not None and air.low - _AIR_SLACK_C <= air_c <= air.high + _AIR_SLACK_C
        )
        if self._speed_m_s and observation.air_speed_m_s is not None:
            self._strays |= abs(observation.air_speed_m_s / self._speed_m_s - 1) > _SPEED_SLACK
        elif self._fan and observation.fan is not None:
            self._strays |= abs(observation.fan / self._fan - 1) > _SPEED_SLACK
        self._strayed_s += step_s * self._strays
        self._estimate = None

    def weighed(self, batch: Batch) -> None:
        self._batch = batch
        if self._kinetics:
            self._kinetics.weighed(batch)

    def refit(self) -> Callable[[], Any] | None:
        return self._kinetics.refit() if self._kinetics else None

    def refitted(self, result: Any) -> None:
        if self._kinetics:
            self._kinetics.refitted(result)

    def estimate(self, outlook: Callable[[], Outlook]) -> Estimate | None:
        measured = self._kinetics.estimate(outlook) if self._kinetics else None
        if measured and measured.moisture_db:
            return measured
        self._estimate = self._estimate or self._modelled(outlook)
        if measured is None:
            return self._estimate
        return replace(self._estimate, confirmed_db={}, rounds=measured.rounds, note=measured.note)

    def _reasons(self) -> list[str]:
        reasons, air = list(self._doubts), self._steady_curves.air
        if air is None:
            reasons.append("it does not know the air's temperature")
        elif self._strays or self._strayed_s > _STRAY_SHARE * self._moved_s:
            speed = f" at {self._speed_m_s:g} m/s" if self._speed_m_s else ""
            speed = speed or f" at {self._fan:.0%} fan" * bool(self._fan)
            reasons.append(f"the air has been outside the trained {air.span}{speed}")
        if self._exhausted:
            reasons.append("the run has outlasted the trained curves")
        return reasons

    def _modelled(self, outlook: Callable[[], Outlook]) -> Estimate:
        reasons, steady = self._reasons(), self._steady_curves
        pace = _UNSURE_PACE if reasons else _SURE_PACE

        def doubt(progress: float) -> float:
            error = self._model.relative_error(MOISTURE, math.exp(-progress) / self._scale)
            return Z90 * math.hypot(max(error, _LEAST_ERROR), pace * (progress - steady.start))

        if self._moved_s - self._looked[0] >= _LOOK_AHEAD_S:
            ahead, times_s = outlook(), []
            if ahead.target_db:
                goal = -math.log(ahead.target_db)
                goals = (goal - doubt(goal), goal, goal + doubt(goal))
                setpoints = ahead.setpoints or ((0.0, self._air_c),)
                times_s = steady.time_to(self._progress, goals, setpoints)
            if len(times_s) == 2:  # the late end lies past the curves: mirror the early one
                times_s.append(times_s[1] + 2 * (times_s[1] - times_s[0]))
            found = Interval(times_s[1], times_s[0], times_s[2]) if len(times_s) == 3 else None
            self._looked = (self._moved_s, found)
        gone_s, left = self._moved_s - self._looked[0], self._looked[1]
        left = left and Interval(*(max(s - gone_s, 0) for s in (left.value, left.low, left.high)))

        moisture_db, spread = math.exp(-self._progress), math.exp(doubt(self._progress))
        dry_g = (self._product.mass_g or 0.0) / (1 + math.exp(-steady.start))
        rate, unsure = dry_g * moisture_db * self._per_s, spread * math.exp(Z90 * pace)
        return Estimate(
            moisture_db=Interval(moisture_db, moisture_db / spread, moisture_db * spread),
            provisional=True,
            confirmed_db={} if reasons else {SAMPLE: moisture_db * spread},
            # A rate steers the heater, so it needs the same trust as an answer that ends a run.
            rate_g_per_s=Interval(rate, rate / unsure, rate * unsure)
            if rate and not reasons
            else None,
            time_to_target_s=left,
            note=(
                f"from the model alone, which cannot end the run: {'; '.join(reasons)}"
                if reasons
                else "from the model alone: weigh a sample to check it"
            ),
        )


def _conditions(model: Model, product: Product, given: Mapping[str, Value]) -> dict[str, Value]:
    """The options', or else the recipe's product's. The temperature is measured."""
    named = {model.input(name).name for name in given}
    if TEMPERATURE in named:
        raise BadInput("the air's temperature is measured: leave it out of the estimator's inputs")
    stated = {
        "thickness": product.thickness_mm,
        INITIAL: product.moisture_db,
        "mass": product.mass_g,
    }
    usable = {n: v for n, v in stated.items() if v and n not in named and model.find(n)}
    try:
        values = model.conditions({**usable, **given}, but=TEMPERATURE)
    except BadInput as error:
        raise BadInput(f"{error}. Inputs come from the recipe's product: and estimator:") from None
    if model.scale(values) is None:
        raise BadInput("this model predicts the moisture ratio: give the product a `moisture:`")
    return values


def _steady_curves(
    model: Model, product: Product, values: dict[str, Value], doubts: list[str]
) -> SteadyCurves:
    """At the nearest trained conditions, since a network can give anything outside them."""
    ranged = (each for each in model.inputs if each.name in values and not each.levels)
    near = values | {e.name: min(max(float(values[e.name]), e.low), e.high) for e in ranged}
    scale = model.scale(values) or 1.0
    if not model.ratio and INITIAL in values:
        scale = float(values[INITIAL]) / float(near[INITIAL])
    elif not model.ratio and product.moisture_db:
        air = model.find(TEMPERATURE)
        start_db = float(model.moisture({**near, TEMPERATURE: air and air.low}, np.zeros(1))[0])
        if abs(product.moisture_db - start_db) > 0.05 * start_db > 0:
            scale = product.moisture_db / start_db
            doubts.append(f"its curves start at {start_db:.3g} db, and this product does not")
    return SteadyCurves(model, near, scale)
