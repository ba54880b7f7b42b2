"""The `kinetics` estimator: moisture, rate and time to target from a learnt drying curve."""

from dryd.api import Estimator, EstimatorPlugin, EstimatorSetup, Options, hookimpl


class KineticsOptions(Options):
    earlier_runs: bool = True  # learn from earlier real runs of the same product


def build(options: KineticsOptions, setup: EstimatorSetup) -> Estimator:
    from dryd_plugins.estimators.kinetics.estimator import (
        Kinetics,  # numpy, which checking a recipe does not need
    )

    return Kinetics(setup.product, setup.past if options.earlier_runs else ())


@hookimpl
def dryd_estimators() -> list[EstimatorPlugin[KineticsOptions]]:
    summary = "Moisture, drying rate and time to target, between and beyond weighings"
    return [EstimatorPlugin("kinetics", summary, KineticsOptions, build)]
