"""`dryd run`."""

from functools import partial

import click

from dryd.cli.launch import Launch, launch_options


@click.command()
@launch_options
@click.argument("recipe", type=click.Path(readable=False))
@click.option("--controller", metavar="NAME", help="Use this one in place of the recipe's.")
def run(launch: Launch, recipe: str, controller: str | None) -> None:
    """Run a recipe, on the dryer or on a simulated one.

    RECIPE is a file, or the name of a recipe that ships with dryd. A real run belongs to the
    daemon, so closing the terminal does not end it.

    \b
    Example:
      dryd run cantaloupe-lvt --simulate
    """
    from dryd.formats.yaml import read_text
    from dryd.recipe import find_recipe

    path = find_recipe(recipe).absolute()
    text, source = read_text(path), str(path)
    if launch.simulator is None:
        launch.on_daemon("run", text=text, source=source, controller=controller)
        return
    from dryd.daemon.simulation import batch_options
    from dryd.daemon.start import start_recipe
    from dryd.drying.fan import SIMULATED_SPEEDS
    from dryd.registry.recipes import read_recipe

    checked = read_recipe(text, source, fan_speeds=SIMULATED_SPEEDS)
    begin = partial(start_recipe, recipe=checked, source=source, controller=controller)
    launch.on_simulator(begin, **batch_options(checked))
