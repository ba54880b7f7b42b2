"""Autotune as a run: the experiment on the dryer, then the fit and the tuning in a child."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from dryd.api import BadInput, Failed, Outcome, Problem, Readings, Sample, ThermalModel
from dryd.registry.controllers import tune_all
from dryd.safety.supervisor import Demand
from dryd.thermal.experiment import Experiment
from dryd.tick.program import Program, ProgramFault, ProgramStatus

Row = tuple[float, float, float]  # time, the heater from then on, temperature
Store = Callable[[ThermalModel], None]


def fit_and_store(
    rows: list[Row], fan: float, vent: float, period_s: float, store: Store | None
) -> ThermalModel:
    from dryd.thermal.identify import identify

    model = tune_all(replace(identify(*zip(*rows, strict=True)), fan=fan, vent=vent), period_s)
    if store is not None:
        store(model)
    return model


class AutotuneProgram(Program):
    def __init__(
        self, ceiling_c: float, fan: float, vent: float, period_s: float, store: Store | None
    ) -> None:
        """`store` is called in the child process, so it must be picklable."""
        super().__init__()
        self._experiment = Experiment(ceiling_c)
        self._fan, self._vent, self._period_s, self._store = fan, vent, period_s, store
        self._rows: list[Row] = []
        self._previous: tuple[float, float] | None = None
        self._time_s = 0.0
        self._label = ""
        self._measured = False

    def tick(
        self,
        time_s: float,
        sample: Sample,
        temperature_c: float | None,
        learn: bool,
        readings: Readings,
    ) -> Demand:
        self._time_s = time_s
        heater: float | None = 0.0
        if temperature_c is not None and not self._measured:
            if sample.door_open:
                raise ProgramFault(
                    Problem("autotune_failed", "The door was open. Keep it shut during autotune.")
                )
            # A sample tells what the heater really did after the one before it.
            if self._previous:
                self._rows.append((self._previous[0], sample.heater, self._previous[1]))
            self._previous = (time_s, temperature_c)
            try:
                heater = self._experiment.tick(time_s, temperature_c)
            except Failed as error:
                raise ProgramFault(Problem("autotune_failed", str(error))) from error
            self._measured = heater is None
        label = "fitting the model and tuning" if self._measured else self._experiment.phase
        if label != self._label:
            self._label = label
            self.news.append(("step", label))
        return Demand(heater or 0.0, self._fan, self._vent, None, heating=not self._measured)

    def job(self) -> Callable[[], Any] | None:
        if not self._measured or self.ended:
            return None
        return partial(
            fit_and_store, self._rows, self._fan, self._vent, self._period_s, self._store
        )

    def job_ended(self, result: Any, error: BaseException | None) -> None:
        if error is not None:
            detail = error if isinstance(error, BadInput | Failed) else repr(error)
            self.ended = (Outcome.FAULTED, f"no model was stored: {detail}")
            return
        self.measured_model = result
        self.ended = (
            Outcome.COMPLETED,
            f"full power gives a rise of {result.gain_c:.0f} °C, with a lag of "
            f"{result.air_lag_s:.0f} s after a delay of {result.dead_time_s:.0f} s; "
            f"the model fits to {result.rmse_c:.2f} °C RMS",
        )

    def status(self) -> ProgramStatus:
        left_s = None if self._measured else max(Experiment.LONGEST_S - self._time_s, 0)
        return ProgramStatus("running", 1, "autotune", self._label, None, left_s)
