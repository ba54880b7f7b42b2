"""Everything that a plugin needs. Quantities for options are in `dryd.api.units`."""

from dryd.api.batch import TRAY, Batch, Entry, Product, ScaleCalibration, Weighing
from dryd.api.board import (
    PERIOD_S,
    BoardFault,
    Command,
    Fitted,
    Hello,
    Inhibit,
    Probe,
    ProbeStatus,
    ResetCause,
    Sample,
)
from dryd.api.capabilities import BOARD, Capabilities, Takes
from dryd.api.controller import (
    PREVIEW_PERIODS,
    Controller,
    ControllerPlugin,
    ControllerSetup,
    Setpoints,
)
from dryd.api.device import Device, DevicePlugin, Preset
from dryd.api.estimator import (
    Estimate,
    Estimator,
    EstimatorPlugin,
    EstimatorSetup,
    Interval,
    Observation,
    Outlook,
    PastCurve,
    Round,
)
from dryd.api.hooks import hookimpl
from dryd.api.instrument import Channel, Instrument, InstrumentPlugin, Readings, Role
from dryd.api.options import Json, Options
from dryd.api.record import Event, Outcome, Problem, Record
from dryd.api.step import (
    GroupPlugin,
    Progress,
    Step,
    StepInput,
    StepOutput,
    StepPlan,
    StepPlugin,
    StepSetup,
)
from dryd.api.thermal import ThermalModel
from dryd.errors import BadInput, Failed

__all__ = [
    "BOARD",
    "PERIOD_S",
    "PREVIEW_PERIODS",
    "TRAY",
    "BadInput",
    "Batch",
    "BoardFault",
    "Capabilities",
    "Channel",
    "Command",
    "Controller",
    "ControllerPlugin",
    "ControllerSetup",
    "Device",
    "DevicePlugin",
    "Entry",
    "Estimate",
    "Estimator",
    "EstimatorPlugin",
    "EstimatorSetup",
    "Event",
    "Failed",
    "Fitted",
    "GroupPlugin",
    "Hello",
    "Inhibit",
    "Instrument",
    "InstrumentPlugin",
    "Interval",
    "Json",
    "Observation",
    "Options",
    "Outcome",
    "Outlook",
    "PastCurve",
    "Preset",
    "Probe",
    "ProbeStatus",
    "Problem",
    "Product",
    "Progress",
    "Readings",
    "Record",
    "ResetCause",
    "Role",
    "Round",
    "Sample",
    "ScaleCalibration",
    "Setpoints",
    "Step",
    "StepInput",
    "StepOutput",
    "StepPlan",
    "StepPlugin",
    "StepSetup",
    "Takes",
    "ThermalModel",
    "Weighing",
    "hookimpl",
]
