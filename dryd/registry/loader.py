"""Loads the `dryd` entry-point group, one entry at a time."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from typing import Any, Generic, TypeVar

import pluggy

from dryd.api import (
    BadInput,
    ControllerPlugin,
    DevicePlugin,
    EstimatorPlugin,
    Failed,
    GroupPlugin,
    InstrumentPlugin,
    StepPlugin,
    hooks,
)

PluginT = TypeVar("PluginT")


@dataclass(frozen=True)
class Failure:
    name: str
    source: str
    error: str


@dataclass
class Kind(Generic[PluginT]):
    """The plugins of one kind, by name."""

    noun: str
    types: tuple[type, ...]
    plugins: dict[str, PluginT] = field(default_factory=dict)
    sources: dict[str, str] = field(default_factory=dict)  # "package version"

    def __getitem__(self, name: str) -> PluginT:
        if name not in self.plugins:
            close = get_close_matches(name, self.plugins, n=1)
            hint = f"did you mean {close[0]!r}?" if close else "`dryd plugins` lists them"
            raise BadInput(f"no {self.noun} is named {name!r}: {hint}")
        return self.plugins[name]

    def check(self, plugin: Any) -> None:
        if not isinstance(plugin, self.types):
            raise TypeError(f"{plugin!r} is not a {self.types[0].__name__}")
        if (name := vars(plugin)["name"]) in self.plugins:
            raise ValueError(f"{self.sources[name]} already has a {self.noun} named {name!r}")


class Registry:
    def __init__(self, entries: Collection[EntryPoint] = ()) -> None:
        self.controllers = Kind[ControllerPlugin[Any]]("controller", (ControllerPlugin,))
        self.estimators = Kind[EstimatorPlugin[Any]]("estimator", (EstimatorPlugin,))
        self.steps = Kind[StepPlugin[Any] | GroupPlugin[Any]]("step", (StepPlugin, GroupPlugin))
        self.devices = Kind[DevicePlugin[Any]]("device", (DevicePlugin,))
        self.instruments = Kind[InstrumentPlugin[Any]]("instrument", (InstrumentPlugin,))
        self.failures: list[Failure] = []
        sources = {
            dist: f"{dist.name} {dist.version}" for dist in {e.dist for e in entries} if dist
        }
        # Built-ins load first, so that no other package can take one of their names.
        for entry in sorted(
            entries, key=lambda entry: not entry.module.startswith("dryd_plugins.")
        ):
            source = sources[entry.dist] if entry.dist else entry.module
            try:
                self.add(entry.load(), source)
            except (Exception, SystemExit) as error:
                self.failures.append(
                    Failure(entry.name, source, f"{type(error).__name__}: {error}")
                )

    @property
    def kinds(self) -> Mapping[str, Kind[Any]]:
        return {
            "controllers": self.controllers,
            "estimators": self.estimators,
            "steps": self.steps,
            "devices": self.devices,
            "instruments": self.instruments,
        }

    @property
    def simulator(self) -> DevicePlugin[Any]:
        for plugin in self.devices.plugins.values():
            if plugin.simulates_board:
                return plugin
        raise Failed("no simulated dryer is installed: `dryd plugins` says if one failed to load")

    def add(self, module: object, source: str) -> None:
        """Take all the plugins that a module's hooks offer, or raise and take none."""
        manager = pluggy.PluginManager("dryd")
        manager.add_hookspecs(hooks)
        manager.register(module)
        manager.check_pending()
        offered = [
            (kind, plugin)
            for plural, kind in self.kinds.items()
            for plugins in getattr(manager.hook, f"dryd_{plural}")()
            for plugin in plugins
        ]
        for kind, plugin in offered:
            kind.check(plugin)
        for kind, plugin in offered:
            kind.plugins[plugin.name] = plugin
            kind.sources[plugin.name] = source


@cache
def installed() -> Registry:
    return Registry(entry_points(group="dryd"))
