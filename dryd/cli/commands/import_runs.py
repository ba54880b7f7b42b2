"""`dryd import`: old tables become runs."""

from pathlib import Path
from typing import Any

import click

from dryd import paths
from dryd.cli.curve_options import columns_line, curve_options, print_notes, with_prompt
from dryd.cli.output import json_option, print_json, print_table


@click.command("import")
@click.argument("table", type=click.Path(path_type=Path))
@curve_options
@click.option("--product", metavar="NAME", help="What was dried, as recipes name it.")
@click.option("--dryer", metavar="NAME", envvar="DRYD_DRYER", help="Whose runs these join.")
@json_option
def import_runs(
    table: Path,
    product: str | None,
    dryer: str | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Turn an old table of weighings into runs.

    \b
    Example:
      dryd import onion.xlsx --dry-mass "13 g" --product onion --temperature 60
    """
    from dryd.drying.conditions import THICKNESS, described
    from dryd.drying.curve import columns_read
    from dryd.drying.table_curves.choices import Choices
    from dryd.drying.table_curves.reader import table_curves
    from dryd.storage.importing import import_curves

    choices = Choices.of(**with_prompt(options))
    curves = table_curves(table, choices, pooled=True, scale_matters=True)
    print_notes([*curves.notes, *(f"{c.name}: {note}" for c in curves for note in c.notes)])
    unsized = (c for c in curves if THICKNESS in c.conditions and c.thickness_mm is None)
    print_notes(f"{c.name}: its thickness is not one value, and is not kept" for c in unsized)
    runs = [
        {
            "run_id": run.heading.run_id,
            "name": run.heading.name,
            "weighings": sum(entry.kind == "weighing" for entry in run.entries),
            "conditions": ", ".join(described(*each) for each in samples[0].conditions.items()),
        }
        for run, samples in import_curves(curves, table, dryer or paths.only_dryer(), product)
    ]
    if as_json:
        print_json({"runs": runs, "columns": columns_read(curves)})
    else:
        click.echo(columns_line(columns_read(curves)))
        print_table(
            ["Run", "Name", "Weighings", "Conditions"],
            (list(map(str, run.values())) for run in runs),
        )
