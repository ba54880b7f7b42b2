"""Tells a table's curves apart, with or without a column that labels them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dryd.drying.trained.columns import InputColumn
from dryd.drying.trained.network import Array
from dryd.drying.trained.training_curves import LEAST_POINTS

Index = NDArray[np.intp]
MOST_CURVES = 2000


def separate(
    rows: Index, time_s: Array, moisture: Array, names: Array, conditions: Sequence[Array]
) -> list[Index]:
    """By name; then by conditions, unless they only drift along one curve; then by restarts."""

    def grouped(rows: Index, columns: Sequence[NDArray[Any]]) -> list[Index]:
        groups: dict[tuple[Any, ...], list[int]] = {}
        for row, *key in zip(rows, *(column[rows].tolist() for column in columns), strict=True):
            groups.setdefault(tuple(key), []).append(row)
        return [np.array(group) for group in groups.values()]

    found: list[Index] = []
    for named in grouped(rows, [names]):
        alike = grouped(named, conditions)
        rewetted = np.diff(moisture[named]) > 0.2 * np.ptp(moisture[named])
        several = (np.diff(time_s[named]) <= 0).any() or rewetted.any()
        for part in alike if several and len(named) >= LEAST_POINTS * len(alike) else [named]:
            # A time that comes round again is a replicate's, whatever order the rows are in.
            order = part[np.argsort(time_s[part], kind="stable")]
            turn = np.arange(len(order)) - np.searchsorted(time_s[order], time_s[order])
            early = time_s[part] <= time_s[order[0]] + 0.1 * np.ptp(time_s[part])
            restarts = np.flatnonzero((np.diff(time_s[part]) < 0) & early[1:]) + 1
            if len(restarts) and min(map(len, np.split(part, restarts))) >= LEAST_POINTS:
                found += np.split(part, restarts)
            elif 2 * np.count_nonzero(turn == 1) < np.count_nonzero(turn == 0):
                found.append(order)  # only a few readings share a time
            else:
                found += [order[turn == each] for each in range(min(turn.max(), MOST_CURVES) + 1)]
    return found


def curve_names(
    firsts: Index, labelled: NDArray[np.str_], columns: Sequence[InputColumn]
) -> list[str]:
    """Each curve's label, and as many of its conditions as tell it from the others."""
    names = labelled[firsts].tolist()
    for each in sorted(columns, key=lambda each: each.values.dtype.kind != "U"):
        if (len(set(names)) < len(names) or "" in names) and len(set(each.values[firsts])) > 1:
            shown = map(each.input.show, each.values[firsts].tolist())
            names = [f"{name} {text}".strip() for name, text in zip(names, shown, strict=True)]
    if len(set(names)) < len(names) or "" in names:
        return [f"{name} #{number}".strip() for number, name in enumerate(names, 1)]
    return list(names)
