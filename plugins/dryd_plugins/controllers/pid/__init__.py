"""`pid`: gains tuned from the thermal model for each airflow, unless they are typed."""

from dataclasses import replace
from typing import Literal, Self

from pydantic import Field, model_validator

from dryd.api import ControllerPlugin, ControllerSetup, Options, hookimpl
from dryd_plugins.controllers.pid.law import Pid
from dryd_plugins.controllers.pid.rules import Gains, cohen_coon, simc


class PidOptions(Options):
    rule: Literal["simc", "cohen-coon"] = Field("simc", description="How to tune from the model")
    kp: float | None = Field(None, gt=0, le=100, description="% of heater power per °C")
    ki: float | None = Field(None, ge=0, le=10, description="% per °C, per second")
    kd: float | None = Field(None, ge=0, le=10_000, description="% per °C/s")

    @model_validator(mode="after")
    def _gains_replace_the_rule(self) -> Self:
        if (self.kp, self.ki, self.kd) != (None, None, None):
            if self.kp is None or self.ki is None:
                raise ValueError("typed gains need both kp and ki (kd is 0 unless given)")
            if self.rule != "simc":
                raise ValueError("give either a rule or gains, not both")
        return self


def build(options: PidOptions, setup: ControllerSetup) -> Pid:
    if options.kp is None:
        return Pid(simc if options.rule == "simc" else cohen_coon, setup)
    # Typed gains are the whole method: they act on the command itself, alike at every airflow.
    gains = Gains(options.kp / 100, (options.ki or 0) / 100, (options.kd or 0) / 100)
    plain = replace(setup.model, power_exponent=1.0, power_curve=(), exhaust_share=0.0)
    return Pid(lambda model, period_s: gains, replace(setup, model=plain))


@hookimpl
def dryd_controllers() -> list[ControllerPlugin[PidOptions]]:
    return [ControllerPlugin("pid", "Incremental PID, tuned from the model", PidOptions, build)]
