"""Solves the bed's equations over a material's grid, and trains a network on the answers."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from dryd.api import BadInput
from dryd.drying.bed.material import Material, read_material
from dryd.drying.bed.solver import STEPS, solve
from dryd.drying.conditions import INITIAL, UNITS
from dryd.drying.trained.inputs import Input, Values
from dryd.drying.trained.model import MOISTURE
from dryd.drying.trained.networks.committee import Committee, Examples, Member, Scaling
from dryd.drying.trained.networks.deep_bed import INTERVALS, DeepBed, features
from dryd.drying.trained.networks.network import Activation, Array, Network
from dryd.drying.trained.networks.optimisers import Task, levenberg_marquardt
from dryd.drying.trained.rows import TrainingRows
from dryd.drying.trained.split import SELECT, SUBSETS, TRAIN, Subsets
from dryd.drying.trained.training import Progress, Training, errors_by_level, record, scores

TOPOLOGIES = ((6,), (10,), (14,), (6, 6), (8, 10), (10, 10))
_LEAST_BETWEEN = 300
_ROWS = 12_000  # sixty for each weight: more only cost time
_DECAY = 1e-10
_COMPARED_STEPS = 100


@dataclass(frozen=True)
class Runs:
    """The solved beds: every combination of the grid, and then random ones within its ranges.

    Three depths or temperatures leave a network free to do anything between them.
    """

    material: Material
    curves: TrainingRows
    on_grid: Array  # for each row
    subsets: Subsets  # 60, 20 and 20 % of whole runs


def _between(material: Material, count: int, rng: np.random.Generator) -> Values:
    levels = material.grid.levels
    beds: Values = {name: rng.uniform(min(v), max(v), count) for name, v in levels.items()}
    return beds | {"grain": rng.choice(list(material.grains), count)}


def solve_runs(material: Material, seed: int = 0, progress: Progress = None) -> Runs:
    rng, levels = np.random.default_rng(seed), material.grid.levels
    depths_mm = np.array(levels.pop("depth"))
    axes: Values = {**levels, "grain": list(material.grains)}
    combinations = zip(*itertools.product(*axes.values()), strict=True)
    grid = dict(zip(axes, map(np.array, combinations), strict=True))
    grid_count = len(grid["grain"])
    extra = _between(material, max(grid_count // 2, _LEAST_BETWEEN), rng)

    # Air moves one way only, so a shallow bed is the bottom of a deep one. A depth under a
    # quarter of another is solved by itself, as it would have too few layers.
    deep_mm = depths_mm.copy()
    for index in reversed(range(len(deep_mm) - 1)):
        if depths_mm[index] >= deep_mm[index + 1] / 4:
            deep_mm[index] = deep_mm[index + 1]
    solved_mm, which = np.unique(deep_mm, return_inverse=True)

    def beds(depths_mm: Array) -> Values:
        tiled = {name: np.tile(values, len(depths_mm)) for name, values in grid.items()}
        tiled["depth"] = np.repeat(depths_mm, grid_count)
        return {name: np.concatenate([tiled[name], extra[name]]) for name in extra}

    every = STEPS // INTERVALS
    solved = solve(
        material, beds(solved_mm), material.grid.duration, every=every, progress=progress
    )
    blocks = [
        _mean_db(solved.moisture_db[..., block * grid_count : (block + 1) * grid_count], share)
        for block, share in zip(which, depths_mm / deep_mm, strict=True)
    ]
    blocks.append(_mean_db(solved.moisture_db[..., len(solved_mm) * grid_count :], 1.0))
    moisture_db = np.hstack(blocks).T
    if not (moisture_db > 0).all():
        raise BadInput(f"the equations fail for {material.name}: check its constants' units")
    count, times = moisture_db.shape
    values = {name: np.repeat(column, times) for name, column in beds(depths_mm).items()}
    curves = TrainingRows(
        source=f"the bed equations for {material.name}",
        origin="generated",
        inputs=tuple(Input(name=n, unit=UNITS.get(n, "")).over(v) for n, v in values.items()),
        values=values,
        time_s=np.tile(solved.time_s, count),
        moisture=moisture_db.ravel(),
        curve=np.repeat(np.arange(count), times),
        names=[f"run {number}" for number in range(1, count + 1)],
    )
    shares = np.array(SUBSETS)[np.digitize(rng.permutation(count) / count, (0.6, 0.8))]
    return Runs(material, curves, curves.curve < grid_count * len(depths_mm), shares[curves.curve])


def _mean_db(moisture_db: Array, share: float) -> Array:
    """Over the lowest `share` of the layers."""
    layers = moisture_db.shape[1]
    weights = np.clip(share * layers - np.arange(layers), 0.0, 1.0)
    return np.average(moisture_db, axis=1, weights=weights)


def examples(runs: Runs, rng: np.random.Generator) -> tuple[Scaling, Examples, Examples]:
    """The scaling, and a sample each of the training and the selection rows."""
    curves = runs.curves
    stacked = features(runs.material, curves.values, curves.time_s)
    targets = np.log(curves.moisture / curves.values[INITIAL])
    scaling = Scaling.of(stacked, targets)
    train, select = (
        rng.permutation(np.flatnonzero(runs.subsets == name))[:_ROWS] for name in (TRAIN, SELECT)
    )
    return (
        scaling,
        scaling.rows(stacked[:, train], targets[train]),
        scaling.rows(stacked[:, select], targets[select]),
    )


def improving(
    network: Network, train: Examples, select: Examples, rng: np.random.Generator
) -> Iterator[Array]:
    """After each step of Levenberg-Marquardt, the weights that have done best in selection."""
    least, best = np.inf, network.initial(rng)
    yield best
    for weights in levenberg_marquardt(Task(network, train.inputs, train.targets, _DECAY), best):
        if (rmse := select.rmse(network, weights)) < least:
            least, best = rmse, weights
        yield best


def train_deep_bed(
    material: Material | Runs | None = None,
    *,
    hidden: Sequence[int] = (8, 10),
    activation: Activation = "logistic",
    steps: int = 400,
    compare: bool = False,
    seed: int = 0,
    progress: Progress = None,
) -> Training:
    """For paddy unless told otherwise. `compare` also scores others, trained more briefly."""
    if not (1 <= len(hidden) <= 3 and 1 <= min(hidden) <= max(hidden) <= 40):
        raise BadInput("a network has one to three hidden layers of 1 to 40 units, such as 8-10")
    plans = [(Network((10, *hidden, 1), activation), steps)]
    sigmoids: tuple[Activation, ...] = ("logistic", "tanh") if compare else ()
    brief = min(steps, _COMPARED_STEPS)
    plans += [(Network((10, *sizes, 1), each), brief) for each in sigmoids for sizes in TOPOLOGIES]
    total, done = STEPS + sum(count for _, count in plans), itertools.count(1)

    def tick(*_: int) -> None:
        if progress:
            progress(min(next(done), total), total)

    material = material or read_material()
    runs = material if isinstance(material, Runs) else solve_runs(material, seed, tick)
    curves, subsets, rng = runs.curves, runs.subsets, np.random.default_rng(seed)
    scaling, train, select = examples(runs, rng)
    fields = record(curves, subsets, "curves", seed, listed=False)
    fields |= {"material": runs.material, "unverified": tuple(runs.material.unverified)}
    models = []
    for network, count in plans:
        for weights in itertools.islice(improving(network, train, select, rng), count + 1):
            best = weights
            tick()
        committee = Committee(scaling=scaling, members=(Member.of(network, best),))
        models.append(DeepBed(**fields, committee=committee))

    predicted, *others = (each.moisture(curves.values, curves.time_s) for each in models)
    table = {
        "on the grid": scores(predicted, curves.moisture, subsets, runs.on_grid),
        "between its points": scores(predicted, curves.moisture, subsets, ~runs.on_grid),
    }
    for (network, count), other in zip(plans[1:], others, strict=True):
        label = f"{str(network).removesuffix('/linear')}, {count} steps"
        table[label] = scores(other, curves.moisture, subsets, runs.on_grid)
    errors = {MOISTURE: errors_by_level(predicted, curves.moisture, subsets)}
    model = models[0].model_copy(update={"scores": table, "errors": errors})
    return Training(model, curves, subsets, {"deep-bed": predicted})
