"""Reads a recipe with the installed plugins."""

from dryd.drying.fan import FanSpeeds
from dryd.recipe import DEFAULT_LIMIT_C, Recipe, load_recipe
from dryd.registry.loader import installed


def read_recipe(
    text: str, source: str, limit_c: float = DEFAULT_LIMIT_C, fan_speeds: FanSpeeds | None = None
) -> Recipe:
    plugins = installed()
    return load_recipe(
        text,
        source,
        steps=plugins.steps.plugins,
        controllers=plugins.controllers.plugins,
        estimators=plugins.estimators.plugins,
        limit_c=limit_c,
        fan_speeds=fan_speeds,
    )
