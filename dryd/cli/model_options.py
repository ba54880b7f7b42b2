"""What `dryd train`, `predict` and `plan` share: conditions typed as NAME=VALUE, and reports."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from dryd.cli.output import print_table
from dryd.durations import format_duration
from dryd.errors import BadInput

if TYPE_CHECKING:
    from dryd.drying.trained.model import Model

FILE = click.Path(dir_okay=False, path_type=Path)
plot_option = click.option("--plot", type=FILE, help="Draw a figure: .png, .svg or .pdf.")


def read_conditions(words: Sequence[str]) -> dict[str, str]:
    """A unit may follow as a word of its own, as in `thickness=5 mm`."""
    given: dict[str, str] = {}
    for word in words:
        name, equals, value = word.partition("=")
        if equals and name in given:
            raise BadInput(f"{name} is given twice: leave one out")
        if equals:
            given[name] = value
        elif given:
            given[next(reversed(given))] += f" {word}"
        else:
            raise BadInput(
                f"{word!r} should be NAME=VALUE, such as temperature=60. Put quotes round an "
                "option's value if it has a space"
            )
    return given


def check_outputs(inputs: Iterable[Path | None], table: Path | None, plot: Path | None) -> None:
    from dryd.formats.table import check_output

    read = [path for path in inputs if path]
    if table:
        check_output(table, read)
    if plot:
        check_output(plot, read, (".png", ".svg", ".pdf"))


def print_cautions(outside: Iterable[str], doubts: Iterable[str]) -> None:
    for text in outside:
        click.secho(f"Out of range: {text}.", fg="red")
    for text in doubts:
        click.secho(f"Caution: {text}, so this model never ends a run.", fg="yellow")


def print_model(model: "Model") -> None:
    from dryd.drying.trained.sheets import parts_of

    data = model.data
    click.echo(
        f"{model.kind} model of {data.source}: {data.rows:,} rows in {data.curve_count:,} "
        f"curve{'s' * (data.curve_count > 1)}, {data.origin} data, seed {model.seed}\n"
    )
    ranges = [[each.name, each.span] for each in model.inputs]
    print_table(["Input", "Trained on"], [*ranges, ["time", f"to {format_duration(model.last_s)}"]])
    click.echo(
        f"\nThe test rows are {'whole curves' if data.split == 'curves' else 'random points'}."
    )
    print_table(
        ["Model", "Subset", "Rows", "RMSE", "MAPE %", "R²"],
        (
            [
                *("" if index else label, subset, f"{score.rows:,}", f"{score.rmse:.3g}"),
                *(f"{score.mape_percent:.3g}", "" if score.r2 is None else f"{score.r2:.6f}"),
            ]
            for label, subsets in model.scores.items()
            for index, (subset, score) in enumerate(subsets.items())
        ),
    )
    if parts := parts_of(model):
        names = list(parts["general"].sensitivity)
        click.echo("\nError quotient: how many times the squared error grows without an input.")
        print_table(
            ["Model", "Best network", *names],
            (
                [label, str(part.committee.members[0].network)]
                + [f"{part.sensitivity[n]:,.1f}" if n in part.sensitivity else "" for n in names]
                for label, part in parts.items()
            ),
        )
    own, plain = (model.scores.get(label) for label in (model.kind, "kinetics"))
    if own and plain and plain["test"].mape_percent < own["test"].mape_percent:
        theirs, ours = plain["test"], own["test"]
        click.echo(
            f"\nPlain kinetics did better on the test rows by MAPE, {theirs.mape_percent:.3g} % "
            f"against {ours.mape_percent:.3g} %, {'and' if theirs.rmse < ours.rmse else 'but not'} "
            f"by RMSE, {theirs.rmse:.3g} against {ours.rmse:.3g}: consider `dryd train kinetics`."
        )
    print_cautions((), model.doubts)
