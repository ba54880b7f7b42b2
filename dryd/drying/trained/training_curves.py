"""The drying curves that a model is trained on, as one row for each measurement."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, Self

import numpy as np
from numpy.typing import NDArray

from dryd.drying.trained.inputs import Input, Value, Values
from dryd.drying.trained.network import Array

Origin = Literal["measured", "simulated", "generated"]
Rows = NDArray[np.bool_]
LEAST_POINTS = 4  # in a curve


@dataclass(frozen=True)
class Curves:
    source: str
    origin: Origin
    inputs: tuple[Input, ...]
    values: Values  # an array for each input
    time_s: Array
    moisture: Array  # on a dry basis, or as a ratio to the initial moisture
    curve: NDArray[np.intp]  # each row's index into `names`; a curve's rows are in order of time
    names: Sequence[str]
    ratio: bool = False
    product_c: Array | None = None
    scale_only: tuple[str, ...] = ()  # inputs that are checked against their range, but not learnt
    runs: Sequence[str] = ()  # each curve's, if some were dried together and so are held out so
    notes: Sequence[str] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.time_s)

    @property
    def run(self) -> NDArray[np.intp]:
        """For each row, the index of the first curve of its run."""
        if not self.runs:
            return self.curve
        _, firsts, which = np.unique(self.runs, return_index=True, return_inverse=True)
        return firsts[which][self.curve]

    def take(self, rows: Rows) -> Self:
        """These rows, with the inputs' ranges narrowed to them."""
        values = {name: column[rows] for name, column in self.values.items()}
        return replace(
            self,
            inputs=tuple(each.over(values[each.name]) for each in self.inputs),
            values=values,
            time_s=self.time_s[rows],
            moisture=self.moisture[rows],
            curve=self.curve[rows],
            product_c=None if self.product_c is None else self.product_c[rows],
        )

    def each(self) -> dict[int, NDArray[np.intp]]:
        """The row numbers of each curve that has any."""
        order = np.argsort(self.curve, kind="stable")
        present, starts = np.unique(self.curve[order], return_index=True)
        return dict(zip(present.tolist(), np.split(order, starts[1:]), strict=True))

    def conditions(self, rows: NDArray[np.intp]) -> dict[str, Value]:
        """One curve's, averaged where they vary along it."""
        return {
            name: str(column[rows[0]]) if column.dtype.kind == "U" else _mean(column[rows])
            for name, column in self.values.items()
        }

    @property
    def sha256(self) -> str:
        """Of the numbers, so it is the same however the table was saved."""
        digest = hashlib.sha256()
        for column in (self.time_s, self.moisture, *self.values.values()):
            text = column.dtype.kind == "U"
            digest.update("\0".join(column).encode() if text else column.astype("<f4").tobytes())
        return digest.hexdigest()


def _mean(values: Array) -> float:
    return float(values[0] + np.mean(values - values[0]))  # exact when they are all the same
