"""The options that say how to read drying curves from a table, for `fit` and `import`."""

import sys
from collections.abc import Callable, Iterable
from typing import Any

import click

_OPTIONS = [
    click.option("--sheet", metavar="NAME", help="A workbook's sheet."),
    click.option("--range", "cell_range", metavar="A1:D40", help="The cells, header included."),
    click.option("--time", metavar="COL", help="The column of times."),
    click.option("--time-unit", metavar="U", help="s, min or h, if the header does not say."),
    click.option("--ratio", metavar="COL", multiple=True, help="A column of moisture ratios."),
    click.option("--moisture", metavar="COL", multiple=True, help="A column of moistures."),
    click.option("--basis", type=click.Choice(["wb", "db"]), help="If the header does not say."),
    click.option("--mass", metavar="COL", multiple=True, help="A column of masses; repeatable."),
    click.option("--dry-mass", metavar="MASS|COL", multiple=True, help="Once, or once a curve."),
    click.option("--tare", metavar="MASS", multiple=True, help="Once, or once a curve."),
    click.option("--initial-moisture", metavar="M", help='With its basis: "90 % wb".'),
    click.option("--by", metavar="COL", help="The column that names each curve."),
    click.option("--temperature", metavar="COL|T", help="The air's: a column, or a value."),
    click.option("--material", metavar="COL", help="The column that names each curve's product."),
]


def curve_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


def with_prompt(options: dict[str, Any]) -> dict[str, Any]:
    """At a terminal, a time's unit is asked for where the header does not say it."""
    at_terminal = sys.stdin.isatty() and sys.stderr.isatty()
    return options | {"ask_time_unit": _ask_time_unit if at_terminal else None}


def _ask_time_unit(header: str) -> str:
    units = click.Choice(["s", "min", "h"])
    return str(click.prompt(f"What unit is {header!r} in?", type=units, err=True))


def print_notes(notes: Iterable[str]) -> None:
    for note in notes:
        click.echo(f"Note: {note}", err=True)
