"""dryd's own tick on the simulated board, with no daemon: it is quick, and can be copied."""

from __future__ import annotations

import json
from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np

from dryd.api import BOARD, Hello, Sample, ThermalModel
from dryd.board import HostReceiver, encode
from dryd.config import Config
from dryd.registry.recipes import read_recipe
from dryd.storage.run_setup import RunSetup, UsedPlugin
from dryd.storage.runs import new_heading
from dryd.tick import assembly
from dryd.tick.autotune_program import AutotuneProgram
from dryd.tick.dryer import Dryer
from dryd.tick.program import Program
from dryd.tick.run import Run
from dryd_plugins.devices.simulator import SimulatedBoard, SimulatorOptions
from dryd_plugins.devices.simulator.dryer import Dryer as SimulatedDryer

CONFIG = Config(device="simulator")


class _Physical(SimulatedDryer):
    """Puts a dryer with the rigs' interface behind the simulated board and its injections."""

    def __init__(self, physics: Any) -> None:
        super().__init__(ThermalModel(100, 100, 0, ambient_c=physics.air_c))
        self.physics, self._readings_c = physics, physics.read()
        self._design, self._mains = physics.design, 1.0

    def probe_c(self, number: int) -> float:
        return self._readings_c[number - 1]

    def step(self, outputs: Any, injected: Any) -> None:
        self._fan = 0.0 if "fan-failure" in injected else outputs.fan
        # The mains scale the heater's rating, whatever the regulator's curve.
        mains = 1 - injected.get("mains-sag", 0) + injected.get("mains-swell", 0)
        if mains != self._mains:
            self._mains = mains
            self.physics.design = replace(self._design, heater_w=self._design.heater_w * mains**2)
        super().step(outputs, injected)

    def heat(self, vent: float, door: float, load_c: float) -> None:
        self.physics.door_open = door > 1
        self.physics.step(self.power / self._mains**2, self._fan, vent)
        self.air_c, self._readings_c = self.physics.air_c, self.physics.read()


class Bench:
    """`plant` is a thermal model, or a dryer with the rigs' interface. The lists hold the truth of
    each second since the run began, and a setpoint of NaN where the heater was off."""

    def __init__(self, plant: Any, **options: Any) -> None:
        options = {"probes": 1, "mass_g": 0, "load_cell": False, "humidity": False} | options
        if isinstance(plant, ThermalModel):
            self.board = SimulatedBoard(SimulatorOptions(plant=plant, **options))
        else:
            self.board = SimulatedBoard(SimulatorOptions(**{"noise_c": 0} | options))
            self.board.dryer = _Physical(plant)
        self.dryer = Dryer(CONFIG)
        self.silent = False  # the host hears and says nothing
        self.air_c: list[float] = []
        self.reading_c: list[float] = []
        self.setpoint_c: list[float] = []
        self.power: list[float] = []
        self.alarms: Counter[str] = Counter()  # seconds of each
        self.fault_s: int | None = None
        self._model: ThermalModel | None = None
        self._receiver = HostReceiver()
        self._second()
        self._began_s = self.board.time_s

    @property
    def time_s(self) -> int:
        return self.board.time_s - self._began_s

    @property
    def fault(self) -> str | None:
        return self.dryer.supervisor.fault and self.dryer.supervisor.fault.code

    @property
    def trusted(self) -> bool:
        """Whether the supervisor lets the controller learn."""
        return self.dryer.learn

    def start(
        self, recipe: str, model: ThermalModel, controller: str = "pid", supervised: bool = True
    ) -> Bench:
        """Unless `supervised`, the supervisor has only the rules that need no model."""
        setup = RunSetup(
            model=model, controller=UsedPlugin(controller), estimator=UsedPlugin("gravimetric")
        )
        program = assembly.assemble(read_recipe(recipe, "recipe", CONFIG.limit), setup)
        return self._begin(program, model if supervised else None)

    def autotune(self, ceiling_c: float = 80.0) -> Bench:
        """Run the experiment to its end. `fit` then gives the model."""
        program = AutotuneProgram(ceiling_c, 1.0, 1.0, BOARD, None)
        self._begin(program, None)
        while self.dryer.run and not program.job():
            self.run(1)
        return self

    def fit(self) -> ThermalModel:
        return self.program.job()()

    def confirm(self) -> None:
        self.program.engine.confirm()

    def inject(self, fault: str, lasting_s: int | None = None, after_s: int = 0) -> Bench:
        lasting = "forever" if lasting_s is None else f"{lasting_s}s"
        self.board.inject(f"{fault}@{self.board.time_s + after_s}s+{lasting}")
        return self

    def restart(self) -> Bench:
        """A new supervisor, from what the old one stored."""
        state = json.loads(json.dumps(self.dryer.supervisor.save()))
        self.dryer.supervisor = Dryer(CONFIG).supervisor
        self.dryer.supervisor.restore(state)
        self.dryer.supervisor.use_model(self._model)
        return self

    def run(self, seconds: int, until_fault: bool = False) -> Bench:
        for _ in range(seconds):
            sample, truth, dryer = self._second(), self.board.dryer, self.dryer
            self.air_c.append(truth.air_c)
            self.power.append(truth.power)
            self.reading_c.append((sample and sample.probes[0].temperature_c) or np.nan)
            if not self.fault:
                self.setpoint_c.append(dryer.setpoint_c or np.nan)
            else:
                self.setpoint_c.append(self.setpoint_c[-1] if self.setpoint_c else np.nan)
                self.fault_s = self.fault_s or self.time_s
            for alarm in dryer.alarms:
                self.alarms[alarm.code] += 1
            if until_fault and self.fault:
                break
        if self.dryer.run:
            self.dryer.run.take_pending()
        return self

    def errors_c(self, start_s: int = 0, end_s: int | None = None) -> np.ndarray:
        """The true air less its setpoint, or the last one before a fault."""
        return np.subtract(self.air_c, self.setpoint_c)[start_s:end_s]

    def _begin(self, program: Program, model: ThermalModel | None) -> Bench:
        self.program, self._model = program, model
        heading = new_heading("bench", "recipe", "Bench", None, True)
        self.dryer.begin(Run(0, heading, program, CONFIG.heater, BOARD), model)
        return self

    def _second(self) -> Sample | None:
        sample = None
        for message in self._receiver.feed(self.board.step()):
            if isinstance(message, Hello):
                self.dryer.greet(message)
            else:
                sample = message
        now_s = self.board.time_s
        if sample and not self.silent and (command := self.dryer.tick(sample, now_s, now_s, {})):
            self.board.feed(encode(command))
        return sample


def misjudged(
    model: ThermalModel, gain: float = 1, delay: float = 1, lag: float = 1, room_c: float = 0
) -> ThermalModel:
    """The same dryer with more or less of each, as on another day."""
    return replace(
        model,
        gain_c=model.gain_c * gain,
        dead_time_s=model.dead_time_s * delay,
        element_lag_s=model.element_lag_s * delay,
        air_lag_s=model.air_lag_s * lag,
        ambient_c=model.ambient_c + room_c,
    )


def steps(*lines: str) -> str:
    """A recipe, from steps such as "hold: 60, for: 1 h"."""
    return "steps:\n" + "".join(f"  - {{{line}}}\n" for line in lines)
