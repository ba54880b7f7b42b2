"""What is compared. The run is the unit: it gives one value of each measure."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean, stdev

from dryd.api import BadInput
from dryd.study.annotations import folded, same_unit
from dryd.study.findings import Findings
from dryd.study.selection import Selection
from dryd.study.significance import Significance, significance

HEATER_ONLY = "heater output × rating, not metered, and without the fan"
_DRYING_TIME = "Drying time"
_FROM_THE_LOG: dict[tuple[str, str, str], Callable[[Findings], float | None]] = {
    (_DRYING_TIME, "min", "From time zero to the target, interpolated"): (
        lambda found: found.dried.drying_s / 60 if found.dried else None
    ),
    ("Energy, metered", "MJ", "From the electricity meter, as entered"): (
        lambda found: found.annotations.metered_mj
    ),
    ("Specific energy, metered", "MJ/kg water", "Metered energy over the water removed"): (
        lambda found: found.per_kg(found.annotations.metered_mj)
    ),
    ("Energy, heater only", "MJ", f"Whole run: {HEATER_ONLY}"): lambda found: (
        found.run.totals.energy_mj
    ),
    ("Specific energy, heater only", "MJ/kg water", f"Over the water removed: {HEATER_ONLY}"): (
        lambda found: found.per_kg(found.run.totals.energy_mj)
    ),
}


@dataclass(frozen=True)
class Summary:
    group: str
    n: int
    mean: float | None
    sd: float | None
    letters: str


@dataclass(frozen=True)
class Measure:
    name: str
    unit: str
    convention: str
    provisional: bool  # some value rests on a stated initial moisture
    values: dict[str, dict[str, float]]  # by group, then by run ID

    @property
    def title(self) -> str:
        name = self.name + ", provisional" * self.provisional
        return f"{name} ({self.unit})" if self.unit else name

    @cached_property
    def test(self) -> Significance | None:
        return significance({group: list(runs.values()) for group, runs in self.values.items()})

    @property
    def verdict(self) -> str:
        if test := self.test:
            p = "p < 0.001" if test.p < 0.001 else f"p = {test.p:.3f}"
            return f"F({test.df_between}, {test.df_within}) = {test.f:.4g}, {p}"
        replicated = sum(len(runs) > 1 for runs in self.values.values())
        return f"not tested: {'no variation' if replicated > 1 else 'too few runs'}"

    def summaries(self) -> list[Summary]:
        return [
            Summary(
                group,
                len(runs),
                fmean(runs.values()) if runs else None,
                stdev(runs.values()) if len(runs) > 1 else None,
                self.test.letters.get(group, "") if self.test else "",
            )
            for group, runs in self.values.items()
        ]


def measures_of(selection: Selection) -> list[Measure]:
    measures: dict[str, Measure] = {}

    def add(group: str, run_id: str, about: tuple[str, str, str], value: float) -> None:
        name, unit, _ = about
        provisional = name == _DRYING_TIME and selection.provisional
        measure = measures.setdefault(
            folded(name), Measure(*about, provisional, {each: {} for each in selection.groups})
        )
        if not same_unit(measure.unit, unit) or run_id in measure.values[group]:
            raise BadInput(
                f"run {run_id} gives {name} in {unit or 'no unit'}, but there is also "
                f"{measure.title}: withdraw one with `dryd annotate`, and enter it again"
            )
        measure.values[group][run_id] = value

    members = [(group, found) for group, runs in selection.groups.items() for found in runs]
    for about, read in _FROM_THE_LOG.items():
        for group, found in members:
            if (value := read(found)) is not None:
                add(group, found.run.heading.run_id, about, value)
    for group, found in members:
        for each in found.annotations.quality():
            about = (each.name, each.unit, "The mean of each run's readings, as entered")
            add(group, found.run.heading.run_id, about, each.mean)
    return list(measures.values())


def printed(summary: Summary) -> str:
    """As in a paper: the SD to two figures, and the mean to the same place."""
    if summary.mean is None:
        return "–"
    if not summary.sd or summary.sd < 1e-9 * abs(summary.mean):
        return f"{summary.mean:.4g}{' ± 0' * (summary.n > 1)} {summary.letters}".strip()
    places = max(1 - int(f"{summary.sd:.1e}".partition("e")[2]), 0)
    return f"{summary.mean:.{places}f} ± {summary.sd:.{places}f} {summary.letters}".strip()
