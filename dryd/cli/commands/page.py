"""`dryd page`."""

import click

from dryd.cli.client import ask, dryer_option
from dryd.cli.output import json_option, print_json


@click.command()
@click.option("--renew", is_flag=True, help="Sign every browser out, and make a new link.")
@dryer_option
@json_option
def page(renew: bool, dryer: str | None, as_json: bool) -> None:
    """Print the link that signs a browser in to the live page.

    Whoever has the link can run the dryer and read its results.

    \b
    Example:
      dryd page
    """
    reply = ask(dryer, "page", renew=renew)
    if as_json:
        print_json(reply)
        return
    click.echo("\n".join(reply["links"]))
    notes = ["Whoever has this link can run the dryer. `dryd page --renew` withdraws it."]
    if reply["loopback_only"]:
        notes.append(
            "It works on this machine only. For a phone, put `listen: 0.0.0.0` under `web:` in "
            "the config, and restart the daemon."
        )
    if not reply["kept"]:
        notes.append("It could not be stored, so it ends when the daemon does: is the disk full?")
    click.echo("\n".join(notes), err=True)
