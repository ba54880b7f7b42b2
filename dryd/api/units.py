"""Quantities as people type them, and the pydantic field types that read them.

Text follows the unit rules. A real int or float is already in the base unit, so that options
survive `model_dump` and `model_validate`.
"""

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import BeforeValidator

from dryd.durations import format_duration as format_duration
from dryd.errors import BadInput

_LOOKALIKES = str.maketrans(
    {"−": "-", "–": "-", "º": "°", "˚": "°", "℃": "°c", "℉": "°f", "’": "'", "％": "%"}
)
_NUMBER = r"[+-]?(?:[0-9]{1,3}(?:[ '][0-9]{3})+(?![0-9])[0-9.,]*|[.,]?[0-9][0-9.,]*)"
_QUANTITY = re.compile(rf"({_NUMBER}(?:e[+-]?[0-9]+)?) ?(.*)")
_DURATION_PART = re.compile(rf"({_NUMBER}) ?([a-z]+)\.?(?:,? and |, | )?")
_GROUPED = re.compile(r"[+-]?[1-9][0-9]{0,2}([.,])[0-9]{3}(?:\1[0-9]{3})*(?:(?!\1)[.,][0-9]+)?")
# Balances show three decimals, so a point is doubted only where it makes a round thousand.
_THOUSANDS_OR_DECIMALS = re.compile(r"[1-9][0-9]{0,2},[0-9]{3}|[1-9]\.[0-9]{2}0|[1-9][0-9]\.000")
_LONGEST_TEXT = 100


def _names(*groups: tuple[str, float]) -> dict[str, float]:
    return {name: factor for names, factor in groups for name in names.split()}


_SECONDS = _names(
    ("s sec secs second seconds", 1),
    ("m mn min mins minute minutes", 60),
    ("h hr hrs hour hours", 3600),
    ("d day days", 86400),
)
_GRAMS = _names(("mg", 1e-3), ("g gr gram grams", 1), ("kg kilogram kilograms", 1e3))
_MILLIMETRES = _names(("mm", 1), ("cm", 10), ("m", 1e3), ("in inch inches", 25.4))
_WATTS = _names(("w watt watts", 1), ("kw", 1e3))
_JOULES = _names(("j", 1), ("kj", 1e3), ("mj", 1e6), ("wh", 3600), ("kwh", 3.6e6))
_METRES_PER_S = _names(("m/s", 1), ("cm/s", 0.01), ("m/min", 1 / 60), ("km/h", 1 / 3.6))
# Nobody means thousands of these, so "1,250 kg" is safely 1.25 kg.
_LARGE_UNITS = {"kg", "kilogram", "kilograms", "kw", "kwh", "mj", "h", "hr", "hrs", "hour", "hours"}
_DEGREES = re.compile(r"(?:°|o|deg(?:rees?)?\.?)?(?:(c|f|k)(?:elsius|ahrenheit|elvin)?)?")
_MOISTURE = re.compile(r"(%|percent|kg/kg|g/g)?(wb|db|wet(?:basis)?|dry(?:basis)?)")


def _tidy(text: str) -> str:
    if len(text) > _LONGEST_TEXT:
        raise BadInput(f"{text[:20]!r}... is too long to be a quantity")
    return " ".join(text.translate(_LOOKALIKES).lower().split())


def _number(digits: str, text: str, *, may_be_thousands: bool) -> float:
    if may_be_thousands and _THOUSANDS_OR_DECIMALS.fullmatch(digits.lstrip("+-")):
        small = float(digits.replace(",", "."))
        raise BadInput(f"{text!r} could mean {small:g} or {small * 1000:.0f}: write one of those")
    plain = digits.replace(" ", "").replace("'", "")
    if plain.count(",") + plain.count(".") > 1 and (grouped := _GROUPED.fullmatch(plain)):
        plain = plain.replace(grouped[1], "")
    try:
        value = float(plain.replace(",", "."))
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise BadInput(f"cannot read the number in {text!r}")
    return value + 0.0  # never -0.0


def _split(text: str, example: str, *, may_be_thousands: bool = False) -> tuple[float, str]:
    """The number, and the unit in lower case without spaces."""
    if not (match := _QUANTITY.fullmatch(_tidy(text))):
        raise BadInput(f"{text!r} does not start with a number: write it like {example}")
    unit = match[2].replace(" per ", "/").replace(" ", "")
    doubtful = may_be_thousands and unit not in _LARGE_UNITS
    return _number(match[1], text, may_be_thousands=doubtful), unit


