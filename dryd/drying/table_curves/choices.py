"""What a user says about a table of drying curves."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, Self

from dryd.drying.conditions import UNITS, Value, folded
from dryd.errors import BadInput

_OF_ANY_CURVE = (
    *("thickness", "diameter", "shape", "faces", "air_speed", "humidity"),
    *("equilibrium", "isotherm"),
)
_CONDITIONS = ("temperature", *_OF_ANY_CURVE)
_OF_A_TABLES_CURVE = ("temperature", "initial_moisture", "dry_mass", "tare")


def option(name: str) -> str:
    """As a command spells it."""
    return "--" + {"cell_range": "range", "inputs": "input"}.get(name, name).replace("_", "-")


@dataclass(frozen=True)
class Choices:
    """The table options of the commands, by their names. A column not named is looked for."""

    sheet: str | None = None
    cell_range: str | None = None
    time: str | None = None
    time_unit: str | None = None
    dates: str | None = None
    ratio: Sequence[str] = ()
    moisture: Sequence[str] = ()
    mass: Sequence[str] = ()
    loss: Sequence[str] = ()
    basis: str | None = None
    by: Sequence[str] = ()
    material: str | None = None

    # Each is a value or a column, given once for all the curves or once for each.
    dry_mass: Sequence[Value] = ()
    tare: Sequence[Value] = ()
    initial_moisture: Sequence[Value] = ()
    temperature: Sequence[Value] = ()
    thickness: Sequence[Value] = ()
    diameter: Sequence[Value] = ()
    shape: Sequence[str] = ()
    faces: Sequence[int] = ()
    air_speed: Sequence[Value] = ()
    humidity: Sequence[Value] = ()
    equilibrium: Sequence[Value] = ()
    isotherm: Sequence[str] = ()
    condition: Sequence[str] = ()  # any other, as NAME=VALUE

    inputs: Sequence[str] = ()  # a model's, each as COLUMN or NAME=COLUMN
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
        if given.get("equilibrium") and given.get("isotherm"):
            raise BadInput("give either --equilibrium or --isotherm")
        return cls(**given)

    @property
    def stated(self) -> dict[str, Sequence[Value]]:
        """The conditions that options give, by name."""
        return {n: values for n in _CONDITIONS if (values := getattr(self, n))} | self._others

    @property
    def _others(self) -> dict[str, list[Value]]:
        others: dict[str, list[Value]] = {}
        for text in self.condition:
            name, _, value = (part.strip() for part in text.partition("="))
            if not (name and value):
                raise BadInput(f'write --condition {text!r} as NAME=VALUE, such as "power=300 W"')
            for own in (*_CONDITIONS, *_OF_A_TABLES_CURVE):
                if folded(own) == folded(name):
                    raise BadInput(f"give the {name} with {option(own)}")
            name = next((known for known in UNITS if folded(known) == folded(name)), name)
            others.setdefault(name, []).append(value)
        return others

    @property
    def for_tables(self) -> list[str]:
        """The options that are set, and that mean nothing to a run."""
        rest = (*_OF_ANY_CURVE, "condition", "ask_time_unit")
        given = (each for each in fields(self) if getattr(self, each.name) != each.default)
        return [option(each.name) for each in given if each.name not in rest]

    @property
    def needs_moisture(self) -> bool:
        """Whether a ratio rests on the moistures themselves, and not only on their proportions."""
        return bool(self.isotherm) or any(each not in (0, "0 db") for each in self.equilibrium)

    def shared_out(self, from_table: Sequence[bool]) -> list[Self]:
        """For each curve in order, these choices with only its own values."""

        def spread(
            values: Sequence[Any], takers: Sequence[bool], name: str
        ) -> list[tuple[Any, ...]]:
            if len(values) not in (0, 1, count := sum(takers)):
                each = f", or once for each of the {count} curves" * (count > 1)
                raise BadInput(f"{name} is given {len(values)} times: give it once{each}")
            turns = iter(values if len(values) > 1 else [*values] * count)
            return [(next(turns),) if takes and values else () for takes in takers]

        everyone = [True] * len(from_table)
        own = {
            name: spread(getattr(self, name), takers, option(name))
            for names, takers in ((_OF_ANY_CURVE, everyone), (_OF_A_TABLES_CURVE, from_table))
            for name in names
        }
        others = [
            spread([f"{name}={value}" for value in values], everyone, f"--condition {name}")
            for name, values in self._others.items()
        ]
        own["condition"] = [sum(each, ()) for _, *each in zip(everyone, *others, strict=True)]
        shares: list[dict[str, Any]] = [
            dict(zip(own, values, strict=True)) for values in zip(*own.values(), strict=True)
        ]
        return [replace(self, **share) for share in shares]
