"""Sorption isotherms: the moisture at which a product stops drying in a given air."""

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from inspect import signature

from dryd.api import BadInput, units


def _gab(aw: float, _: float, m0: float, c: float, k: float) -> float:
    return m0 * c * k * aw / ((1 - k * aw) * (1 - k * aw + c * k * aw)) if k * aw < 1 else math.nan


def _oswin(aw: float, air_c: float, a: float, b: float, c: float = 0.0) -> float:
    return (a + c * air_c) * math.pow(aw / (1 - aw), b)


def _henderson(aw: float, air_c: float, a: float, b: float, c: float | None = None) -> float:
    return math.pow(-math.log(1 - aw) / (a if c is None else a * (air_c + c)), 1 / b)


_LAWS: dict[str, tuple[Callable[..., float], str]] = {
    "gab": (_gab, "gab m0=0.08 c=10 k=0.9"),
    "oswin": (_oswin, "oswin a=0.12 b=0.45"),
    "henderson": (_henderson, "henderson a=12 b=1.4"),
}
_CONSTANT = re.compile(r"(\w+) ?= ?([^\s;]+?)[,;]?(?: |$)")
_HIGHEST_DB = 1.5


@dataclass(frozen=True)
class Isotherm:
    text: str
    law: Callable[..., float]
    constants: Mapping[str, float]
    percent: bool  # its constants give % db, and not g/g

    def moisture_db(self, humidity_percent: float, air_c: float | None) -> float:
        if not 0 < humidity_percent < 100:
            raise BadInput(f"an isotherm has no moisture at {humidity_percent:g} % humidity")
        if air_c is None and self.law is not _gab and "c" in self.constants:
            raise BadInput(f"the isotherm {self.text!r} needs the air's temperature")
        try:
            found = self.law(humidity_percent / 100, air_c or 0.0, **self.constants)
        except (ArithmeticError, ValueError):
            found = math.nan
        found /= 100 if self.percent else 1
        if not 0 < found < _HIGHEST_DB:
            raise BadInput(
                f"the isotherm {self.text!r} gives {found:.3g} g of water a gram at "
                f"{humidity_percent:.3g} % humidity: check its constants, and end it with % if "
                "they give a percentage"
            )
        return found


def parse_isotherm(text: str) -> Isotherm:
    tidy = " ".join(text[:200].lower().split())
    name, _, rest = tidy.removesuffix("%").strip().partition(" ")
    if (name := name.rstrip(":")) not in _LAWS:
        examples = " or ".join(repr(example) for _, example in _LAWS.values())
        raise BadInput(f"{text!r} is no isotherm: write it like {examples}")
    law, example = _LAWS[name]
    pairs = _CONSTANT.findall(rest)
    constants = {key: units.parse_number(value) for key, value in pairs}
    try:
        signature(law).bind(0, 0, **constants)
        sound = len(constants) == len(pairs) and not _CONSTANT.sub("", rest)
    except TypeError:
        sound = False
    if not sound:
        raise BadInput(f"{text!r} needs each of its constants once, as in {example!r}")
    return Isotherm(tidy, law, constants, tidy.endswith("%"))
