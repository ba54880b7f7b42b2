"""Reads the `steps:` of a recipe, and writes its repeats out, within fixed limits."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from dryd.api import BadInput, GroupPlugin, Options, StepPlugin
from dryd.api.step import MOST_STEPS
from dryd.drying.fan import FanSpeeds
from dryd.formats.yaml import Document, KeyPath
from dryd.formats.yaml_messages import name_key, suggest
from dryd.recipe.sections import Airflow

MOST_NESTING = 10
AIRFLOW_KEYS = tuple(Airflow.model_fields)
StepPlugins = Mapping[str, StepPlugin[Any] | GroupPlugin[Any]]


@dataclass(frozen=True, eq=False)
class Node:
    at: KeyPath
    plugin: StepPlugin[Any] | GroupPlugin[Any]
    options: Options
    airflow: Airflow
    children: Sequence["Node"] = ()
    order: Sequence[int] = ()  # of the children
    size: int = 1  # in steps, written out
    height: int = 0


class StepReader:
    def __init__(self, document: Document, plugins: StepPlugins, fan_speeds: FanSpeeds) -> None:
        self._document = document
        self._plugins = plugins
        self._fan_speeds = fan_speeds
        self._read: dict[int, Node] = {}  # an alias shares its anchor's object, and so its node

    def read(self, items: Any, at: KeyPath) -> list[Node]:
        if not isinstance(items, list) or not items:
            raise self._document.error(at, "'steps' should be a list, as in '- hold: 60 °C'")
        nodes, size = [], 0
        for index, item in enumerate(items):
            if id(item) not in self._read:
                self._read[id(item)] = self._node(item, (*at, index))
            nodes.append(self._read[id(item)])
            size += nodes[-1].size
            self._check_size(size, (*at, index))
        return nodes

    def _check_size(self, size: int, at: KeyPath) -> None:
        if size > MOST_STEPS:
            raise self._document.error(at, f"this makes more than {MOST_STEPS:,} steps: use fewer")

    def _plugin(self, item: Any, at: KeyPath) -> StepPlugin[Any] | GroupPlugin[Any]:
        error = self._document.error
        if not isinstance(item, dict) or not item:
            raise error(at, "a step needs a name, a colon, a space and a value: '- hold: 60 °C'")
        kinds = [key for key in item if key in self._plugins]
        if not kinds:
            key = next((key for key in item if key not in AIRFLOW_KEYS), None)
            if key is None:
                raise error(at, "'fan' and 'vent' belong to a step: remove the '- ' before this")
            hint = suggest(key, self._plugins)
            if not hint.endswith("?"):
                hint += (
                    ". For a plugin's, see `dryd plugins`, and restart the daemon once installed"
                )
            raise error((*at, key), f"{name_key(key)} is not a step: {hint}")
        plugin = self._plugins[kinds[0]]
        if second := [kind for kind in kinds[1:] if kind not in plugin.options.model_fields]:
            raise error((*at, second[0]), f"{second[0]!r} is another step: put '- ' before it")
        return plugin

    def _node(self, item: Any, at: KeyPath) -> Node:
        document, plugin = self._document, self._plugin(item, at)
        shared = (*AIRFLOW_KEYS, "steps") if isinstance(plugin, GroupPlugin) else AIRFLOW_KEYS
        options = document.validate(plugin.options, at, others=shared)
        airflow = document.validate(
            Airflow, at, others=item.keys() - AIRFLOW_KEYS, context=self._fan_speeds
        )
        if isinstance(plugin, StepPlugin):
            return Node(at, plugin, options, airflow)
        nested = self.read(item.get("steps"), (*at, "steps"))
        height = 1 + max(node.height for node in nested)
        if height > MOST_NESTING:
            raise document.error(at, f"steps are nested more than {MOST_NESTING} deep")
        try:
            order = plugin.order(options, len(nested))
        except BadInput as error:
            raise document.error(at, str(error)) from None
        size = sum(nested[index].size for index in order)
        self._check_size(size, at)
        return Node(at, plugin, options, airflow, nested, order, size, height)
