"""For plugin authors: a simulated dryer, and checks of what dryd expects of each kind."""

from dryd.testing.contracts import (
    ContractError,
    check_controller,
    check_device,
    check_estimator,
    check_instrument,
    check_step,
)
from dryd.testing.runs import SimulatedRun, run_recipe

__all__ = [
    "ContractError",
    "SimulatedRun",
    "check_controller",
    "check_device",
    "check_estimator",
    "check_instrument",
    "check_step",
    "run_recipe",
]
