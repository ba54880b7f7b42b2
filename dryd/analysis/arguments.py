"""Lets one value stand for a list of one, as people write it in a notebook."""

from collections.abc import Iterable
from typing import Any

from dryd.errors import BadInput


def flattened(given: Any, kinds: tuple[type, ...], wanted: str) -> list[Any]:
    """The values of these `kinds` in `given`, however it nests them. `wanted` names them."""
    if isinstance(given, kinds):
        return [given]
    if isinstance(given, str | dict) or not isinstance(given, Iterable) or hasattr(given, "shape"):
        raise BadInput(f"give {wanted}, not a {type(given).__name__}")
    return [value for each in given for value in flattened(each, kinds, wanted)]
