"""What a user says about a table of drying curves."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from typing import Any, Self

from dryd.drying.conditions import PARSERS, Value
from dryd.errors import BadInput


def quantity(given: Value, unit: str) -> float:
    """Text may have any unit that converts. A number is in `unit` already."""
    return PARSERS[unit](given) if isinstance(given, str) else float(given)


def thickness_in_mm(given: Value | None) -> float | None:
    thickness_mm = None if given is None else quantity(given, "mm")
    if thickness_mm is not None and not thickness_mm > 0:
        raise BadInput("--thickness must be above zero")
    return thickness_mm


@dataclass(frozen=True)
class Choices:
    """The table options of the commands, by their names. A column not named is looked for."""

    sheet: str | None = None
    cell_range: str | None = None
    time: str | None = None
    time_unit: str | None = None
    ratio: Sequence[str] = ()
    moisture: Sequence[str] = ()
    mass: Sequence[str] = ()
    basis: str | None = None
    dry_mass: Sequence[Value] = ()  # one for all, one a curve, or a column
    tare: Sequence[Value] = ()
    initial_moisture: Value | None = None
    by: str | None = None
    temperature: Value | None = None  # a column, or a value
    material: str | None = None
    inputs: Sequence[str] = ()  # the conditions, each as COLUMN or NAME=COLUMN
    product_temperature: str | None = None
    generated: bool = False
    ask_time_unit: Callable[[str], str] | None = None  # given the header, where it does not say

    @classmethod
    def of(cls, **options: Any) -> Self:
        """From keywords, where one value may stand for a list of one, and None for the default."""
        defaults = {each.name: each.default for each in fields(cls)}
        if unknown := options.keys() - defaults.keys():
            known = ", ".join(name for name in defaults if name != "ask_time_unit")
            raise BadInput(f"there is no table option {min(unknown)!r}: there are {known}")
        given = {name: value for name, value in options.items() if value is not None}
        for name, value in given.items():
            if defaults[name] == ():
                given[name] = (value,) if isinstance(value, str | int | float) else tuple(value)
        if given.get("basis") not in (None, "wb", "db"):
            raise BadInput(f"the basis is wb or db, not {given['basis']!r}")
        return cls(**given)

    @property
    def initial_db(self) -> float | None:
        return None if self.initial_moisture is None else quantity(self.initial_moisture, "db")

    @property
    def given(self) -> list[str]:
        """The options that are set, as a command spells them."""
        return [
            f"--{each.name.removeprefix('cell_').replace('_', '-')}"
            for each in fields(self)
            if getattr(self, each.name) != each.default and each.name != "ask_time_unit"
        ]
