"""The hooks through which a module in the `dryd` entry-point group offers its plugins."""

from collections.abc import Iterable
from typing import Any

import pluggy

from dryd.api.controller import ControllerPlugin
from dryd.api.device import DevicePlugin
from dryd.api.estimator import EstimatorPlugin
from dryd.api.instrument import InstrumentPlugin
from dryd.api.step import GroupPlugin, StepPlugin

hookspec = pluggy.HookspecMarker("dryd")
hookimpl = pluggy.HookimplMarker("dryd")


@hookspec
def dryd_controllers() -> Iterable[ControllerPlugin[Any]]:
    raise NotImplementedError


@hookspec
def dryd_estimators() -> Iterable[EstimatorPlugin[Any]]:
    raise NotImplementedError


@hookspec
def dryd_steps() -> Iterable[StepPlugin[Any] | GroupPlugin[Any]]:
    raise NotImplementedError


@hookspec
def dryd_devices() -> Iterable[DevicePlugin[Any]]:
    raise NotImplementedError


@hookspec
def dryd_instruments() -> Iterable[InstrumentPlugin[Any]]:
    raise NotImplementedError
