"""`dryd.fit`: thin-layer models, diffusivity and activation energy, from tables, runs or curves."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from dryd.analysis.arguments import flattened
from dryd.analysis.run_list import Run
from dryd.api import BadInput, Json
from dryd.drying.curve import LEAST_TIMES, CurveSet, DryingCurve
from dryd.drying.fit.arrhenius import ActivationEnergy, activation_energies
from dryd.drying.fit.results import Result, analyse, as_document, as_sheets
from dryd.drying.table_curves.choices import Choices
from dryd.drying.table_curves.reader import TableReader
from dryd.drying.table_curves.stated import as_chosen
from dryd.formats.table import Sheet
from dryd.storage.archive import find_runs
from dryd.storage.run_curves import curves_of, fittable

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Source: TypeAlias = str | Path | Run | DryingCurve


@dataclass(frozen=True)
class Kinetics:
    results: list[Result]  # one a curve
    activation_energies: list[ActivationEnergy]
    notes: list[str]  # of the tables that were read, and of series that gave no energy

    def tables(self) -> dict[str, Sheet]:
        """The sheets of `dryd fit -o`, by name."""
        return as_sheets(self.results, self.activation_energies)

    def document(self) -> dict[str, Json]:
        return as_document(self.results, self.activation_energies) | {"notes": self.notes}

    def figure(self) -> "Figure":
        from dryd.drying.fit.plots import plot_fits

        return plot_fits(self.results)


def fit(
    *sources: Source | Iterable[Source],
    models: str | Sequence[str] = (),
    activation_energy: bool = False,
    progress: Callable[[int, int], None] | None = None,
    **table_options: Any,
) -> Kinetics:
    """A source is a table's path, a run or its ID, or a curve. The keywords are `dryd fit`'s."""
    names = flattened(models, (str,), "models by name")
    curves = _curves(sources, Choices.of(**table_options))
    energies, notes = activation_energies(curves) if activation_energy else ([], [])
    if any(curve.is_ratio and curve.initial_db for curve in curves):
        notes.append("ratios are fitted as they are, so the initial moisture changes nothing")
    results = []
    for curve in curves:
        results.append(analyse(curve, names or None))
        if progress:
            progress(len(results), len(curves))
    return Kinetics(results, energies, [*curves.notes, *notes])


def _is_file(source: Source) -> bool:
    if isinstance(source, str):
        return Path(source).is_file() or bool(Path(source).suffix) or Path(source).name != source
    return isinstance(source, Path)


def _curves(given: Any, choices: Choices) -> CurveSet:
    """In the order given, which is the order of any option that is repeated."""
    kinds = (str, Path, Run, DryingCurve)
    sources = list(dict.fromkeys(flattened(given, kinds, "paths of tables, runs or curves")))
    if not sources:
        raise BadInput("there is nothing to fit: give a table, a run or a curve")
    files = list(filter(_is_file, sources))
    if not files and choices.for_tables:
        raise BadInput(
            f"{choices.for_tables[0]} is for tables: a run's masses are changed with `dryd weigh`"
        )
    named = [s for s in sources if isinstance(s, str | Run) and s not in files]
    stored = find_runs([s.run_id if isinstance(s, Run) else s for s in named]) if named else []
    runs = dict(zip(named, stored, strict=True))
    parts: dict[Any, TableReader | list[DryingCurve]] = {}
    for source in sources:
        if source in runs:
            parts[runs[source].heading.run_id] = fittable(runs[source], curves_of(runs[source]))
        elif not isinstance(source, DryingCurve):
            scale_matters = choices.needs_moisture
            parts[source] = TableReader(
                Path(source), choices, pooled=True, scale_matters=scale_matters
            )
        elif heated := source.while_heated():
            parts[source] = [heated]
        else:
            raise BadInput(f"{source.name} has a known moisture at fewer than {LEAST_TIMES} times")
    from_table = [isinstance(p, TableReader) for p in parts.values() for _ in range(len(p))]
    shares, curves = choices.shared_out(from_table), CurveSet()
    for source, part in parts.items():
        own = shares[len(curves) : len(curves) + len(part)]
        if isinstance(part, TableReader):
            read = part.curves(own)
            curves += [replace(c, name=f"{source} {c.name}") for c in read] if sources[1:] else read
            curves.notes += read.notes
        else:
            curves += map(as_chosen, part, own)
    return curves
