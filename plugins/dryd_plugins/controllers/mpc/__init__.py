"""`mpc`: offset-free predictive control that sees the recipe ahead and adapts to the dryer."""

from pydantic import Field

from dryd.api import Controller, ControllerPlugin, ControllerSetup, Options, hookimpl


class MpcOptions(Options):
    smoothing: float = Field(
        default=1.0, ge=1, le=20, description="Higher moves the heater more gently."
    )


def build(options: MpcOptions, setup: ControllerSetup) -> Controller:
    from dryd_plugins.controllers.mpc.controller import Mpc  # numpy, which listing plugins skips

    return Mpc(setup.model, setup.period_s, options.smoothing)


@hookimpl
def dryd_controllers() -> list[ControllerPlugin[MpcOptions]]:
    summary = "Predictive control that sees the recipe ahead and adapts to the dryer"
    return [ControllerPlugin("mpc", summary, MpcOptions, build, soft_start=False)]
