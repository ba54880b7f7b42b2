"""`dryd export`: runs as one table."""

from pathlib import Path
from typing import TextIO, cast

import click

from dryd.cli.output import progress_bar
from dryd.errors import BadInput


@click.command("export")
@click.argument("run_ids", metavar="RUN_ID...", nargs=-1, required=True)
@click.option("-o", "--output", type=click.Path(path_type=Path), help="A .csv or .xlsx file.")
@click.option("--weighings", is_flag=True, help="One row a weighing, in place of ticks.")
@click.option("--every", metavar="TIME", help='Thin the ticks to one in so long, such as "1 min".')
def export(
    run_ids: tuple[str, ...], output: Path | None, weighings: bool, every: str | None
) -> None:
    """Write runs as one table, a row for each tick.

    Without -o, CSV goes to standard output. Moisture is derived from the masses as they now stand.

    \b
    Example:
      dryd export last -o run.xlsx
    """
    from dryd.api.units import parse_duration
    from dryd.formats.table import check_output, write_csv, write_sheets
    from dryd.report.export import export_sheets
    from dryd.storage.archive import find_runs

    if output:
        check_output(output)
    every_s = None if every is None else parse_duration(every)
    if every_s == 0 or (every_s and weighings):
        raise BadInput("--every thins the ticks: give a time above zero, and no --weighings")
    runs = {run.heading.run_id: run for run in find_runs(run_ids)}
    sheets = export_sheets(list(runs.values()), every_s)
    if weighings:
        del sheets["Ticks"]
    if output and output.suffix.lower() == ".xlsx":
        with progress_bar("Writing") as report:
            write_sheets(output, sheets, report)
    elif output:
        write_sheets(output, sheets)
    else:
        with click.open_file("-", "w", encoding="utf-8") as stream:
            write_csv(cast(TextIO, stream), next(iter(sheets.values())))
            stream.flush()
