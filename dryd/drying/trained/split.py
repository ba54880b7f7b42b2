"""Divides rows into those that train, those that select among networks, and those that test."""

from collections import Counter
from collections.abc import Sequence
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from dryd.api import BadInput
from dryd.drying.conditions import folded
from dryd.drying.trained.rows import LEAST_CURVES, TrainingRows

TRAIN, SELECT, TEST = SUBSETS = ("train", "select", "test")
Split = Literal["curves", "points"]
Subsets = NDArray[np.str_]
_LEAST_TO_SELECT = 8  # with fewer curves, none can be spared for selection


def category(curves: TrainingRows) -> str | None:
    """The first input, such as the pre-treatment, whose levels each have curves to train on."""
    for each in curves.inputs:
        if len(each.levels) > 1:
            counts = Counter(curves.values[each.name][rows[0]] for rows in curves.each().values())
            if min(counts.values()) >= LEAST_CURVES and len(counts) == len(each.levels):
                return each.name
    return None


def twins(curves: TrainingRows) -> list[list[int]]:
    """Sets of curves with the very same numbers: a slip in copying, which would leak."""
    alike: dict[bytes, list[int]] = {}
    for index, rows in curves.each().items():
        key = curves.time_s[rows].tobytes() + curves.moisture[rows].tobytes()
        alike.setdefault(key, []).append(index)
    return [indices for indices in alike.values() if len(indices) > 1]


def divide(curves: TrainingRows, split: Split, seed: int, hold_out: Sequence[str] = ()) -> Subsets:
    """Half to train and a quarter each to select and to test, within each level of a category."""
    rng, subsets = np.random.default_rng(seed), np.full(len(curves), TRAIN, "U6")
    if split == "points" and hold_out:
        raise BadInput("--hold-out keeps whole curves back: leave out --split points")
    if split == "curves" and (count := len(np.unique(curves.run))) < LEAST_CURVES:
        raise BadInput(
            f"it takes {LEAST_CURVES} runs or curves to hold one out, and {curves.source} has "
            f"{count}: add more, say with --by which column tells them apart, or add "
            "--split points"
        )
    subsets[np.isin(curves.run, [_named(curves, name) for name in hold_out])] = TEST
    if len(np.unique(curves.run[subsets == TRAIN])) < 2 and hold_out:
        raise BadInput("that leaves fewer than two curves to train on: hold out fewer")
    name = category(curves)
    labels = curves.values[name] if name else np.zeros(len(curves))
    for label in np.unique(labels):
        group = labels == label
        count = len(np.unique(curves.run[group]))
        if split == "points":
            _move_points(subsets, group, TEST, rng)
        elif not hold_out:
            _move_curves(curves, subsets, group, TEST, rng)
        if split == "curves" and count >= _LEAST_TO_SELECT:
            _move_curves(curves, subsets, group, SELECT, rng)
        if not (subsets[group] == SELECT).any():
            _move_points(subsets, group, SELECT, rng)
    if missing := set(SUBSETS) - set(subsets.tolist()):
        raise BadInput(f"{curves.source} has too few different rows to {min(missing)} on: add more")
    for each in curves.inputs:
        if lost := set(each.levels) - set(curves.values[each.name][subsets == TRAIN].tolist()):
            raise BadInput(f"no curve with {each.name} {min(lost)!r} is left to train on: add more")
    return subsets


def _named(curves: TrainingRows, name: str) -> int:
    for known in (curves.names, curves.runs):
        for index in (index for index, each in enumerate(known) if folded(each) == folded(name)):
            return int(curves.run[curves.curve == index][0])
    raise BadInput(
        f"no curve is called {name!r}. There are {', '.join(map(repr, curves.names[:30]))}"
    )


def _move_points(
    subsets: Subsets, group: NDArray[np.bool_], to: str, rng: np.random.Generator
) -> None:
    free = np.flatnonzero(group & (subsets == TRAIN))
    share = 1 / 3 if 0 < (subsets[group] == TEST).mean() < 0.26 and to == SELECT else 1 / 4
    subsets[rng.permutation(free)[: round(len(free) * share)]] = to


def _move_curves(
    curves: TrainingRows,
    subsets: Subsets,
    group: NDArray[np.bool_],
    to: str,
    rng: np.random.Generator,
) -> None:
    """A quarter of the curves, sparing those that mark the ends of a range.

    The trained ranges then stay as wide as the data's, and the test asks what users may ask.
    """
    wanted = max(round(len(np.unique(curves.run[group])) / 4), 1)
    copies = [index for indices in twins(curves) for index in indices]
    spared = set(curves.run[np.isin(curves.curve, copies)].tolist())
    free = set(curves.run[group & (subsets == TRAIN)].tolist()) - spared
    order = rng.permutation(sorted(free)).tolist()
    learnt = [each for each in curves.inputs if each.name not in curves.scale_only]
    # If too few curves lie inside every range, the last inputs give way first.
    for kept in range(len(learnt), -1, -1):
        guarded = [e for index, e in enumerate(learnt) if index < kept or e.levels]
        for index in list(order):
            training = group & (subsets == TRAIN)
            rest = training & (curves.run != index)
            if wanted and rest.any():
                columns = [(each, curves.values[each.name]) for each in guarded]
                if all(
                    each.over(all_[rest]) == each.over(all_[training]) for each, all_ in columns
                ):
                    subsets[curves.run == index] = to
                    order.remove(index)
                    wanted -= 1
