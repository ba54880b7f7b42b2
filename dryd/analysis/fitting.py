"""`dryd.fit`: thin-layer models, diffusivity and activation energy, from tables, runs or curves."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from dryd.analysis.arguments import flattened
from dryd.analysis.run_list import Run
from dryd.api import BadInput, Json
from dryd.drying.conditions import THICKNESS, UNITS, Condition, Value
from dryd.drying.curve import LEAST_TIMES, CurveSet, DryingCurve
from dryd.drying.fit import diffusion
from dryd.drying.fit.results import Result, analyse, as_document, as_sheets
from dryd.drying.table_curves.choices import Choices, quantity, thickness_in_mm
from dryd.drying.table_curves.reader import table_curves
from dryd.formats.table import Sheet
from dryd.storage.archive import find_runs
from dryd.storage.run_curves import curves_of, fittable

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Source: TypeAlias = str | Path | Run | DryingCurve


@dataclass(frozen=True)
class Kinetics:
    results: list[Result]  # one a curve
    activation_energies: list[diffusion.ActivationEnergy]
    notes: list[str]  # of the tables that were read

    def tables(self) -> dict[str, Sheet]:
        """The sheets of `dryd fit -o`, by name."""
        return as_sheets(self.results, self.activation_energies)

    def document(self) -> dict[str, Json]:
        return as_document(self.results, self.activation_energies)

    def figure(self) -> "Figure":
        from dryd.drying.fit.plots import plot_fits

        return plot_fits(self.results)


def fit(
    *sources: Source | Iterable[Source],
    models: str | Sequence[str] = (),
    equilibrium: Value = 0.0,
    thickness: Value | None = None,
    faces: int = 2,
    activation_energy: bool = False,
    progress: Callable[[int, int], None] | None = None,
    **table_options: Any,
) -> Kinetics:
    """A source is a table's path, a run or its ID, or a curve. The keywords are `dryd fit`'s."""
    equilibrium_db = quantity(equilibrium, "db")
    if not 0 <= equilibrium_db < float("inf"):
        raise BadInput(f"the equilibrium moisture cannot be {equilibrium}")
    if faces not in (1, 2):
        raise BadInput(f"a slab dries from 1 or 2 faces, not {faces}")
    names = flattened(models, (str,), "models by name")
    found = _curves(sources, Choices.of(**table_options), scale_matters=equilibrium_db > 0)
    curves = [replace(curve, equilibrium_db=equilibrium_db) for curve in found]
    if thickness_mm := thickness_in_mm(thickness):
        curves = [c.under(THICKNESS, Condition(thickness_mm, UNITS[THICKNESS])) for c in curves]
    energies = [
        diffusion.activation_energy([c for c in curves if c.material == material], faces)
        for material in dict.fromkeys(curve.material for curve in curves)
        if activation_energy
    ]
    results = []
    for curve in curves:
        results.append(analyse(curve, names or None, faces))
        if progress:
            progress(len(results), len(curves))
    return Kinetics(results, energies, found.notes)


def _is_file(source: Source) -> bool:
    if isinstance(source, str):
        return Path(source).is_file() or bool(Path(source).suffix) or Path(source).name != source
    return isinstance(source, Path)


def _curves(given: Any, choices: Choices, scale_matters: bool) -> CurveSet:
    """Those of the runs, then those of the tables, then those given as curves."""
    kinds = (str, Path, Run, DryingCurve)
    sources = list(dict.fromkeys(flattened(given, kinds, "paths of tables, runs or curves")))
    if not sources:
        raise BadInput("there is nothing to fit: give a table, a run or a curve")
    files = list(filter(_is_file, sources))
    if not files and choices.given:
        raise BadInput(
            f"{choices.given[0]} is for tables: a run's masses are changed with `dryd weigh`"
        )
    named = [s for s in sources if isinstance(s, str | Run) and s not in files]
    stored = find_runs([s.run_id if isinstance(s, Run) else s for s in named]) if named else []
    curves = CurveSet()
    for run in {run.heading.run_id: run for run in stored}.values():
        curves += fittable(run, curves_of(run))
    for file in files:
        read = table_curves(Path(file), choices, pooled=True, scale_matters=scale_matters)
        curves += [replace(c, name=f"{file} {c.name}") for c in read] if sources[1:] else read
        curves.notes += read.notes
    for curve in (source for source in sources if isinstance(source, DryingCurve)):
        if (heated := curve.while_heated()) is None:
            raise BadInput(f"{curve.name} has a known moisture at fewer than {LEAST_TIMES} times")
        curves.append(heated)
    return curves
