"""Refuses an option that would otherwise be dropped without a word."""

from collections import Counter

import click
from click.core import ParameterSource

from dryd.errors import BadInput


def refuse_repeats(command: click.Command, parent: click.Context, words: list[str]) -> None:
    """Of an option that takes one value, click keeps only the last."""
    context = click.Context(command, parent, resilient_parsing=True)
    _, rest, order = command.make_parser(context).parse_args(list(words))
    for option, count in Counter(order).items():
        if (
            count > 1
            and isinstance(option, click.Option)
            and not (option.multiple or option.is_flag)
        ):
            raise BadInput(f"{option.opts[-1]} takes one value, and is given {count} times")
    if (
        isinstance(command, click.Group)
        and rest
        and (inner := command.get_command(context, rest[0]))
    ):
        refuse_repeats(inner, context, rest[1:])


def only_with(needed: str, given: object, *names: str) -> None:
    """The parameters with these `names` do nothing unless what is `needed` is `given`."""
    context = click.get_current_context()
    for each in () if given else context.command.params:
        typed = context.get_parameter_source(each.name or "") is ParameterSource.COMMANDLINE
        if each.name in names and typed and context.params[each.name]:
            shown = each.opts[-1] if isinstance(each, click.Option) else each.human_readable_name
            raise BadInput(f"{shown} does nothing without {needed}: leave it out")
