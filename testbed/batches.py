"""Dries the simulated batch under one step, an estimator and the load cell, with no daemon."""

from dataclasses import dataclass, field

from dryd.api import Observation, Outlook, Product, Progress, StepInput
from dryd.weighing.scale import Scale
from dryd_plugins.devices.simulator.sensors import SCALE
from testbed.board_host import Host


@dataclass
class Dried:
    """The truth, and what was made of it, in each second since loading."""

    moisture_db: list = field(default_factory=list)
    rate_g_per_s: list = field(default_factory=list)
    setpoint_c: list = field(default_factory=list)
    observations: list = field(default_factory=list)
    estimates: list = field(default_factory=list)
    done: bool = False


def dry(step, build_estimator, *inject, calibration=SCALE, pause_every_s=None, **options):
    host = Host(*inject, **options)
    batch = host.board.options
    estimator = build_estimator(Product(None, batch.mass_g, batch.moisture_db, batch.thickness_mm))
    plan, scale, dried = step.plan(), Scale(calibration), Dried()
    setpoint_c = plan.setpoints[0][1]
    for _ in range(400):
        host.control(setpoint_c)

    def outlook():
        return Outlook(plan.target_db, ((0.0, setpoint_c),), plan.rate_g_per_s, plan.ends_between_c)

    for second in range(1, int(plan.longest_s)):
        pause = bool(pause_every_s) and second % pause_every_s == 0
        host.control(setpoint_c, loaded=True, weighing_pause=pause)
        sample = host.sample
        air_c = sample.probes[0].temperature_c
        mass_g = scale.read(second, sample, air_c)
        observation = Observation(second, air_c, mass_g, door_open=bool(sample.door_open))
        estimate = advance(estimator, observation, outlook)
        output = step.tick(StepInput(second, air_c, estimate))
        setpoint_c = output.setpoint_c
        dried.moisture_db.append(host.dryer.batch.moisture_db)
        dried.rate_g_per_s.append(host.dryer.batch.evaporation_g_s)
        dried.setpoint_c.append(setpoint_c)
        dried.observations.append(observation)
        dried.estimates.append(estimate)
        if output.progress is Progress.DONE:
            dried.done = True
            break
    return dried


def advance(estimator, observation, outlook):
    """One tick, with any refit done on the spot."""
    estimator.observe(observation)
    if job := estimator.refit():
        estimator.refitted(job())
    return estimator.estimate(outlook)
