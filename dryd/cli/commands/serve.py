"""`dryd serve`."""

from pathlib import Path

import click

from dryd import paths
from dryd.cli.client import dryer_option


@click.command()
@dryer_option
@click.option(
    "--config",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Its name, less .yaml, is the default for --dryer.  [default: /etc/dryd/DRYER.yaml]",
)
def serve(dryer: str | None, config: Path | None) -> None:
    """Run one dryer's daemon in the foreground, as systemd does.

    \b
    Example:
      dryd serve --config lab.yaml
    """
    import asyncio

    from dryd.daemon import serve as daemon
    from dryd.daemon.process.logs import configure_logging
    from dryd.web.server import http_server

    dryer = paths.check_name(dryer or (config.stem if config else paths.only_dryer()))
    configure_logging()
    asyncio.run(daemon.serve(dryer, config or paths.config_path(dryer), http_server))
