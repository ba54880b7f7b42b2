"""`dryd status`."""

import click

from dryd.cli.client import ask, dryer_option
from dryd.cli.describe import as_text, status_rows
from dryd.cli.output import json_option, print_json


@click.command()
@dryer_option
@click.option("--watch", is_flag=True, help="Follow the run in progress until it ends.")
@json_option
def status(dryer: str | None, watch: bool, as_json: bool) -> None:
    """Show what the dryer is doing.

    \b
    Example:
      dryd status --watch
    """
    now = ask(dryer, "status", timeout_s=10)
    if watch and now["run"]:
        from dryd.cli.follow import follow, report_end

        report_end(follow(dryer, now), as_json)
    elif as_json:
        print_json(now)
    else:
        click.echo(as_text(status_rows(now)))
