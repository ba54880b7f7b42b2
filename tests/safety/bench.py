"""Dryers for the supervisor's tests: a simulated one under control, and one fed by hand."""

from dataclasses import replace

from dryd.api import Sample, ThermalModel
from dryd.safety.supervisor import Demand, Supervisor
from dryd_plugins.devices.simulator.options import PAPER_PLANT
from testbed.bench import Bench, steps

CABINET = ThermalModel(100, 240, 15, 30, 10, wall_coupling=0.4, power_exponent=1.1, ambient_c=20)
SOUND = Sample(1, 0, (), fan=1.0, vent=1.0, contactor=True, contactor_closed=True, airflow=True)
HEAT = Demand(0.3, 1.0, 1.0, 60.0, heating=True)
IDLE = Demand(0.0, 0.0, 1.0, None, heating=False)


def running(plant, *plan, model=None, controller="pid", supervised=True, head="", **options):
    return Bench(plant, **options).start(
        head + steps(*plan), model or plant, controller, supervised
    )


def holding(plant=PAPER_PLANT, setpoint_c=60.0, **options):
    """A simulated dryer, 15 minutes into a hold."""
    return running(plant, f"hold: {setpoint_c}, for: 9 h", **options).run(900)


class ByHand:
    def __init__(self, model=None, limit_c=90):
        self.supervisor = Supervisor(model, limit_c)
        self.time_s = 0

    def tick(self, *probes_c, demand=HEAT, times=1, **changes):
        for _ in range(times):
            self.time_s += 1
            sample = replace(SOUND, **changes)
            self.temperature_c = self.supervisor.observe(self.time_s, sample, probes_c)
            verdict = self.supervisor.judge(demand)
        return verdict

    @property
    def fault(self):
        return self.supervisor.fault and self.supervisor.fault.code

    @property
    def alarms(self):
        return [alarm.code for alarm in self.supervisor.alarms]
