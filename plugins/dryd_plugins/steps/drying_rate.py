"""`drying_rate: R` moves the setpoint, `between` two bounds, to keep the water leaving at R.

The logarithm of the rate is nearly linear in the air's temperature, whatever the product and
the size of the batch, so one loop on that logarithm needs no tuning. As the product dries, it needs
ever hotter air for the same rate; a second integrator learns that drift, so the rate does not lag.
"""

import math
from typing import Annotated, Self

from pydantic import Field, model_validator

from dryd.api import (
    BadInput,
    Interval,
    Json,
    Progress,
    StepInput,
    StepOutput,
    StepPlan,
    StepPlugin,
    StepSetup,
    hookimpl,
    units,
)
from dryd_plugins.steps.base import Setpoint
from dryd_plugins.steps.until import Until, UntilOptions

_C_PER_LOG_RATE = 25.0  # a degree changes the rate by about 4 %
_LOOP_S = 220.0
_LEAD_S = 160.0  # makes up for the lag of the air, the product and the estimate
_DRIFT_S = 600.0
_LARGEST_ERROR = 0.1  # a larger one is mostly a batch still warming up: chasing it overshoots
_LONGEST_GAP_S = 180.0  # one estimate counts for no longer than this, however rare they are
_FOLLOWING_C = 3.0
_SLEW_C_PER_S = 2 / 60


class DryingRateOptions(UntilOptions):
    drying_rate: Annotated[units.MassRate, Field(gt=0)]
    between: tuple[Setpoint, Setpoint]

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.until is None:
            raise BadInput("drying_rate needs an end, such as until: 12 % wb with at_most: 12 h")
        if self.between[0] >= self.between[1]:
            raise BadInput("'between' needs the cooler temperature first, such as [40 °C, 65 °C]")
        return self


class DryingRate:
    """While the rate is unknown, the setpoint stays where it is."""

    def __init__(self, options: DryingRateOptions, setup: StepSetup) -> None:
        self._options = options
        self._until = Until(options)
        self._wanted_c = self._setpoint_c = self._bounded(setup.previous_c or 0.0)
        self._drift_c_per_s = self._lead_c = 0.0
        self._shortfall: float | None = None  # of the rate's logarithm, smoothed
        self._elapsed_s = 0.0
        self._moisture_db: float | None = None
        self._rate: tuple[float, Interval | None] = (0.0, None)  # when it last changed, to what

    def _bounded(self, temperature_c: float) -> float:
        low_c, high_c = self._options.between
        return min(max(temperature_c, low_c), high_c)

    def plan(self) -> StepPlan:
        options = self._options
        low_c, high_c = options.between
        return self._until.describe(
            StepPlan(
                f"Dry at {options.drying_rate * 60:.3g} g/min, {low_c:.4g} to {high_c:.4g} °C,",
                options.at_most or 0.0,
                high_c,
                ((0.0, self._setpoint_c),),
                ends_between_c=options.between,
                rate_g_per_s=options.drying_rate,
            )
        )

    def tick(self, now: StepInput) -> StepOutput:
        rate = now.estimate.rate_g_per_s if now.estimate else None
        changed_s, last = self._rate
        if rate is None:
            self._rate, self._lead_c = (now.elapsed_s, None), 0.0
        elif rate != last:
            self._rate = (now.elapsed_s, rate)
            self._steer(rate.value, min(now.elapsed_s - changed_s, _LONGEST_GAP_S), now)
        most_c = _SLEW_C_PER_S * max(now.elapsed_s - self._elapsed_s, 0.0)
        gap_c = self._bounded(self._wanted_c + self._lead_c) - self._setpoint_c
        self._setpoint_c += min(max(gap_c, -most_c), most_c)
        self._elapsed_s = now.elapsed_s
        progress = Progress.DONE if self._until.met(now) else Progress.RUNNING
        return StepOutput(self._setpoint_c, progress)

    def _scale_drift(self, moisture: Interval | None) -> None:
        """The drift quickens as the water runs out.

        With the surface and the inside in series, the rate goes as 1 / (a + b / M). While the
        surface is most of the resistance, the slope of its logarithm goes as 1 / M².
        """
        before_db, self._moisture_db = self._moisture_db, moisture.value if moisture else None
        if before_db and self._moisture_db and 0.8 < before_db / self._moisture_db < 1.25:
            self._drift_c_per_s *= (before_db / self._moisture_db) ** 2

    def _steer(self, rate_g_per_s: float, span_s: float, now: StepInput) -> None:
        self._scale_drift(now.estimate.moisture_db if now.estimate else None)
        shortfall = math.log(self._options.drying_rate / max(rate_g_per_s, 1e-12))
        shortfall = min(max(shortfall, -1.0), 1.0)
        error = min(max(shortfall, -_LARGEST_ERROR), _LARGEST_ERROR)
        behind_c = self._wanted_c - now.temperature_c
        if abs(behind_c) > _FOLLOWING_C and behind_c * error > 0:
            return  # the air has yet to follow, as behind an open door
        low_c, high_c = self._options.between
        push_c_per_s = _C_PER_LOG_RATE * error / _LOOP_S
        self._lead_c = push_c_per_s * _LEAD_S
        past = shortfall if self._shortfall is None else self._shortfall
        self._shortfall = past + (shortfall - past) * span_s / _DRIFT_S
        if self._wanted_c == low_c:
            # In steady air the rate's own fall shows the drift, ready for leaving this bound.
            self._drift_c_per_s = max(_C_PER_LOG_RATE * (shortfall - past) / _DRIFT_S, 0.0)
        elif abs(error) < _LARGEST_ERROR or error * self._drift_c_per_s < 0:
            self._drift_c_per_s += push_c_per_s * span_s / _DRIFT_S
        move_c = (push_c_per_s + self._drift_c_per_s) * span_s
        self._wanted_c = self._bounded(self._wanted_c + move_c)
        if self._wanted_c == high_c:
            # Forgotten slowly, so that noise does not pull the setpoint off this bound.
            self._drift_c_per_s *= 1 - span_s / _DRIFT_S
            self._lead_c = 0.0

    def save(self) -> Json:
        loop = [self._wanted_c, self._setpoint_c, self._drift_c_per_s, self._elapsed_s]
        return [loop, self._until.save()]

    def restore(self, state: Json) -> None:
        (self._wanted_c, self._setpoint_c, self._drift_c_per_s, self._elapsed_s), until = state
        self._rate = (self._elapsed_s, None)
        self._until.restore(until)


@hookimpl
def dryd_steps() -> list[StepPlugin[DryingRateOptions]]:
    summary = "Move the setpoint so that water leaves at a steady rate"
    return [StepPlugin("drying_rate", summary, DryingRateOptions, DryingRate)]
