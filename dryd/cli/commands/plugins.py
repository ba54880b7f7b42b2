"""`dryd plugins`."""

import click

from dryd.cli.output import json_option, print_json, print_table


@click.command()
@json_option
def plugins(as_json: bool) -> None:
    """List the installed plugins, and any that failed to load.

    \b
    Example:
      dryd plugins
    """
    from dryd.registry import installed

    registry = installed()
    found = {
        plural: [
            {"name": name, "source": kind.sources[name], "summary": plugin.summary}
            for name, plugin in sorted(kind.plugins.items())
        ]
        for plural, kind in registry.kinds.items()
    }
    if as_json:
        print_json({**found, "failed": [vars(failure) for failure in registry.failures]})
        return
    rows = [[plural[:-1], *plugin.values()] for plural, each in found.items() for plugin in each]
    print_table(["Kind", "Name", "From", "What it does"], rows)
    for failure in registry.failures:
        click.secho(f"\n{failure.name}, from {failure.source}, failed to load:", fg="red")
        click.echo(f"  {failure.error}")
