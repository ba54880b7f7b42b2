"""A controller and the supervisor on the simulated board, ticked as the daemon ticks them."""

import json
import sys
from collections import Counter
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

import dryd
from dryd.api import PREVIEW_PERIODS, Command, Sample, ThermalModel
from dryd.board import HostReceiver, encode
from dryd.safety.supervisor import Demand, Supervisor
from dryd_plugins.devices.simulator import SimulatedBoard, SimulatorOptions

sys.path.append(str(Path(__file__).parents[1] / "control"))
from dryers import PAPER, random_design
from trials import step_test

LIMIT_C = 90.0
OFF = np.nan  # in a plan: the recipe has the heater off


def plant_of(design):
    shared = {name: value for name, value in vars(design).items() if hasattr(PAPER_PLANT, name)}
    return ThermalModel(**shared, dead_time_s=design.delay_s)


PAPER_PLANT = SimulatorOptions().plant


@cache
def dryer(seed):
    """A referee dryer, and the model identified from its step test. None is the paper's."""
    design = PAPER if seed is None else random_design(seed)
    return plant_of(design), dryd.identify(*step_test(design))


def misjudged(model, gain=1.0, delay=1.0, lag=1.0, room_c=0.0):
    """The same dryer with more or less of each, as on another day."""
    return replace(
        model,
        gain_c=model.gain_c * gain,
        dead_time_s=model.dead_time_s * delay,
        element_lag_s=model.element_lag_s * delay,
        air_lag_s=model.air_lag_s * lag,
        ambient_c=model.ambient_c + room_c,
    )


def plan(*corners):
    """A setpoint for each second, from (minute, °C) corners."""
    minutes, celsius = zip(*corners, strict=True)
    return np.interp(np.arange(round(minutes[-1] * 60)) / 60, minutes, celsius)


class Rig:
    """Can be deep-copied. `air_c`, `reading_c` and `power` hold the truth of each second."""

    def __init__(self, plant, model, setpoints_c, controller="pid", supervised=True, **options):
        quiet = {"probes": 1, "mass_g": 0, "load_cell": False, "humidity": False}
        self.board = SimulatedBoard(SimulatorOptions(plant=plant, **quiet | options))
        self.model = model
        self.supervisor = Supervisor(model if supervised else None, LIMIT_C)
        self.controller = dryd.make_controller(controller, model)
        self.setpoints_c = np.pad(np.asarray(setpoints_c, float), (0, PREVIEW_PERIODS), "edge")
        self._ahead_c = _through_rests(self.setpoints_c)
        self.fan = self.vent = 1.0
        self.door_expected = self.weighing_pause = self.loaded = self.reset_faults = False
        self.silent = False  # the host hears and says nothing
        self.air_c, self.reading_c, self.power = [], [], []
        self.alarms = Counter()  # seconds of each
        self.verdict = self.fault_s = None
        self._receiver = HostReceiver()

    @property
    def time_s(self):
        return self.board.time_s

    @property
    def fault(self):
        return self.supervisor.fault and self.supervisor.fault.code

    def inject(self, fault, lasting_s=None, after_s=0):
        lasting = "forever" if lasting_s is None else f"{lasting_s}s"
        self.board.inject(f"{fault}@{self.time_s + after_s}s+{lasting}")

    def restart(self):
        """A new supervisor, from what the old one stored."""
        state = json.loads(json.dumps(self.supervisor.save()))
        self.supervisor = Supervisor(None, LIMIT_C)
        self.supervisor.restore(state)
        self.supervisor.use_model(self.model)

    def run(self, seconds, until_fault=False):
        for _ in range(seconds):
            messages = self._receiver.feed(self.board.step())
            sample = messages[-1] if messages and isinstance(messages[-1], Sample) else None
            self.air_c.append(self.board.dryer.air_c)
            self.power.append(self.board.dryer.power)
            self.reading_c.append((sample and sample.probes[0].temperature_c) or np.nan)
            if sample and not self.silent:
                self.board.feed(encode(self._tick(sample)))
            if self.supervisor.fault and self.fault_s is None:
                self.fault_s = self.time_s
            if until_fault and self.supervisor.fault:
                break
        return self

    def errors_c(self, start_s=0, end_s=None):
        """The true air less its setpoint."""
        return (np.array(self.air_c) - self.setpoints_c[: len(self.air_c)])[start_s:end_s]

    def _tick(self, sample):
        now = self.time_s - 1
        probes_c = [probe.temperature_c for probe in sample.probes]
        temperature_c = self.supervisor.observe(self.time_s, sample, probes_c)
        setpoint_c = float(self.setpoints_c[now])
        heating = setpoint_c == setpoint_c
        heater = 0.0
        if temperature_c is not None:
            if self.verdict:
                self.controller.applied(sample.heater, learn=self.verdict.learn)
            ahead_c = self._ahead_c[now : now + PREVIEW_PERIODS] if heating else (temperature_c,)
            heater = self.controller.step(temperature_c, ahead_c)
        self.verdict = verdict = self.supervisor.judge(
            Demand(
                heater if heating else 0.0,
                self.fan,
                self.vent,
                setpoint_c if heating else None,
                heating,
                self.door_expected,
            )
        )
        self.alarms.update(alarm.code for alarm in self.supervisor.alarms)
        return Command(
            sample.boot_id,
            sample.uptime_ms,
            verdict.heater,
            verdict.fan,
            verdict.vent,
            verdict.contactor,
            verdict.ceiling_c,
            self.reset_faults,
            self.weighing_pause,
            self.loaded,
        )


def _through_rests(setpoints_c):
    known = np.where(np.isnan(setpoints_c), 0, np.arange(len(setpoints_c)))
    return setpoints_c[np.maximum.accumulate(known)]
