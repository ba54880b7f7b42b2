"""What every training shares: its result, its scores and the record of its data."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from dryd.drying.curve import Array
from dryd.drying.trained.model import CurveRecord, Data, Model, Score
from dryd.drying.trained.rows import Rows, TrainingRows
from dryd.drying.trained.split import SUBSETS, TEST, TRAIN, Split, Subsets, twins

Progress: TypeAlias = Callable[[int, int], None] | None
_LEAST_SHARE = 0.005
_LEAST_BAND = 5


@dataclass(frozen=True)
class Training:
    model: Model
    rows: TrainingRows
    subsets: Subsets  # of each row
    predicted: Mapping[str, Array]  # as scored, for each row: the model's, then its baseline's

    @property
    def notes(self) -> list[str]:
        names = self.rows.names
        return [
            *self.rows.notes,
            *(
                f"{' and '.join(names[index] for index in alike)} have the very same numbers, "
                "so one may be a copy"
                for alike in (twins(self.rows) if self.model.data.curves else ())
            ),
        ]


def floor_of(measured: Array) -> float:
    """What to add so that all have a logarithm, and a measured zero does not outweigh the rest."""
    return max(_LEAST_SHARE * float(measured.max()) - float(measured.min()), 0.0)


def errors_by_level(
    predicted: Array, measured: Array, subsets: Subsets
) -> tuple[tuple[float, float], ...]:
    """Over the test rows, in bands that each hold twice the rows of the one below."""
    rows = np.flatnonzero(subsets == TEST)
    rows, least = rows[np.argsort(measured[rows])], _LEAST_SHARE * np.abs(measured).max()
    cuts = [cut for power in range(7, 0, -1) if (cut := len(rows) >> power) >= _LEAST_BAND]
    misses = (predicted - measured) / np.maximum(np.abs(measured), least)
    return tuple(
        (float(np.median(measured[band])), float(np.sqrt(np.mean(misses[band] ** 2))))
        for band in np.split(rows, cuts)
    )


def score(predicted: Array, measured: Array) -> Score:
    """The percentage leaves out measurements of zero or less, for which it has no meaning."""
    errors, positive = predicted - measured, measured > 0
    squares, spread = float(np.mean(errors**2)), float(np.var(measured))
    return Score(
        rows=len(errors),
        rmse=squares**0.5,
        mape_percent=100
        * np.abs(errors[positive] / measured[positive]).sum()
        / (positive.sum() or 1),
        r2=1 - squares / spread if spread else None,
    )


def scores(
    predicted: Array, measured: Array, subsets: Subsets, within: Rows | bool = True
) -> dict[str, Score]:
    rows = {name: (subsets == name) & within for name in SUBSETS}
    return {name: score(predicted[at], measured[at]) for name, at in rows.items() if at.any()}


def record(
    curves: TrainingRows, subsets: Subsets, split: Split, seed: int, *, listed: bool = True
) -> dict[str, Any]:
    """The fields that all models have. Ranges are those of the rows that are not held out."""
    seen, each = curves.take(subsets != TEST), curves.each()
    records = (
        CurveRecord(
            name=curves.names[index],
            subset=str(subsets[rows[0]]) if len(set(subsets[rows])) == 1 else TRAIN,
            conditions=curves.conditions(rows),
            last_s=float(curves.time_s[rows[-1]]),
        )
        for index, rows in each.items()
    )
    data = Data(
        source=curves.source,
        origin=curves.origin,
        sha256=curves.sha256,
        rows=len(curves),
        curve_count=len(each),
        split=split,
        curves=tuple(records) if listed else (),
    )
    return {
        "data": data,
        "seed": seed,
        "inputs": seen.inputs,
        "last_s": float(seen.time_s.max()),
        "ratio": curves.ratio,
    }
