"""`dryd autotune`."""

from functools import partial

import click

from dryd.cli.launch import Launch, launch_options


@click.command()
@launch_options
@click.option(
    "--ceiling", metavar="T", help="Keep the air under this.  [default: 80 °C, or the limit]"
)
@click.option(
    "--fan", default="100", metavar="PERCENT", show_default=True, help="Where it starts and ends."
)
@click.option(
    "--vent", default="100", metavar="PERCENT", show_default=True, help="Where it starts and ends."
)
def autotune(launch: Launch, ceiling: str | None, fan: str, vent: str) -> None:
    """Measure the dryer and tune every controller for it.

    Start with the dryer empty and at room temperature, and keep its door shut. The experiment
    tries several settings of fan and vent, and takes under an hour, or up to three for a very slow
    dryer. The model that it stores replaces any earlier one.

    \b
    Example:
      dryd autotune
    """
    from dryd.api.units import parse_percent, parse_temperature

    settings = {
        "ceiling_c": None if ceiling is None else parse_temperature(ceiling),
        "fan": parse_percent(fan),
        "vent": parse_percent(vent),
    }
    if launch.simulator is None:
        launch.on_daemon("autotune", **settings)
        return
    from dryd.daemon.start import start_autotune

    launch.on_simulator(partial(start_autotune, **settings))  # type: ignore[arg-type]
