"""`dryd predict`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from dryd.cli.model_options import (
    FILE,
    check_outputs,
    plot_option,
    print_cautions,
    print_model,
    read_conditions,
)
from dryd.cli.output import json_option, print_json, print_table
from dryd.errors import BadInput

if TYPE_CHECKING:
    from dryd.drying.trained.model import Model


def _cell(value: Any) -> str:
    return ("no", "yes")[value] if isinstance(value, bool) else f"{value:.4g}"


@click.command()
@click.argument("model_file", metavar="MODEL", type=FILE)
@click.argument("words", metavar="[NAME=VALUE]...", nargs=-1)
@click.option("--at", "times", metavar="TIME", multiple=True, help="Default: the whole curve.")
@click.option("--profile", is_flag=True, help="A deep bed at every height, from its equations.")
@click.option("--about", is_flag=True, help="Show the model's data, ranges and scores instead.")
@click.option("-o", "--output", type=FILE, help="Write the answers to a .csv or .xlsx file.")
@plot_option
@json_option
def predict(
    model_file: Path,
    words: tuple[str, ...],
    times: tuple[str, ...],
    profile: bool,
    about: bool,
    output: Path | None,
    plot: Path | None,
    as_json: bool,
) -> None:
    """Predict a drying curve with a trained model.

    Give each of the model's inputs as NAME=VALUE. An answer outside the trained ranges is flagged.

    \b
    Example:
      dryd train rbf -o microwave.json
      dryd predict microwave.json field=2500 temperature=45 --at "5 min"
    """
    from dryd.drying.trained import sheets
    from dryd.drying.trained.store import load_drying_model

    if about and (words or times or profile or output or plot):
        raise BadInput("--about predicts nothing: leave out the conditions and the other options")
    model, given = load_drying_model(model_file), read_conditions(words)
    check_outputs([model_file], output, plot)
    if about:
        print_json(sheets.about(model)) if as_json else print_model(model)
        return
    prediction = model.predict(times or None, **given)
    if profile:
        columns = _profile(model, given, times, plot)
    else:
        columns = sheets.prediction_sheet(prediction)
        if plot:
            from dryd.drying.trained.plots import plot_prediction

            plot_prediction(model, prediction, plot)
    if output:
        from dryd.formats.table import write_sheets

        write_sheets(output, {"Prediction": columns})
    rows = list(zip(*(column.tolist() for column in columns.values()), strict=True))
    if as_json:
        print_json(
            {
                "kind": model.kind,
                "data": model.data.origin,
                "conditions": prediction.conditions,
                "rows": [dict(zip(columns, row, strict=True)) for row in rows],
                "outside": prediction.outside,
                "doubts": prediction.doubts,
            }
        )
        return
    if output:
        click.echo(f"Wrote {len(rows)} rows to {output}.")
    else:
        print_table(list(columns), (list(map(_cell, row)) for row in rows))
    print_cautions(prediction.outside, prediction.doubts)


def _profile(
    model: "Model", given: dict[str, str], times: tuple[str, ...], plot: Path | None
) -> dict[str, Any]:
    from dryd.drying.trained.networks.deep_bed import DeepBed
    from dryd.drying.trained.sheets import profile_sheet

    if not isinstance(model, DeepBed):
        raise BadInput(f"--profile needs a deep-bed model, and this one is {model.kind}")
    if times:
        raise BadInput("--profile gives every time: leave out --at")
    profiles = model.profiles(**given)
    if plot:
        from dryd.drying.trained.plots import plot_profiles

        plot_profiles(profiles, plot)
    return profile_sheet(profiles)
