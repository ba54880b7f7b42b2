"""The onion study's search: many small networks by BFGS, of which the best ten are kept."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from dryd.api import BadInput
from dryd.drying.conditions import INITIAL
from dryd.drying.curve import DryingCurve
from dryd.drying.trained.model import MOISTURE, Score
from dryd.drying.trained.networks.committee import Committee, Examples, Member, Scaling
from dryd.drying.trained.networks.mlp import Mlp, Part, features
from dryd.drying.trained.networks.network import ACTIVATIONS, Array, Network
from dryd.drying.trained.networks.optimisers import Task, bfgs
from dryd.drying.trained.page_law import KINETICS, fit_page, is_relative, learnt_names
from dryd.drying.trained.rows import TrainingRows, rows_of
from dryd.drying.trained.split import SELECT, TEST, TRAIN, Split, Subsets, category, divide
from dryd.drying.trained.training import (
    Progress,
    Training,
    errors_by_level,
    floor_of,
    record,
    score,
    scores,
)

KEPT = 10
HIDDEN_UNITS = range(3, 12)
MOST_ROWS = 4000  # that train one network; a load cell gives far more than a curve needs
_FIRST_ROUNDS, _MORE_ROUNDS = 16, 60  # of a dozen BFGS steps: for all, and for the promising
_DECAY_EXPONENTS = (-9.0, -7.5)
# Time has dozens of values and a condition only a few. To meet new curves, a network must bend
# little along those, so their weights decay this many times more.
_STIFFNESS = {"curves": 1000.0, "points": 10.0}


class _Search(NamedTuple):
    networks: int
    stiffness: float
    rng: np.random.Generator
    tick: Callable[[], None]


class _Candidate(NamedTuple):
    select_rmse: float
    task: Task
    best: Array  # the weights that did best on the selection rows
    latest: Array


def _improve(candidate: _Candidate, select: Examples, rounds: int) -> _Candidate:
    rmse, task, best, latest = candidate
    for latest in itertools.islice(bfgs(task, candidate.latest), rounds):
        if (now := select.rmse(task.network, latest)) < rmse:
            rmse, best = now, latest
    return _Candidate(rmse, task, best, latest)


def _best_networks(train: Examples, select: Examples, search: _Search) -> list[Member]:
    count, stiffness, rng, tick = search
    # Dealt in turn, so that every pair of activations meets several sizes.
    pairs = list(itertools.product(ACTIVATIONS, repeat=2))
    activations = itertools.cycle([pairs[index] for index in rng.permutation(len(pairs))])
    sizes = itertools.cycle(reversed(HIDDEN_UNITS))
    candidates = []
    for _, units, (hidden, output) in zip(range(count), sizes, activations, strict=False):
        network = Network((len(train.inputs), units, 1), hidden, output)
        decay = np.full(network.count, 10 ** rng.uniform(*_DECAY_EXPONENTS))
        decay[network.weights_from(slice(-1))] *= stiffness
        task = Task(network, train.inputs, train.targets, decay)
        weights = network.initial(rng)
        candidates.append(
            _improve(_Candidate(np.inf, task, weights, weights), select, _FIRST_ROUNDS)
        )
        tick()
    promising = sorted(candidates, key=lambda each: each.select_rmse)[: max(count // 5, 1)]
    ranked = [_improve(each, select, _MORE_ROUNDS) for each in promising]
    ranked.sort(key=lambda each: each.select_rmse)
    return [Member.of(each.task.network, each.best) for each in ranked[:KEPT]]


def _sensitivity(part: Part, curves: TrainingRows) -> dict[str, float]:
    """The error quotient: how many times the squared error grows with an input held at its mean."""
    values = curves.values
    given = part.features(values, curves.time_s)

    def squares(features: dict[str, Array], values: dict[str, Array]) -> float:
        moisture = part.moisture_from(part.committee(np.vstack(list(features.values()))), values)
        return float(np.sum((moisture - curves.moisture) ** 2))

    whole, quotients = max(squares(given, values), 1e-30), {}
    for name, rows in given.items():
        flat = np.broadcast_to(rows.mean(axis=1, keepdims=True), rows.shape)
        start = {INITIAL: flat[0]} if name == INITIAL else {}
        quotients[name] = squares(given | {name: flat}, values | start) / whole
    return quotients


def _train_part(curves: TrainingRows, subsets: Subsets, search: _Search) -> Part:
    seen, rng = curves.take(subsets != TEST), search.rng
    learnt, floor = learnt_names(seen), floor_of(seen.moisture)
    inputs = [each for each in seen.inputs if each.name in learnt]
    stacked = np.vstack(list(features(inputs, seen.values, seen.time_s).values()))
    start = seen.values[INITIAL] + floor if is_relative(seen) else 1.0
    targets = np.log((seen.moisture + floor) / start)
    scaling = Scaling.of(stacked, targets)
    train, select = (
        scaling.rows(stacked[:, rows], targets[rows])
        for name in (TRAIN, SELECT)
        for rows in [rng.permutation(np.flatnonzero(subsets[subsets != TEST] == name))[:MOST_ROWS]]
    )
    with np.errstate(over="ignore", invalid="ignore"):  # a step that overflows is not taken
        members = _best_networks(train, select, search)
    part = Part(
        inputs=seen.inputs,
        learnt=learnt,
        relative=is_relative(seen),
        floor=floor,
        committee=Committee(scaling=scaling, members=tuple(members)),
    )
    return part.model_copy(update={"sensitivity": _sensitivity(part, curves)})


def train_mlp(
    curves: Sequence[DryingCurve],
    *,
    split: Split = "curves",
    hold_out: Sequence[str] = (),
    networks: int = 100,
    seed: int = 0,
    progress: Progress = None,
) -> Training:
    """A general model, one for each level of a category, and plain kinetics on the same rows."""
    rows = rows_of(curves)
    if networks < 1:
        raise BadInput("train at least one network")
    subsets, name = divide(rows, split, seed, hold_out), category(rows)
    # Replicates take a whole condition away with them, which the stored model must not lack.
    tested = np.unique(rows.curve[subsets == TEST])
    runs = {rows.runs[index] if rows.runs else index for index in tested}
    again = split == "curves" and len(runs) > len(np.unique(rows.run[subsets == TEST]))
    parts, done = 1 + (len(np.unique(rows.values[name])) if name else 0), itertools.count(1)

    def tick() -> None:
        if progress:
            progress(next(done), networks * parts * (1 + again))

    search = _Search(networks, _STIFFNESS[split], np.random.default_rng(seed), tick)
    training = _train(rows, subsets, split, seed, search)
    if not again:
        return training
    alone = replace(rows, together=())
    everything = divide(alone, split, seed)
    everything[everything == TEST] = TRAIN
    results = {"scores": training.model.scores, "errors": training.model.errors}
    model = _train(alone, everything, split, seed, search).model
    return replace(training, model=model.model_copy(update=results))


def _train(
    rows: TrainingRows, subsets: Subsets, split: Split, seed: int, search: _Search
) -> Training:
    name = category(rows)
    levels = np.unique(rows.values[name]).tolist() if name else []
    values, time_s, measured = rows.values, rows.time_s, rows.moisture
    general = _train_part(rows, subsets, search)
    overall = general.moisture(values, time_s)
    plain = fit_page(rows, subsets, split, seed).moisture(values, time_s)
    table: dict[str, dict[str, Score]] = {"general": scores(overall, measured, subsets)}
    parts, preferred = {}, []
    for level in levels:
        within = rows.values[name or ""] == level
        parts[level] = _train_part(rows.take(within), subsets[within], search)
        own = parts[level].moisture(values, time_s)
        table[f"only {level}"] = scores(own, measured, subsets, within)
        within &= subsets == SELECT
        # Points from curves that it was trained on say nothing of how it meets a new curve.
        fair = split == "points" or not np.isin(rows.run[within], rows.run[subsets == TRAIN]).any()
        ours, theirs = (
            score(each[within], measured[within]).mape_percent for each in (own, overall)
        )
        if fair and ours < theirs:
            preferred.append(level)
    model = Mlp(
        **record(rows, subsets, split, seed),
        general=general,
        category=name,
        levels=parts,
        preferred=tuple(preferred),
    )
    predicted = model.moisture(values, time_s)
    table = {"mlp": scores(predicted, measured, subsets)} | (table if levels else {})
    results = {
        "scores": table | {KINETICS: scores(plain, measured, subsets)},
        "errors": {MOISTURE: errors_by_level(predicted, measured, subsets)}
        if TEST in subsets
        else {},
    }
    both = {"mlp": predicted, KINETICS: plain}
    return Training(model.model_copy(update=results), rows, subsets, both)
