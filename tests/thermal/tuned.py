"""Physical dryers with the model from their own autotune."""

from functools import cache

from dryd.thermal.tuning.experiment import Experiment, Setting
from dryd.thermal.tuning.fit import fit_experiment
from testbed import physical_dryers
from testbed.fault_cases import Subject


def cold(kind):
    return physical_dryers.Dryer(physical_dryers.design(kind, 0), 0)


def experiment_on(dryer, ceiling_c=80, meddle=lambda dryer: None):
    """The finished experiment, and the hottest air."""
    experiment, setting, hottest_c = Experiment(ceiling_c), Setting(0, 0, 1), 0.0
    while setting := experiment.tick(dryer.seconds, dryer.read()[0], setting):
        meddle(dryer)
        dryer.step(*setting)
        hottest_c = max(hottest_c, dryer.air_c)
    return experiment, hottest_c


@cache
def tuned(kind):
    experiment, _ = experiment_on(cold(kind))
    return Subject(kind, cold(kind), fit_experiment(experiment.rows, experiment.check_from_s, 1, 1))
