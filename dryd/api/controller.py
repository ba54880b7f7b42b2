"""Controllers turn a reading and the setpoints ahead into a heater command."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import (
    TYPE_CHECKING,
    Generic,
    NamedTuple,
    Protocol,
    TypeAlias,
    TypeVar,
    runtime_checkable,
)

from dryd.api.options import Json, Options
from dryd.api.thermal import ThermalModel

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Setpoints: TypeAlias = "Sequence[float] | NDArray[np.float64]"
OptionsT = TypeVar("OptionsT", bound=Options)

PREVIEW_PERIODS = 600
"""The most setpoints that the daemon shows a controller."""


class Controller(Protocol):
    """Does no I/O, keeps no clock, and can be deep-copied."""

    def step(self, temperature_c: float, setpoints_c: Setpoints) -> float:
        """Return the heater command for the next period, 0 to 1.

        `setpoints_c[k]` is the plan k periods ahead, and the last one holds from then on. The
        array is read-only. While a recipe has the heater off, steps go on with the reading as
        the only setpoint, so that the controller keeps track of the dryer.
        """

    def applied(self, heater: float, *, learn: bool = True) -> None:
        """Hear what power the period since the last step really had, just before the next step.

        Without this call, the command was applied as given. `learn` is false while the dryer is
        not itself, as with an open door: integrate and adapt nothing in the next step.
        """

    def start(self, temperature_c: float, heater: float) -> None:
        """Take over, with no bump, a dryer that `heater` has been holding at this temperature.

        Without this call, the first step finds the dryer with its heater off.
        """

    def diagnostics(self) -> Mapping[str, float]:
        """Numbers worth plotting, such as `kp`, `ki` and `kd`."""


class Airflow(NamedTuple):
    periods: int  # from now, until it begins
    fan: float
    vent: float


class Situation(NamedTuple):
    """What the recipe and the board know of the dryer, beside its temperature."""

    fan: float  # as applied since the last step
    vent: float
    ahead: tuple[Airflow, ...]  # from now on: the first begins now, and the last one holds
    door_expected: bool = False  # it is open, or may be opened for a prompt or a weighing
    just_loaded: bool = False  # the operator has just answered a prompt: product may have gone in
    empty: bool = False  # the recipe has yet to load the product


@runtime_checkable
class AirflowAware(Protocol):
    """Of a controller without this method, dryd builds one for each airflow of the recipe."""

    def foresee(self, situation: Situation) -> None:
        """Hear the situation, just before each step. Until then, the air is the model's own."""


@dataclass(frozen=True)
class ControllerSetup:
    model: ThermalModel
    period_s: float
    tuning: Json = None  # what the plugin's `tune` returned for this model, period and options


@dataclass(frozen=True)
class ControllerPlugin(Generic[OptionsT]):
    name: str
    summary: str
    options: type[OptionsT]
    build: Callable[[OptionsT, ControllerSetup], Controller]
    tune: Callable[[OptionsT, ControllerSetup], Json] | None = None
    """Slow, repeatable preparation. It runs outside the daemon and is stored with the model."""
    tuning_version: int = 1
    """Raise it when a stored result of `tune` would no longer mean the same. It is then redone."""
    soft_start: bool = True
    """False if it needs no easing up a large rise, as it knows what heat is on its way."""
