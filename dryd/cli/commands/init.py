"""`dryd init`."""

import os
import time
from functools import partial
from pathlib import Path
from typing import Any

import click

from dryd import paths
from dryd.cli.client import ask, dryer_option
from dryd.errors import BadInput, Failed

CONNECT_TRIES = 40


@click.command()
@dryer_option
@click.option("--port", type=click.Path(path_type=Path), help="The board's.  [default: search]")
@click.option(
    "--probe",
    "probes",
    multiple=True,
    metavar="NAME=ROM[:OFFSET]",
    help="Name and calibrate a probe, by its ROM code or number. The first is used for control.",
)
@click.option("--single-probe", is_flag=True, default=None, help="Accept having only one probe.")
@click.option("--heater", metavar="POWER", help="The heater's rating.  [default: 2.1 kW]")
@click.option("--limit", metavar="T", help="The highest setpoint allowed.  [default: 90 °C]")
@click.option("--air-speed", metavar="SPEED", help="At full fan, such as '4 m/s'.")
@click.option("--service/--no-service", default=None, help="Install and start the systemd service.")
@click.option(
    "--autotune/--no-autotune", default=None, help="Heat the dryer to tune it, straight away."
)
@click.option(
    "--replace", is_flag=True, default=None, help="Replace this dryer's config, keeping a copy."
)
@click.option(
    "--yes", is_flag=True, help="Ask nothing and take the defaults. It never starts autotune."
)
@click.option(
    "--refresh-service", is_flag=True, help="After an upgrade: only reinstall the unit and restart."
)
def init(dryer: str | None, yes: bool, refresh_service: bool, **given: Any) -> None:
    """Set up a dryer, from a plugged-in board to a running service.

    \b
    Example:
      sudo dryd init
    """
    from dryd.cli.interview import Interview
    from dryd.setup import config_file, service_files

    interview = Interview(take_defaults=yes)
    obstacle = service_files.obstacle()
    if obstacle and given["service"] is not False:
        raise Failed(f"cannot install the service: {obstacle}. --no-service only writes the config")
    if refresh_service:
        service_files.refresh()
        click.echo("Reinstalled the service, and restarted each dryer's daemon.")
        return
    if given["autotune"] and given["service"] is False:
        raise BadInput("--autotune needs the service: run `dryd autotune` once the daemon is up")
    dryer = interview.text(dryer, "A name for this dryer", paths.DEFAULT_DRYER, paths.check_name)
    path = paths.config_path(dryer)
    if path.exists() and not interview.agrees(given["replace"], f"Replace {path}?", False, False):
        raise BadInput(f"{path} exists: choose another --dryer, or add --replace")

    found = interview.board(given["port"])
    settings = {
        "device": {"name": "serial", "port": str(found.port)},
        "board": found.hello.chip_id,
        "probes": interview.probes(found, given["probes"], given["single_probe"]),
    }
    for key, question, default in (
        ("heater", "The heater's rating", "2.1 kW"),
        ("limit", "The highest setpoint to allow", "90 °C"),
        ("air_speed", "Air speed at full fan (Enter if unknown)", ""),
    ):
        check = partial(config_file.check_setting, key)
        if answer := interview.text(given[key], question, default, check):
            settings[key] = answer
    settings |= config_file.unasked_settings(dryer)
    if kept := config_file.write_config(path, config_file.config_text(settings)):
        click.echo(f"Kept the old config as {kept}")
    click.echo(f"Wrote {path}")

    if not interview.agrees(given["service"], "Install and start the service?", True, True):
        click.echo(f"Start it with `dryd serve --dryer {dryer}`, then run `dryd autotune`.")
        return
    operator = os.environ.get("SUDO_USER")
    service_files.install(operator)
    config_file.share_with_service(path)
    service_files.start(dryer)
    click.echo(f"Started dryd@{dryer}.service")
    if operator:
        click.echo(f"{operator} can use the dryer after logging in again.")
    question = "Tune it now? It must be empty, shut and cold, and will heat for about an hour."
    if interview.agrees(given["autotune"], question, True, False):
        _autotune(dryer)
    else:
        click.echo("Before the first recipe, run `dryd autotune`.")


def _autotune(dryer: str) -> None:
    from dryd.cli.launch import Launch

    for _ in range(CONNECT_TRIES):
        if ask(dryer, "status")["connected"]:
            break
        time.sleep(0.25)
    Launch(dryer, detach=False, simulator=None, as_json=False).on_daemon("autotune")
