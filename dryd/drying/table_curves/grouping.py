"""Tells a table's curves apart, with or without a column that labels them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dryd.drying.conditions import shown
from dryd.drying.curve import Array
from dryd.drying.series import BY_CHANCE, levels
from dryd.drying.table_curves.condition_columns import ConditionColumn, fill_down, is_blank
from dryd.errors import BadInput
from dryd.formats.table import Column

Index = NDArray[np.intp]
MOST_CURVES = 2000
_LEAST_ROWS = 4  # a shorter stretch is more likely a slip than a curve of its own


def filled_names(column: Column) -> list[str]:
    """A name written once, as in a merged cell, stands for the rows below it."""
    names = [" ".join(name.split()) for name in column.texts()]
    if not names[0]:
        raise column.refuse(0, "is empty: name the first curve")
    for index, name in enumerate(names):
        names[index] = name or names[index - 1]
    return names


def joint_names(columns: Sequence[Column]) -> list[str]:
    """Each row's label. Among several, a number says what it is: `3 mm 45 °C`."""
    if len(columns) == 1:
        return filled_names(columns[0])

    def told(column: Column) -> list[str]:
        form = "{}" if not column.is_numeric else "{} {unit}" if column.unit else "{name} {}"
        unit = column.unit if column.is_numeric else None
        bare = (name.removesuffix(unit or "").strip() for name in filled_names(column))
        return [form.format(name, unit=column.unit, name=column.name) for name in bare]

    return [", ".join(parts) for parts in zip(*map(told, columns), strict=True)]


def by_label(columns: Sequence[Column]) -> dict[str, Index]:
    groups: dict[str, list[int]] = {}
    for index, name in enumerate(joint_names(columns)):
        groups.setdefault(name, []).append(index)
    if len(groups) > MOST_CURVES:
        raise BadInput(f"--by gives {len(groups):,} curves; the limit is {MOST_CURVES:,}")
    return {name: np.array(index) for name, index in groups.items()}


def shared_times(times_s: Array, rows: Index) -> list[Index]:
    """The rows of each of the first few times that several rows have."""
    each_s, counts = np.unique(times_s[rows], return_counts=True)
    return [rows[times_s[rows] == time_s] for time_s in each_s[counts > 1][:20]]


def is_mixed(condition: ConditionColumn, times_s: Array, rows: Index) -> bool:
    """Whether the rows that share a time mostly differ in it, and so are no replicates."""
    if condition.name in BY_CHANCE:
        return False
    values = fill_down(condition.values, times_s)
    known = [values[at][~is_blank(values[at])].tolist() for at in shared_times(times_s, rows)]
    differ = [len(set(levels(condition.name, each))) > 1 for each in known if len(each) > 1]
    return 2 * sum(differ) > len(differ)


def starts_again(times_s: Array) -> bool:
    steps = np.diff(times_s)
    return bool((steps < 0).any() and (steps > 0).any() and np.unique(times_s).size < times_s.size)


def separate(
    rows: Index,
    time_s: Array,
    moisture: Array,
    names: NDArray[np.str_],
    conditions: Sequence[NDArray[Any]],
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
        for part in alike if several and len(named) >= _LEAST_ROWS * len(alike) else [named]:
            # A time that comes round again is a replicate's, whatever order the rows are in.
            order = part[np.argsort(time_s[part], kind="stable")]
            turn = np.arange(len(order)) - np.searchsorted(time_s[order], time_s[order])
            early = time_s[part] <= time_s[order[0]] + 0.1 * np.ptp(time_s[part])
            restarts = np.flatnonzero((np.diff(time_s[part]) < 0) & early[1:]) + 1
            if len(restarts) and min(map(len, np.split(part, restarts))) >= _LEAST_ROWS:
                found += np.split(part, restarts)
            elif 2 * np.count_nonzero(turn == 1) < np.count_nonzero(turn == 0):
                found.append(order)  # only a few readings share a time
            else:
                found += [order[turn == each] for each in range(min(turn.max(), MOST_CURVES) + 1)]
    return found


def curve_names(
    firsts: Index, labelled: NDArray[np.str_], columns: Sequence[ConditionColumn]
) -> list[str]:
    """Each curve's label, and as many of its conditions as tell it from the others."""
    names = labelled[firsts].tolist()
    for each in sorted(columns, key=lambda each: each.values.dtype.kind != "U"):
        if (len(set(names)) < len(names) or "" in names) and len(set(each.values[firsts])) > 1:
            texts = (shown(value, each.unit) for value in each.values[firsts].tolist())
            names = [f"{name} {text}".strip() for name, text in zip(names, texts, strict=True)]
    if len(set(names)) < len(names) or "" in names:
        return [f"{name} #{number}".strip() for number, name in enumerate(names, 1)]
    return list(names)
