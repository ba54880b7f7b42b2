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
    from dryd.formats.figure import SUFFIXES, save_figure
    from dryd.formats.table import check_output
    from dryd.report.html import render
    from dryd.report.methods import methods
    from dryd.report.plots import plots_of
    from dryd.storage.archive import find_run
    from dryd.study import wording
    from dryd.study.findings import Findings, parse_target

    run = find_run(run_id)
    if output is None and not as_json:
        output = Path(f"{run.heading.run_id}.html")
    if output:
        check_output(output, suffixes=(".html", ".htm"))
    found = Findings(run, parse_target(target))
    plots = plots_of(found) if output or figures else {}
    files = []
    if output:
        output.write_text(render(found, plots), encoding="utf-8")
        files.append(str(output))
    if figures:
        figures.mkdir(parents=True, exist_ok=True)
        for name, plot in plots.items():
            for suffix in SUFFIXES:
                save_figure(plot.figure, path := figures / f"{run.heading.run_id}-{name}{suffix}")
                files.append(str(path))
        mark = "SIMULATED. " * run.heading.simulated
        path = figures / f"{run.heading.run_id}-captions.txt"
        path.write_text("".join(f"{n}: {mark}{p.caption}\n" for n, p in plots.items()), "utf-8")
        files.append(str(path))
    cautions = wording.cautions(found)
    if as_json:
        more = {"cautions": cautions, "methods": methods(found), "files": files}
        print_json(found.document() | more)
        return
    title = "SIMULATED: " * run.heading.simulated + run.heading.name
    print_table([title, ""], [(each.name, each.value) for each in wording.results(found)])
    for caution in cautions:
        click.echo(caution)
    click.echo(f"Wrote {output}" + (f", and {len(plots)} figures to {figures}" if figures else ""))
