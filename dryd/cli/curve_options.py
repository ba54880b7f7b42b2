"""The options that say how to read drying curves from a table, in every command."""

import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import click

dates_option = click.option(
    "--dates", type=click.Choice(["dmy", "mdy"]), help="If 5/6/25 could be either."
)
_EACH_CURVE = [
    ("--dry-mass", "MASS|COL", 'Such as "13 g".'),
    ("--tare", "MASS|COL", "Taken off the weighings."),
    ("--initial-moisture", "M|COL", 'With its basis: "90 % wb".'),
    ("--temperature", "T|COL", "The air's."),
    ("--air-speed", "SPEED|COL", 'Such as "1.5 m/s".'),
    ("--humidity", "RH|COL", 'The air\'s, such as "20 %".'),
    ("--shape", "SHAPE|COL", "slab (the default), cylinder, sphere or cube."),
    ("--thickness", "LENGTH|COL", "A slab's in full, or a cube's edge: \"7 mm\"."),
    ("--diameter", "LENGTH|COL", "A cylinder's or a sphere's."),
    ("--equilibrium", "M|COL", 'Me, such as "5 % wb". Default 0.'),
    ("--isotherm", "LAW", 'Me from the humidity: "gab m0=0.08 c=10 k=0.9".'),
    ("--condition", "NAME=VALUE|COL", 'Any other, such as "power=300 W".'),
]
_OPTIONS = [
    click.option("--sheet", metavar="NAME", help="A workbook's sheet."),
    click.option("--range", "cell_range", metavar="A1:D40", help="The cells, header included."),
    click.option("--time", metavar="COL", help="The column of times."),
    click.option("--time-unit", metavar="U", help="s, min or h, if the header does not say."),
    dates_option,
    click.option("--ratio", metavar="COL", multiple=True, help="A column of moisture ratios."),
    click.option("--moisture", metavar="COL", multiple=True, help="A column of moistures."),
    click.option("--basis", type=click.Choice(["wb", "db"]), help="If the header does not say."),
    click.option("--mass", metavar="COL", multiple=True, help="A column of masses; repeatable."),
    click.option("--loss", metavar="COL", multiple=True, help="A column of weight loss, in %."),
    click.option("--by", metavar="COL", multiple=True, help="What tells curves apart; repeatable."),
    click.option("--material", metavar="COL", help="The column that names each curve's product."),
    *(
        click.option(name, metavar=metavar, multiple=True, help=f"{text} Once, or once a curve.")
        for name, metavar, text in _EACH_CURVE
    ),
    click.option(
        "--faces",
        type=click.IntRange(1, 2),
        multiple=True,
        help="A slab's drying faces. Default 2.",
    ),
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


def columns_line(columns: Mapping[str, Sequence[str]]) -> str:
    parts = (f"{role} from {', '.join(map(repr, labels[:30]))}" for role, labels in columns.items())
    return f"Read {'; '.join(parts)}"


def print_notes(notes: Iterable[str]) -> None:
    for note in notes:
        click.echo(f"Note: {note}", err=True)
