"""The `gravimetric` estimator: moisture as last weighed, with no model."""

from dryd.api import Estimator, EstimatorPlugin, EstimatorSetup, Options, hookimpl
from dryd_plugins.estimators.gravimetric.gravimetry import Gravimetry


def build(options: Options, setup: EstimatorSetup) -> Estimator:
    return Gravimetry(setup.product)


@hookimpl
def dryd_estimators() -> list[EstimatorPlugin[Options]]:
    summary = "Moisture as last weighed, by load cell or by hand"
    return [EstimatorPlugin("gravimetric", summary, Options, build)]