def _bad_unit(text: str, unit: str, example: str) -> BadInput:
    cause = "has a unit that dryd does not know here" if unit else "needs a unit"
    return BadInput(f"{text!r} {cause}: write it like {example}")


def _scaled(
    text: str,
    units: Mapping[str, float],
    example: str,
    bare_unit: str = "",
    decimal_marks: str = "",
) -> float:
    decimal = any(re.search(rf"[0-9]\{mark}[0-9]", text) for mark in decimal_marks)
    value, unit = _split(text, example, may_be_thousands=not decimal)
    if (unit := unit.removesuffix(".") or bare_unit) not in units:
        raise _bad_unit(text, unit, example)
    return _not_negative(value * units[unit], text)


def _not_negative(value: float, text: str) -> float:
    if not 0 <= value < math.inf:
        raise BadInput(f"{text!r} {'cannot be negative' if value < 0 else 'is too large'}")
    return value


def _degrees(text: str, unit: str, example: str) -> str:
    if not (match := _DEGREES.fullmatch(unit)):
        raise _bad_unit(text, unit, example)
    return match[1] or "c"


def parse_number(text: str) -> float:
    """A number with no unit. A decimal comma works."""
    value, unit = _split(text, "1.5")
    if unit:
        raise BadInput(f"{text!r} should be a plain number, such as 1.5")
    return value


def parse_temperature(text: str) -> float:
    """In °C. A bare number is °C already."""
    example = "60 °C, 140 °F or 333 K"
    value, unit = _split(text, example)
    scale = _degrees(text, unit, example)
    celsius = {"c": value, "f": (value - 32) / 1.8, "k": value - 273.15}[scale]
    if celsius < -273.15:
        raise BadInput(f"{text!r} is below absolute zero")
    return round(celsius, 9)  # so that 194 °F does not pass a limit of 90 °C


def parse_temperature_difference(text: str) -> float:
    """In °C, or kelvin. A leading ± is allowed."""
    value, unit = _split(re.sub(r"^\s*(±|\+/?-)", "", text), "1 °C")
    return value / 1.8 if _degrees(text, unit, "1 °C") == "f" else value


def parse_duration(text: str) -> float:
    """In seconds, from `90 s`, `1,5 h`, `1 h 30 min` or `1h30m`."""
    example = "90 s, 45 min or 1 h 30 min"
    tidy = _tidy(text)
    if ":" in tidy:
        raise BadInput(f"{text!r} could be hours or minutes: write it like {example}")
    total_s, position, last_unit_s = 0.0, 0, math.inf
    while match := _DURATION_PART.match(tidy, position):
        if _SECONDS.get(match[2], math.inf) >= last_unit_s:
            break
        value = _number(match[1], text, may_be_thousands=match[2] not in _LARGE_UNITS)
        last_unit_s, position = _SECONDS[match[2]], match.end()
        total_s += _not_negative(value, text) * last_unit_s
    if position < len(tidy) or not tidy:
        cause = "needs a unit" if re.fullmatch(_NUMBER, tidy[position:]) else "is not a duration"
        raise BadInput(f"{text!r} {cause}: write it like {example}")
    return total_s


def parse_mass(text: str, bare_unit: str = "", decimal_marks: str = "") -> float:
    """In grams. A bare number is refused unless `bare_unit` says what it is.

    `decimal_marks` are those known not to set off thousands.
    """
    return _scaled(text, _GRAMS, "250 g or 1.2 kg", bare_unit, decimal_marks)


def parse_reading(text: str, decimal_comma: bool = False) -> float:
    """A balance's, in grams. It shows three decimals, so 5.120 is never five thousand grams."""
    return round(parse_mass(text, "g", ".," if decimal_comma else "."), 9)


def parse_length(text: str) -> float:
    """In millimetres."""
    return _scaled(text, _MILLIMETRES, "7 mm or 1.5 cm")


def parse_power(text: str) -> float:
    """In watts."""
    return _scaled(text, _WATTS, "2100 W or 2.1 kW")


