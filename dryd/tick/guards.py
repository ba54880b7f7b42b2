"""Keeps a plugin's mistakes from spreading: a controller's are faults, an estimator's are not."""

import math
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from dryd.api import (
    AirflowAware,
    Batch,
    Controller,
    Estimate,
    Estimator,
    Observation,
    Outlook,
    Problem,
    Setpoints,
    Situation,
)
from dryd.tick.program import ProgramFault

T = TypeVar("T")
PLUGIN_ERRORS = (Exception, SystemExit)
HUNG = TimeoutError("it held up a tick for over 2 s, so dryd had to restart")


def describe(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}"[:500]


def plugin_fault(kind: str, name: str, error: BaseException) -> Problem:
    return Problem(
        f"{kind}_failed",
        f"The {kind} {name!r} failed ({describe(error)}). Check that plugin and its options.",
    )


class GuardedController:
    def __init__(self, name: str, controller: Controller) -> None:
        self.name = name
        self._controller = controller
        self._aware = controller if isinstance(controller, AirflowAware) else None
        self._stepped = False

    def take_over(
        self, temperature_c: float, holding: float, unheated_periods: int, situation: Situation
    ) -> None:
        """Start afresh from this power, knowing of the lack of heat that is still on its way."""
        try:
            if self._aware:
                self._aware.foresee(situation)
            self._controller.start(temperature_c, holding)
            for _ in range(unheated_periods):
                self._controller.step(temperature_c, (temperature_c,))
                self._controller.applied(0.0, learn=False)
        except PLUGIN_ERRORS as error:
            raise ProgramFault(plugin_fault("controller", self.name, error)) from error
        self._stepped = False

    def control(
        self,
        temperature_c: float,
        setpoints_c: Setpoints,
        situation: Situation,
        applied: float,
        learn: bool,
    ) -> float:
        try:
            if self._stepped:
                self._controller.applied(applied, learn=learn)
            if self._aware:
                self._aware.foresee(situation)
            heater = float(self._controller.step(temperature_c, setpoints_c))
            if not 0 <= heater <= 1:
                raise ValueError(f"it asked for a heater output of {heater}, not 0 to 1")
        except PLUGIN_ERRORS as error:
            raise ProgramFault(plugin_fault("controller", self.name, error)) from error
        self._stepped = True
        return heater

    def report(self) -> Mapping[str, float]:
        try:
            values = {str(key): float(x) for key, x in self._controller.diagnostics().items()}
        except PLUGIN_ERRORS as error:
            raise ProgramFault(plugin_fault("controller", self.name, error)) from error
        return {key: value for key, value in values.items() if math.isfinite(value)}


class GuardedEstimator:
    """After its first error, the estimator is off and every answer is "unknown"."""

    def __init__(self, name: str, estimator: Estimator | None) -> None:
        self.name = name
        self.problem: Problem | None = None
        self.refit_problem: Problem | None = None
        self._estimator = estimator
        self._checked: Estimate | None = None

    def switch_off(self, error: BaseException) -> None:
        self._estimator = None
        self.problem = self.problem or Problem(
            "estimator_failed",
            f"The estimator {self.name!r} failed ({describe(error)}) and is switched off. Masses "
            "are still logged, but steps that wait for a moisture will run to their time limit.",
        )

    def call(self, use: Callable[[Estimator], T]) -> T | None:
        if self._estimator is not None:
            try:
                return use(self._estimator)
            except PLUGIN_ERRORS as error:
                self.switch_off(error)
        return None

    def estimate(self, seen: Observation, outlook: Callable[[], Outlook]) -> Estimate | None:
        def use(estimator: Estimator) -> Estimate | None:
            estimator.observe(seen)
            estimate = estimator.estimate(outlook)
            if estimate is not self._checked and estimate is not None:
                _check(estimate)
                self._checked = estimate
            return estimate

        return self.call(use)

    def observe(self, seen: Observation) -> None:
        self.call(lambda estimator: estimator.observe(seen))

    def weighed(self, batch: Batch) -> None:
        self.call(lambda estimator: estimator.weighed(batch))

    def refit(self) -> Callable[[], Any] | None:
        return None if self.refit_problem else self.call(lambda estimator: estimator.refit())

    def refit_failed(self, error: BaseException) -> None:
        """The estimator goes on without its slow work, since measurements need none."""
        self.refit_problem = Problem(
            "forecast_failed",
            f"The estimator {self.name!r} could not refit ({describe(error)}), and will not try "
            "again. The time left may be wrong, but steps still end on the weighings.",
        )

    def refitted(self, result: Any) -> None:
        self.call(lambda estimator: estimator.refitted(result))


def _check(estimate: Estimate) -> None:
    intervals = (estimate.moisture_db, estimate.rate_g_per_s, estimate.time_to_target_s)
    values = [
        *estimate.confirmed_db.values(),
        *(v for i in intervals if i for v in (i.value, i.low, i.high)),
    ]
    if not all(map(math.isfinite, values)):
        raise ValueError("its estimate is not a number")
