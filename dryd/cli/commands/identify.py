"""`dryd identify`."""

from __future__ import annotations

from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from dryd import paths
from dryd.cli.client import dryer_option
from dryd.cli.curve_options import dates_option
from dryd.cli.option_checks import only_with
from dryd.cli.output import json_option, print_json, print_table
from dryd.errors import BadInput

if TYPE_CHECKING:
    from dryd.api import ThermalModel

FILE = click.Path(dir_okay=False, path_type=Path)


def _print_model(model: ThermalModel) -> None:
    rows = [
        ("Gain", f"{model.gain_c:.1f} °C", "rise over the room at full power"),
        ("Air lag", f"{model.air_lag_s:.1f} s", "time constant of the chamber"),
        ("Dead time", f"{model.dead_time_s:.1f} s", "before the air answers at all"),
    ]
    if model.element_lag_s:
        rows.append(("Element lag", f"{model.element_lag_s:.1f} s", "warming of the heater itself"))
    if model.probe_lag_s:
        rows.append(("Probe lag", f"{model.probe_lag_s:.1f} s", "reading behind the air"))
    if model.wall_coupling:
        walls = f"{model.wall_coupling:.2f}, {model.wall_lag_s:.0f} s"
        rows.append(("Walls", walls, "coupling to the air, and time constant"))
    if model.power_exponent != 1:
        rows.append(("Power curve", f"{model.power_exponent:.2f}", "power = command to this power"))
    rows.append(("Room", f"{model.ambient_c:.1f} °C", "where it rests with the heater off"))
    rows.append(("RMSE", f"{model.rmse_c:.3f} °C", "of the fit"))
    print_table(("Term", "Value", "Meaning"), rows)


def _dryer_model_path(dryer: str | None, simulated: bool) -> Path:
    name = dryer or paths.only_dryer()
    if simulated:
        raise BadInput("this log is of a simulated run, so it cannot be a real dryer's model")
    if name not in paths.known_dryers():
        raise BadInput(
            f"there is no dryer {name!r} to store a model for: set it up with `dryd init`"
        )
    return paths.model_path(paths.dryer_dir(name))


@click.command()
@click.argument("log", type=FILE)
@click.option("--time", metavar="COL", help="The time column.")
@click.option("--heater", metavar="COL", help="The heater column: percent, 0 to 1, or on and off.")
@click.option("--heater-scale", type=float, metavar="N", help="Its value at full power: 255.")
@click.option("--temperature", metavar="COL", help="The air temperature column.")
@click.option(
    "--time-unit",
    metavar="U",
    help="ns, us, ms, s, min or h, if the header is silent.  [default: s]",
)
@dates_option
@click.option("--sheet", metavar="NAME", help="The sheet of a workbook.")
@click.option("--range", "cell_range", metavar="A1:D40", help="The cells that hold the table.")
@click.option("--plot", type=FILE, help="Draw the fit to this .png, .svg or .pdf file.")
@click.option("-o", "--output", type=FILE, help="Write the model to this .json file.")
@click.option("--store", is_flag=True, help="Tune for this model, and replace the dryer's with it.")
@dryer_option
@click.option("--fan", metavar="PERCENT", help="The fan during the log.  [default: 100]")
@click.option("--vent", metavar="PERCENT", help="The vent during the log.  [default: 100]")
@json_option
def identify(
    log: Path,
    time: str | None,
    heater: str | None,
    heater_scale: float | None,
    temperature: str | None,
    time_unit: str | None,
    dates: str | None,
    sheet: str | None,
    cell_range: str | None,
    plot: Path | None,
    output: Path | None,
    store: bool,
    dryer: str | None,
    fan: str | None,
    vent: str | None,
    as_json: bool,
) -> None:
    """Fit a thermal model to a log of heater and temperature.

    LOG is a text table or a workbook in which the heater moves the air: best, a step from cold
    that runs until the temperature levels off. Columns with usual names are found by themselves.
    No dryer is changed without --store.

    \b
    Example:
      dryd identify step.csv --plot fit.png
    """
    from dryd.api.units import parse_percent
    from dryd.formats.table import check_output, read_table
    from dryd.thermal.store import save_model
    from dryd.thermal.table_fit import fit_table

    only_with("--store", store, "dryer")
    if plot:
        from dryd.formats.figure import SUFFIXES

        check_output(plot, [log], SUFFIXES)
    if output:
        check_output(output, [log], (".json",))
    settings = [None if text is None else parse_percent(text) for text in (fan, vent)]
    if any(setting and setting > 1 for setting in settings):
        raise BadInput("--fan and --vent go up to 100 %")

    table = read_table(log, sheet, cell_range, dates)
    for note in table.notes:
        click.echo(f"Note: {note}", err=True)
    found = fit_table(table, time, heater, temperature, time_unit, heater_scale)
    model = found.fit.model
    model = replace(
        model,
        fan=model.fan if settings[0] is None else settings[0],
        vent=model.vent if settings[1] is None else settings[1],
    )
    stored = _dryer_model_path(dryer, found.simulated) if store else None
    title = log.name + (" (SIMULATED)" if found.simulated else "")

    if plot:
        from dryd.formats.figure import save_figure
        from dryd.thermal.fit_plot import plot_fit

        save_figure(plot_fit(found.fit, title), plot, dpi=150)
    if stored:
        from dryd.registry.controllers import tune_all

        click.echo("Tuning every controller ...", err=True)
        model = tune_all(model)
        save_model(model, stored)
    if output:
        save_model(model, output)

    if as_json:
        parameters = {name: value for name, value in asdict(model).items() if name != "tunings"}
        about = {"columns": found.columns, "simulated": found.simulated}
        print_json({**parameters, **about, "stored": stored and str(stored)})
        return
    columns = ", ".join(f"{role} from {header!r}" for role, header in found.columns.items())
    click.echo(f"{title}: {columns}\n")
    _print_model(model)
    click.echo(f"\nDrew the fit in {plot}" if plot else "\nAdd --plot fit.png to see the fit.")
    for path in filter(None, (output, stored)):
        click.echo(f"Wrote the model to {path}")
