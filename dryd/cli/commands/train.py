"""`dryd train`."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from dryd.cli.curve_options import columns_line, curve_options, with_prompt
from dryd.cli.model_options import FILE, check_outputs, plot_option, print_model
from dryd.cli.output import json_option, print_json, progress_bar
from dryd.errors import BadInput

if TYPE_CHECKING:
    from dryd.drying.curve import CurveSet
    from dryd.drying.trained.training import Training

F = TypeVar("F", bound=Callable[..., Any])


def _options(*decorators: Callable[[Any], Any]) -> Callable[[F], F]:
    def apply(command: F) -> F:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return apply


_result_options = _options(
    click.option("-o", "--output", type=FILE, required=True, help="The model's file, as .json."),
    click.option("--rows", type=FILE, help="Write each row and its prediction: .csv or .xlsx."),
    plot_option,
    click.option("--seed", type=click.IntRange(0), default=0, help="For the split and the start."),
    json_option,
)
_curve_options = _options(
    click.argument("table", type=FILE, required=False),
    click.option("--run", "runs", metavar="RUN_ID", multiple=True, help="In place of a table."),
    click.option("--product", metavar="NAME", help="Every real stored run of this product."),
    curve_options,
    click.option(
        "--input",
        "inputs",
        metavar="[NAME=]COL",
        multiple=True,
        help="A condition to learn from; repeat it. Default: columns with usual headers.",
    ),
    click.option("--generated", is_flag=True, help="The table was computed, and not measured."),
    click.option("--hold-out", metavar="CURVE", multiple=True, help="Test on this curve or run."),
)
_split_option = click.option(
    "--split",
    type=click.Choice(["curves", "points"]),
    default="curves",
    help="Hold out whole curves (the default), or random points, which flatters a model.",
)


def _curves(
    table: Path | None, runs: tuple[str, ...], product: str | None, **read: Any
) -> "CurveSet":
    from dryd.drying.table_curves.reader import read_curves

    if bool(table) == bool(runs or product):
        raise BadInput("give either a table, or stored runs with --run RUN_ID or --product NAME")
    if table:
        return read_curves(table, **with_prompt(read))
    inputs = read.pop("inputs")
    if any(read.values()):
        raise BadInput("options that name columns are for a table: leave them out with stored runs")
    from dryd.storage.training_runs import curves_of_runs

    return curves_of_runs(runs, product, inputs)


def _finisher(options: dict[str, Any], source: Path | None) -> Callable[["Training"], None]:
    """Takes the result's options, and checks them before any time is spent on training."""
    from dryd.drying.trained import sheets, store
    from dryd.formats.table import check_output, write_sheets

    output, rows, plot, as_json = map(options.pop, ("output", "rows", "plot", "as_json"))
    check_output(output, [source] if source else [], (".json",))
    check_outputs([source], rows, plot)
    if output.exists():
        try:
            store.load_drying_model(output)
        except BadInput:
            raise BadInput(
                f"{output} is there already, and is no model: choose another name"
            ) from None

    def finish(training: "Training") -> None:
        store.save_drying_model(training.model, output)
        if rows:
            write_sheets(rows, sheets.training_sheets(training))
        if plot:
            from dryd.drying.trained.plots import plot_training

            plot_training(training, plot)
        if as_json:
            more = {"file": str(output), "notes": training.notes, "columns": training.rows.columns}
            print_json(sheets.about(training.model) | more)
            return
        if training.rows.columns:
            click.echo(columns_line(training.rows.columns))
        print_model(training.model)
        for note in training.notes:
            click.secho(f"Note: {note}.", fg="yellow")
        click.echo(f"\nWrote {output}, for `dryd predict` and `dryd plan`.")

    return finish


@click.group()
def train() -> None:
    """Train a drying model on a table, stored runs or equations.

    \b
    Example:
      dryd train rbf -o microwave.json
    """


