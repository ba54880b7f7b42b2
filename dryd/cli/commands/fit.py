"""`dryd fit`: drying kinetics from tables or runs."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from dryd.cli.curve_options import curve_options, read_measured, thickness_mm
from dryd.cli.output import json_option, print_json, print_table, progress_bar
from dryd.errors import BadInput

if TYPE_CHECKING:
    from dryd.drying.fit.results import Result
    from dryd.drying.fit.series import Series


@click.command("fit")
@click.argument(
    "sources", metavar="TABLE|RUN_ID...", nargs=-1, required=True, type=click.Path(readable=False)
)
@curve_options
@click.option("--equilibrium", metavar="M", default="0 db", help='Me, such as "5 % wb". Default 0.')
@click.option("--model", "models", metavar="NAME", multiple=True, help="Only this; repeatable.")
@click.option("--thickness", metavar="LENGTH", help='The full thickness, "7 mm": gives D.')
@click.option("--faces", type=click.IntRange(1, 2), default=2, help="Drying faces. Default 2.")
@click.option("--activation-energy", "arrhenius", is_flag=True, help="Across isothermal curves.")
@click.option("--plot", type=click.Path(path_type=Path), help="Write a .png, .svg or .pdf.")
@click.option("-o", "--output", type=click.Path(path_type=Path), help="Write an .xlsx or .csv.")
@json_option
def fit(
    sources: tuple[str, ...],
    equilibrium: str,
    models: tuple[str, ...],
    thickness: str | None,
    faces: int,
    arrhenius: bool,
    plot: Path | None,
    output: Path | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Fit thin-layer drying models to tables or runs.

    \b
    Example:
      dryd fit onion.xlsx --mass Weight --dry-mass "13 g" --plot onion.png
    """
    from dataclasses import replace

    from dryd.api.units import parse_moisture
    from dryd.drying.fit.diffusion import activation_energy
    from dryd.drying.fit.regression import METHOD
    from dryd.drying.fit.results import analyse, as_document, as_sheets
    from dryd.formats.table import check_output, write_sheets

    if output:
        check_output(output, map(Path, sources))
    if plot:
        check_output(plot, map(Path, sources), (".png", ".svg", ".pdf"))
    curves = _series(list(dict.fromkeys(sources)), options, parse_moisture(equilibrium))
    if given_mm := thickness_mm(thickness):
        curves = [replace(curve, thickness_mm=given_mm) for curve in curves]
    energies = [
        activation_energy([curve for curve in curves if curve.material == material], faces)
        for material in dict.fromkeys(curve.material for curve in curves)
        if arrhenius
    ]
    results = []
    with progress_bar("Fitting") as report:
        for curve in curves:
            results.append(analyse(curve, models or None, faces))
            report(len(results), len(curves))
    if output:
        write_sheets(output, as_sheets(results, energies))
    if plot:
        from dryd.drying.fit.plots import plot_fits
        from dryd.formats.figure import save_figure

        save_figure(plot_fits(results), plot)
    if as_json:
        print_json(as_document(results, energies))
        return
    for result in results:
        _show(result)
    for each in energies:
        name = f" of {each.material}" * bool(each.material) + " (simulated)" * each.simulated
        figure = _with_interval(each.kj_mol, each.interval_kj_mol)
        click.echo(f"Activation energy{name}: {figure} kJ/mol, R² {each.r2:.4f}\n  {each.method}\n")
    click.echo(METHOD)


def _series(sources: list[str], options: dict[str, Any], equilibrium_db: float) -> list[Series]:
    from dataclasses import replace

    from dryd.drying.fit.tables import series_of
    from dryd.storage.archive import find_runs
    from dryd.storage.run_curves import series_of_run

    files = [s for s in sources if Path(s).is_file() or Path(s).suffix or "/" in s]
    runs = {run.heading.run_id: run for run in find_runs([s for s in sources if s not in files])}
    if not files and (unused := [name for name, value in options.items() if value]):
        option = unused[0].removeprefix("cell_").replace("_", "-")
        raise BadInput(f"--{option} is for tables: a run's masses are changed with `dryd weigh`")
    curves = [curve for run in runs.values() for curve in series_of_run(run, equilibrium_db)]
    for file in files:
        measured, initial_db = read_measured(Path(file), options, equilibrium_db > 0)
        for each in measured:
            named = replace(each, name=f"{file} {each.name}") if len(sources) > 1 else each
            curves.append(series_of(named, initial_db, equilibrium_db))
    return curves


def _with_interval(value: float, interval: tuple[float, float]) -> str:
    half = interval[1] - value
    return f"{value:.5g}" + f" ± {half:.2g}" * (half == half)


def _show(result: Result) -> None:
    series = result.series
    facts = [f"{len(series.ratio)} points"]
    facts += [] if series.temperature_c is None else [f"air at {series.temperature_c:.1f} °C"]
    facts += ["SIMULATED"] * series.simulated
    facts += ["provisional until the dry mass is measured"] * series.provisional
    click.secho(f"{series.name}: {', '.join(facts)}", bold=True)
    click.echo("\n".join((series.convention, *(f"Note: {note}" for note in series.notes))))
    rows = []
    for each in result.fits.values():
        figures = zip(
            (each.r2, each.rmse, each.reduced_chi2, each.aicc),
            (".5f", ".5f", ".2e", ".1f"),
            strict=True,
        )
        values = (f"{k} = {_with_interval(v, each.intervals[k])}" for k, v in each.params.items())
        rows.append(
            [
                str(result.rank(each) or "-"),
                each.model,
                *(format(value, form) if value == value else "-" for value, form in figures),
                ", ".join(values) if each.status == "ok" else f"{each.status}: {each.reason}",
            ]
        )
    print_table(["", "Model", "R²", "RMSE", "Red. χ²", "AICc", "Parameters (t in min)"], rows)
    if found := result.diffusivity:
        click.echo(
            f"Effective diffusivity: {_with_interval(found.m2_s, found.interval_m2_s)} m²/s, "
            f"R² {found.r2:.4f} (Crank's whole series gives {found.series_m2_s:.4g})\n"
            f"  {found.method}"
        )
    click.echo()
