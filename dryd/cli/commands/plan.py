"""`dryd plan`."""

from pathlib import Path

import click

from dryd.cli.model_options import FILE, check_outputs, plot_option, print_cautions, read_conditions
from dryd.cli.option_checks import only_with
from dryd.cli.output import json_option, print_json
from dryd.durations import format_duration
from dryd.errors import BadInput


@click.command()
@click.argument("model_file", metavar="MODEL", type=FILE)
@click.argument("words", metavar="[NAME=VALUE]...", nargs=-1)
@click.option("--to", "target", required=True, help='"12 % wb", "0.5 db", "0.3 MR" or "50 °C".')
@click.option("--in", "time", required=True, help='The time from loading, such as "5 h".')
@click.option("--solve", metavar="NAME", help="The input to find. Default: temperature, or field.")
@click.option("-o", "--output", type=FILE, help="Write a recipe to this new .yaml file.")
@click.option("--product", metavar="NAME", help="The product's name in the recipe.")
@plot_option
@json_option
def plan(
    model_file: Path,
    words: tuple[str, ...],
    target: str,
    time: str,
    solve: str | None,
    output: Path | None,
    product: str | None,
    plot: Path | None,
    as_json: bool,
) -> None:
    """Find the setting that reaches a moisture in a given time.

    MODEL comes from `dryd train`, which also fits plain kinetics. Give the model's other inputs
    as NAME=VALUE. If no one setting in the trained range will do, the exit code is 1.

    \b
    Example:
      dryd train rbf -o microwave.json
      dryd plan microwave.json --to "0.5 db" --in "250 s" temperature=45
    """
    from dryd.drying.trained import planning
    from dryd.drying.trained.recipe import recipe_of
    from dryd.drying.trained.store import load_drying_model

    only_with("-o", output, "product")
    model = load_drying_model(model_file)
    check_outputs([model_file], None, plot)
    if output and (output.suffix.lower() not in (".yaml", ".yml") or output.exists()):
        raise BadInput(f"{output}: the recipe needs a new name that ends in .yaml")
    found = planning.plan(model, target, time, solve, **read_conditions(words))
    if output:
        output.write_text(recipe_of(model, found, product), encoding="utf-8")
    if plot:
        from dryd.drying.trained.plots import plot_plan

        plot_plan(model, found, plot)
    setting = found.setting
    if as_json:
        print_json(
            {
                "setting": setting.name,
                "value": found.value,
                "unit": setting.unit,
                "margin": found.margin,
                "time_s": found.time_s,
                "conditions": found.conditions,
                "data": model.data.origin,
                "outside": found.outside,
                "doubts": found.doubts,
                "recipe": output and str(output),
            }
        )
        return
    click.echo(
        f"Set {setting.name} to {setting.show(found.value)} to reach {found.target} in "
        f"{format_duration(found.time_s)}.\nThe model's error on held-out data amounts to "
        f"±{setting.show(float(f'{found.margin:.2g}'))}."
    )
    print_cautions(found.outside, found.doubts)
    if output:
        click.echo(f"Wrote {output}. See its timeline with `dryd check {output}`.")
