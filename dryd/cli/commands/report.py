"""`dryd report`: one run as a page, with its figures."""

from pathlib import Path

import click

from dryd.cli.output import json_option, print_json, print_table


@click.command("report")
@click.argument("run_id")
@click.option(
    "-o", "--output", type=click.Path(path_type=Path), help="The page.  [default: RUN_ID.html]"
)
@click.option(
    "--figures",
    type=click.Path(path_type=Path, file_okay=False),
    metavar="FOLDER",
    help="Also write each figure there, as SVG, PDF and 300 dpi PNG.",
)
@click.option("--target", metavar="MOISTURE", help='Time the drying to this, such as "15 % wb".')
@json_option
def report(
    run_id: str, output: Path | None, figures: Path | None, target: str | None, as_json: bool
) -> None:
    """Write a run's report as one self-contained page.

    It has the plots, drying time, energy, tracking, kinetics, events and a methods paragraph.
    With --json, a page is written only if -o names one.

    \b
    Example:
      dryd report last -o report.html --figures figures
    """
    from dryd.analysis.run_list import find_run

    run = find_run(run_id)
    if output is None and not as_json:
        output = Path(f"{run.run_id}.html")
    found = run.report(target)
    files = []
    if output:
        found.save(output)
        files.append(output)
    if figures:
        files += found.save_figures(figures)
    if as_json:
        print_json(found.document() | {"files": list(map(str, files))})
        return
    title = "SIMULATED: " * run.simulated + run.name
    print_table([title, ""], [(each.name, each.value) for each in found.statements()])
    for caution in found.cautions():
        click.echo(caution)
    drawn = f", and {len(found.plots)} figures to {figures}" if figures else ""
    click.echo(f"Wrote {output}{drawn}")
