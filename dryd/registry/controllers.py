"""Builds a controller from its name and a thermal model."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

from pydantic import ValidationError

from dryd.api import (
    PERIOD_S,
    AirflowAware,
    BadInput,
    Controller,
    ControllerPlugin,
    ControllerSetup,
    Options,
    ThermalModel,
)
from dryd.registry.by_airflow import ByAirflow
from dryd.registry.loader import installed
from dryd.registry.soft_start import SoftStart


def _tuning_key(plugin: ControllerPlugin[Any], options: Options, period_s: float) -> str:
    changed = options.model_dump_json(exclude_defaults=True)
    return f"{plugin.name} v{plugin.tuning_version} {period_s:g} s {changed}"


def is_tuned(
    plugin: ControllerPlugin[Any], options: Options, model: ThermalModel, period_s: float = PERIOD_S
) -> bool:
    return plugin.tune is None or _tuning_key(plugin, options, period_s) in model.tunings


def tune(
    plugin: ControllerPlugin[Any], options: Options, model: ThermalModel, period_s: float = PERIOD_S
) -> ThermalModel:
    """The model with this controller's tuning in it. Slow, unless it is there already."""
    if plugin.tune is None or is_tuned(plugin, options, model, period_s):
        return model
    tuning = plugin.tune(options, ControllerSetup(model, period_s))
    key = _tuning_key(plugin, options, period_s)
    return replace(model, tunings={**model.tunings, key: tuning})


def tune_all(model: ThermalModel, period_s: float = PERIOD_S) -> ThermalModel:
    """Tune every installed controller that needs no options."""
    for plugin in installed().controllers.plugins.values():
        if not any(field.is_required() for field in plugin.options.model_fields.values()):
            model = tune(plugin, plugin.options(), model, period_s)
    return model


def build(
    plugin: ControllerPlugin[Any],
    options: Options,
    model: ThermalModel,
    period_s: float = PERIOD_S,
    airflows: Collection[tuple[float, float]] = (),
) -> Controller:
    """`airflows` are the settings of fan and vent at which it will have to heat."""
    model = tune(plugin, options, model, period_s)
    tuning = model.tunings.get(_tuning_key(plugin, options, period_s))
    controller = plugin.build(options, ControllerSetup(model, period_s, tuning))
    if airflows and tuning is None and not isinstance(controller, AirflowAware):
        setups = {air: ControllerSetup(model.at(*air), period_s) for air in airflows}
        controller = ByAirflow(model, {air: plugin.build(options, s) for air, s in setups.items()})
    return SoftStart(controller, model, period_s) if plugin.soft_start else controller


def make_controller(
    name: str, model: ThermalModel, period_s: float = PERIOD_S, **options: Any
) -> Controller:
    """A fresh controller, tuned for `model`, to be stepped once every `period_s`."""
    if not 0 < period_s < float("inf"):
        raise BadInput(f"period_s must be a positive number of seconds, not {period_s}")
    plugin = installed().controllers[name]
    try:
        return build(plugin, plugin.options(**options), model, period_s)
    except ValidationError as error:
        raise BadInput(f"options of {name}: {error}") from None
