"""`dryd doctor`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from dryd import paths
from dryd.cli.client import NoDaemon, ask, dryer_option
from dryd.cli.output import json_option, print_json
from dryd.errors import BadInput

if TYPE_CHECKING:
    from dryd.config import Config
    from dryd.setup.diagnosis import Finding
    from dryd.setup.observation import Observation

COLOURS = {"ok": "green", "warning": "yellow", "problem": "red"}


@click.command()
@dryer_option
@click.option("--port", metavar="PATH", help="Check the board on this serial port.")
@json_option
def doctor(dryer: str | None, port: str | None, as_json: bool) -> None:
    """Check the board, its sensors and its link, without heating.

    Takes about 5 s, and is safe during a run. Exits with 1 if it finds a problem.

    \b
    Example:
      dryd doctor --port /dev/ttyUSB0
    """
    from dataclasses import asdict

    from dryd.setup.diagnosis import diagnose

    seen, config = _observe(dryer, port)
    findings = diagnose(seen, config)
    healthy = all(finding.level != "problem" for finding in findings)
    if as_json:
        print_json(
            {
                "healthy": healthy,
                "through_daemon": seen.through_daemon,
                "hello": seen.hello and asdict(seen.hello),
                "sample": asdict(seen.samples[-1]) if seen.samples else None,
                "findings": [asdict(finding) for finding in findings],
            }
        )
    else:
        for finding in findings:
            _print(finding)
    sys.exit(0 if healthy else 1)


def _observe(dryer: str | None, port: str | None) -> "tuple[Observation, Config | None]":
    import asyncio

    from dryd.config import ChosenDevice, chosen_device, read_config
    from dryd.registry import installed
    from dryd.setup.observation import SILENCE_S, listen, watch

    if port == "":
        raise BadInput("--port needs a path: `ls /dev/serial/by-id` lists the ports")
    owner = port and _dryer_on(port)
    dryer = dryer or owner or (None if port else paths.only_dryer())
    config = document = None
    if dryer and paths.config_path(dryer).exists():
        config, document = read_config(paths.config_path(dryer))
    silence_s = config.link_timeout if config else SILENCE_S

    if not port or owner:
        try:
            return watch(lambda: ask(owner or dryer, "status", timeout_s=10), silence_s), config
        except NoDaemon:
            pass
    if port and not (owner == dryer and config):
        plugin = installed().devices["serial"]
        device = ChosenDevice(plugin, plugin.options(port=port))
    elif config and document:
        device = chosen_device(config, document)
    else:
        raise BadInput(
            f"the dryer {dryer!r} has no config and no daemon: name its board's port with --port "
            "(`ls /dev/serial/by-id` lists them), or run `dryd init`"
        )
    built = device.plugin.build(device.options)
    return asyncio.run(listen(built, silence_s, device.capabilities)), config


def _dryer_on(port: str) -> str | None:
    """The dryer whose config names this port, under any of its names."""
    from dryd.config import read_config

    for dryer in paths.known_dryers():
        try:
            config, _ = read_config(paths.config_path(dryer))
        except (BadInput, OSError):  # another dryer's config is no reason not to check this port
            continue
        named = getattr(config.device, "port", None)
        if isinstance(named, str) and Path(named).resolve() == Path(port).resolve():
            return dryer
    return None


def _print(finding: "Finding") -> None:
    level = click.style(f"{finding.level:7}", fg=COLOURS[finding.level])
    click.echo(f"{level}  {finding.subject:10}  {finding.text}")
    if finding.advice:
        indent = " " * 21
        click.echo(click.wrap_text(finding.advice, 100, indent, indent))
