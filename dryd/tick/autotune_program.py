"""Autotune as a run: the experiment on the dryer, then the fit and the tuning in a child."""

from collections.abc import Callable
from functools import partial
from typing import Any

from dryd.api import (
    BadInput,
    Capabilities,
    Failed,
    Inhibit,
    Outcome,
    Problem,
    Readings,
    Sample,
    ThermalModel,
)
from dryd.registry.controllers import tune_all
from dryd.safety.supervisor import Demand
from dryd.thermal.tuning.experiment import LONGEST_S, Experiment, Row, Setting
from dryd.tick.program import Program, ProgramFault, ProgramStatus

Store = Callable[[ThermalModel], None]


def fit_and_store(
    rows: list[Row], check_from_s: float, home: Setting, period_s: float, store: Store | None
) -> ThermalModel:
    from dryd.thermal.tuning.fit import fit_experiment  # scipy, which the daemon does not import

    model = tune_all(fit_experiment(rows, check_from_s, home.fan, home.vent), period_s)
    if store is not None:
        store(model)
    return model


class AutotuneProgram(Program):
    def __init__(
        self, ceiling_c: float, fan: float, vent: float, device: Capabilities, store: Store | None
    ) -> None:
        """`store` is called in the child process, so it must be picklable."""
        super().__init__()
        self.experiment = Experiment(ceiling_c, fan, vent, device.fan, device.vent)
        self._home = self._setting = Setting(0.0, fan, vent)
        self._period_s, self._store = device.period_s, store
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
        setting = self._setting._replace(heater=0.0)
        if temperature_c is not None and not self._measured:
            if sample.door_open:
                raise ProgramFault(
                    Problem("autotune_failed", "The door was open. Keep it shut during autotune.")
                )
            starved = Inhibit.NO_AIRFLOW in sample.inhibits
            applied = Setting(sample.heater, sample.fan, sample.vent)
            try:
                asked = self.experiment.tick(time_s, temperature_c, applied, starved)
            except Failed as error:
                raise ProgramFault(Problem("autotune_failed", str(error))) from error
            self._measured, self._setting = asked is None, asked or self._home
            setting = self._setting
        label = "fitting the model and tuning" if self._measured else self.experiment.phase
        if label != self._label:
            self._label = label
            self.news.append(("step", label))
        return Demand(*setting, None, heating=not self._measured)

    def job(self) -> Callable[[], Any] | None:
        if not self._measured or self.ended:
            return None
        rows, check_from_s = self.experiment.rows, self.experiment.check_from_s
        return partial(fit_and_store, rows, check_from_s, self._home, self._period_s, self._store)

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
        left_s = None if self._measured else self.experiment.left_s()
        longest_s = None if self._measured else max(LONGEST_S - self._time_s, 0)
        return ProgramStatus("running", 1, "autotune", self._label, left_s, longest_s)
