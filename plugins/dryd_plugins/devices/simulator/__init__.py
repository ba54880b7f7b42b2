"""A simulated dryer that speaks the board protocol. docs/simulator.md says what it models."""

from pathlib import Path

from dryd.api import DevicePlugin, Preset, hookimpl
from dryd.thermal.store import load_model
from dryd_plugins.devices.simulator.board import SimulatedBoard
from dryd_plugins.devices.simulator.device import SimulatorDevice
from dryd_plugins.devices.simulator.options import SimulatorOptions
from dryd_plugins.devices.simulator.sensors import SCALE

__all__ = ["SimulatedBoard", "SimulatorDevice", "SimulatorOptions", "preset"]


def preset() -> Preset:
    return Preset(load_model(Path(__file__).with_name("model.json")), SCALE)


@hookimpl
def dryd_devices() -> list[DevicePlugin[SimulatorOptions]]:
    summary = "A simulated dryer with a batch of fruit, in this process"
    return [
        DevicePlugin(
            "simulator", summary, SimulatorOptions, SimulatorDevice, preset, simulates_board=True
        )
    ]
