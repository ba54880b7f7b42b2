"""Runs a recipe on the simulated dryer, leaving nothing behind."""

import asyncio
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from numpy.typing import NDArray

from dryd.api import Event, Json
from dryd.daemon.simulation import batch_options, simulate
from dryd.daemon.start import start_recipe
from dryd.drying.fan import SIMULATED_SPEEDS
from dryd.registry.recipes import read_recipe
from dryd.storage.archive import runs_in
from dryd.storage.runs import Totals


@dataclass(frozen=True)
class SimulatedRun:
    totals: Totals
    ticks: dict[str, NDArray[np.float64]]
    events: list[Event]


def run_recipe(text: str, controller: str | None = None, **simulator: Json) -> SimulatedRun:
    """As `dryd run --simulate --speed max`. `simulator` takes the simulated dryer's options."""
    recipe = read_recipe(text, "recipe", fan_speeds=SIMULATED_SPEEDS)
    begin = partial(start_recipe, recipe=recipe, source="recipe", controller=controller)
    options = {"speed": "max", **batch_options(recipe), **simulator}
    with TemporaryDirectory() as folder:
        asyncio.run(simulate(begin, options, Path(folder)))
        (run,) = runs_in(Path(folder))
        return SimulatedRun(run.totals, run.ticks(), run.events())
