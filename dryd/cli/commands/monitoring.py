"""`dryd monitoring`."""

from pathlib import Path

import click

from dryd.cli.output import json_option, print_json


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.option(
    "--target",
    "targets",
    multiple=True,
    metavar="NAME=HOST:PORT",
    help="A dryer to scrape.  [default: those configured on this machine]",
)
@click.option("--replace", is_flag=True, help="Overwrite files that differ.")
@json_option
def monitoring(folder: Path, targets: tuple[str, ...], replace: bool, as_json: bool) -> None:
    """Write the Grafana dashboards and the Prometheus files.

    \b
    Example:
      dryd monitoring lab-monitoring
    """
    from dryd.setup.monitoring import local_targets, parse_targets, write_monitoring

    dryers = parse_targets(targets) or local_targets()
    written = write_monitoring(folder, dryers, replace)
    if as_json:
        print_json({"files": list(map(str, written)), "targets": dryers})
    else:
        click.echo("\n".join(f"Wrote {path}" for path in written))
        click.echo(f"Prometheus will scrape {', '.join(map(' at '.join, dryers.items()))}.")
