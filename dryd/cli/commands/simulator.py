"""`dryd simulator`: the simulated dryer on a pseudo-terminal."""

from contextlib import suppress
from pathlib import Path

import click

from dryd.errors import BadInput


@click.command()
@click.option("--speed", metavar="N|max", help="Times real time.  [default: 1]")
@click.option("--seed", metavar="N", help="Draws the noise and the batch.  [default: 0]")
@click.option(
    "--inject",
    metavar="TEXT",
    multiple=True,
    help="A fault, such as dead-heater@30min. Repeatable.",
)
@click.option(
    "--link", metavar="PATH", type=click.Path(path_type=Path), help="Keep a link to the port here."
)
@click.option(
    "--option",
    "settings",
    metavar="KEY=VALUE",
    multiple=True,
    help="Another of the simulator's options, such as probes=1. Repeatable.",
)
def simulator(
    speed: str | None,
    seed: str | None,
    inject: tuple[str, ...],
    link: Path | None,
    settings: tuple[str, ...],
) -> None:
    """Offer the simulated dryer as a serial port.

    Prints the port and runs until interrupted. Give it, or the link, to the `serial` device.

    \b
    Example:
      dryd simulator --link /tmp/dryer --inject door@10min+90s
    """
    import asyncio
    import signal
    from typing import Any

    from pydantic import ValidationError

    from dryd.board.terminal import serve
    from dryd.formats.yaml_messages import explain
    from dryd.registry import installed

    values: dict[str, Any] = {"speed": speed, "seed": seed, "inject": inject or None}
    values = {key: value for key, value in values.items() if value is not None}
    for setting in settings:
        key, equals, value = map(str.strip, setting.partition("="))
        if not equals:
            raise BadInput(f"--option {setting!r} needs a value: write it like probes=1")
        if key in values:
            raise BadInput(f"{key} is given twice: keep one")
        values[key] = value

    plugin = installed().simulator
    try:
        options = plugin.options.model_validate(values)
    except ValidationError as invalid:
        first = invalid.errors()[0]
        raise BadInput(explain(first, plugin.options, str(first["loc"][0]), ())) from None

    async def until_stopped() -> None:
        task = asyncio.create_task(serve(plugin.build(options), link, click.echo))
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # nohup
                asyncio.get_running_loop().add_signal_handler(number, task.cancel)
        with suppress(asyncio.CancelledError):
            await task

    asyncio.run(until_stopped())