@train.command()
@_curve_options
@_split_option
@click.option(
    "--networks", type=click.IntRange(1, 2000), default=100, help="To try for each model."
)
@_result_options
def mlp(split: Any, networks: int, hold_out: tuple[str, ...], seed: int, **options: Any) -> None:
    """Search small perceptrons, beside a plain kinetics fit.

    TABLE has a row for each measurement: time, moisture and the curve's conditions.

    \b
    Example:
      dryd train mlp onions.xlsx -o onions.json --plot onions.png
    """
    from dryd.drying.trained.networks.mlp_training import train_mlp

    finish, curves = _finisher(options, options["table"]), _curves(**options)
    with progress_bar("Training networks") as report:
        training = train_mlp(
            curves, split=split, hold_out=hold_out, networks=networks, seed=seed, progress=report
        )
    finish(training)


@train.command()
@_curve_options
@_split_option
@_result_options
def kinetics(split: Any, hold_out: tuple[str, ...], seed: int, **options: Any) -> None:
    """Fit Page's law across conditions, to predict and plan with.

    With only a few curves, this usually does better than a network.

    \b
    Example:
      dryd train kinetics --product cantaloupe -o cantaloupe.json
    """
    from dryd.drying.trained.page_law import train_kinetics

    finish, curves = _finisher(options, options["table"]), _curves(**options)
    finish(train_kinetics(curves, split=split, hold_out=hold_out, seed=seed))


@train.command()
@_curve_options
@click.option("--product-temperature", metavar="COL", help="A second curve to learn.")
@click.option("--setting", metavar="NAME", help="The input to plan for, which gets the cubic.")
@click.option("--centres", type=int, default=40, help="Gaussians along the time axis.")
@_result_options
def rbf(
    setting: str | None, centres: int, hold_out: tuple[str, ...], seed: int, **options: Any
) -> None:
    """Fit the two-level radial basis model.

    With no TABLE and no runs, it learns from the built-in microwave model.

    \b
    Example:
      dryd train rbf -o microwave.json
    """
    from dryd.drying.trained.radial.rbf_training import train_rbf

    finish = _finisher(options, options["table"])
    curves = _curves(**options) if any(options.values()) or hold_out else None
    finish(train_rbf(curves, setting=setting, centres=centres, hold_out=hold_out, seed=seed))


def _print_template(context: click.Context, _: click.Parameter, wanted: bool) -> None:
    if wanted:
        from dryd.drying.bed.material import PADDY

        click.echo(PADDY.read_text(encoding="utf-8"), nl=False)
        context.exit()


@train.command("deep-bed")
@click.argument("material", type=FILE, required=False)
@click.option("--hidden", default="8-10", help="Units in each hidden layer. Default: 8-10.")
@click.option("--activation", type=click.Choice(["logistic", "tanh"]), default="logistic")
@click.option("--steps", type=click.IntRange(1, 10_000), default=400, help="Of training.")
@click.option("--compare", is_flag=True, help="Also score twelve other networks.")
@click.option(
    "--template",
    is_flag=True,
    is_eager=True,
    expose_value=False,
    callback=_print_template,
    help="Print paddy's material file, to copy and change.",
)
@_result_options
def deep_bed(material: Path | None, hidden: str, **options: Any) -> None:
    """Solve a grain bed's equations, and train a network on them.

    MATERIAL is a file of the grain's constants. The default is paddy.

    \b
    Example:
      dryd train deep-bed -o paddy.json
    """
    from dryd.drying.bed.material import PADDY, read_material
    from dryd.drying.trained.networks.deep_bed_training import train_deep_bed

    finish, constants = _finisher(options, material), read_material(material or PADDY)
    units = [int(each) if each.isdecimal() and len(each) < 4 else 0 for each in hidden.split("-")]
    with progress_bar("Solving the bed and training") as report:
        training = train_deep_bed(constants, hidden=units, progress=report, **options)
    finish(training)