def parse_energy(text: str) -> float:
    """In joules."""
    return _scaled(text, _JOULES, "12 MJ or 3.5 kWh")


def parse_speed(text: str) -> float:
    """In metres a second."""
    value, unit = _split(text, "2 m/s")
    if unit not in _METRES_PER_S:
        raise _bad_unit(text, unit, "2 m/s")
    return _not_negative(value * _METRES_PER_S[unit], text)


def parse_percent(text: str) -> float:
    """As a fraction. A bare number is a percentage, unless it could be a fraction."""
    value, unit = _split(text, "80 %")
    if unit not in ("", "%", "percent"):
        raise _bad_unit(text, unit, "80 %")
    if not unit and 0 < value <= 1:
        raise BadInput(f"{text!r} could mean {value:g} % or {value * 100:g} %: add the % sign")
    return _not_negative(value / 100, text)


def parse_moisture(text: str) -> float:
    """On a dry basis (water per dry matter), from `12 % wb`, `13.6 % db` or `0.136 db`."""
    value, unit = _split(text, "12 % wb or 0.136 db")
    if not (match := _MOISTURE.fullmatch(re.sub(r"[.(),]", "", unit))):
        raise BadInput(f"{text!r} needs its basis, wet or dry: write it like 12 % wb or 0.136 db")
    fraction = _not_negative(value / 100 if match[1] in ("%", "percent") else value, text)
    if match[2].startswith("d"):
        return fraction
    if fraction >= 1:
        raise BadInput(f"{text!r} is all water or more: a wet basis stays under 100 % (or 1)")
    return dry_basis(fraction)


def _rate(text: str, example: str) -> tuple[float, str]:
    """The number a second, and the unit above the stroke."""
    value, unit = _split(text, example)
    above, _, below = unit.partition("/")
    if below not in _SECONDS:
        raise _bad_unit(text, unit, example)
    return value / _SECONDS[below], above


def parse_temperature_rate(text: str) -> float:
    """In °C a second."""
    value, unit = _rate(text, "0.1 °C/min")
    return value / 1.8 if _degrees(text, unit, "0.1 °C/min") == "f" else value


def parse_mass_rate(text: str) -> float:
    """In grams a second."""
    value, unit = _rate(text, "2 g/min")
    if unit not in _GRAMS:
        raise _bad_unit(text, unit, "2 g/min")
    return _not_negative(value * _GRAMS[unit], text)


def wet_basis(moisture_db: float) -> float:
    return moisture_db / (1 + moisture_db)


def dry_basis(moisture_wb: float) -> float:
    return moisture_wb / (1 - moisture_wb)


def format_moisture(moisture_db: float) -> str:
    return f"{wet_basis(moisture_db) * 100:.4g} % wb"


def from_text(parse: Callable[[str], Any]) -> BeforeValidator:
    """For `Annotated[float, from_text(parse)]`: text is parsed, and numbers pass."""
    return BeforeValidator(lambda value: parse(value) if isinstance(value, str) else value)


@dataclass(frozen=True)
class Shown:
    """Marks a field type with how to write its base unit, for messages about its bounds."""

    text: Callable[[float], str]


def _in(unit: str, factor: float = 1) -> Shown:
    return Shown(lambda value: f"{value * factor:g} {unit}")


Number = Annotated[float, from_text(parse_number)]
Temperature = Annotated[float, from_text(parse_temperature), _in("°C")]
TemperatureDifference = Annotated[float, from_text(parse_temperature_difference), _in("°C")]
Duration = Annotated[float, from_text(parse_duration), Shown(format_duration)]
Mass = Annotated[float, from_text(parse_mass), _in("g")]
Length = Annotated[float, from_text(parse_length), _in("mm")]
Moisture = Annotated[float, from_text(parse_moisture), _in("db")]
Percent = Annotated[float, from_text(parse_percent), _in("%", 100)]
TemperatureRate = Annotated[float, from_text(parse_temperature_rate), _in("°C/min", 60)]
MassRate = Annotated[float, from_text(parse_mass_rate), _in("g/min", 60)]
Power = Annotated[float, from_text(parse_power), _in("W")]
Speed = Annotated[float, from_text(parse_speed), _in("m/s")]
Energy = Annotated[float, from_text(parse_energy), _in("MJ", 1e-6)]
