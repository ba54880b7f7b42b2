"""Conditions that are written out: typed as an option, or within a header or a curve's name."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

from dryd.api import BadInput, units
from dryd.drying.conditions import (
    AIR_SPEED,
    DIAMETER,
    EQUILIBRIUM,
    FACES,
    HUMIDITY,
    ISOTHERM,
    LABEL,
    PARSERS,
    SHAPE,
    TEMPERATURE,
    THICKNESS,
    UNITS,
    Condition,
    Value,
    shown,
)
from dryd.drying.curve import DryingCurve
from dryd.drying.geometry import check_stated, shape_named
from dryd.drying.isotherms import parse_isotherm
from dryd.drying.table_curves.choices import Choices
from dryd.formats.table.cells import plain

POSSIBLE = {
    TEMPERATURE: (-100.0, 273.0),  # anything above is in kelvin
    THICKNESS: (0.01, 1000.0),
    DIAMETER: (0.01, 1000.0),
    AIR_SPEED: (0.0, 100.0),
    HUMIDITY: (0.0, 100.0),
    EQUILIBRIUM: (0.0, 5.0),
}
_NUMBER = r"(?<![\d.])(?<!\d,)(?<!\d-)(\d{1,4}(?:[.,]\d+)?)"
_END = r"(?![^\W_]|/)"
_IN_A_NAME = {
    name: re.compile(form)
    for name, form in {
        TEMPERATURE: rf"{_NUMBER} ?((?:°|deg|o) ?[CFcf]|(?<=\d\d)C|(?<=\d\d )C){_END}",
        THICKNESS: rf"{_NUMBER} ?([mc]m){_END}",
        AIR_SPEED: rf"{_NUMBER} ?(m/s){_END}",
        HUMIDITY: rf"{_NUMBER} ?(%) ?RH{_END}",
        "power": rf"{_NUMBER} ?(W){_END}",
    }.items()
}
_NO_LABEL = re.compile(
    r"\S*\d{8}\S*|"  # a run's ID, whose end may be all letters
    r"\w*\d\w*|\b(\w|[ivx]+|mr|mc|[wd]b|[mk]?g|at|column|mass|weight|wt|loss|moisture|content|ratio"
    r"|samples?|rep|replicates?|run|trial|tray|batch|test|no)\b"
)


def quantity(given: Value, unit: str) -> float:
    """Text may have any unit that converts. A number is in `unit` already."""
    return PARSERS[unit](given) if isinstance(given, str) else float(given)


def typed(name: str, given: Value) -> Condition:
    if name == SHAPE:
        return Condition(shape_named(given))
    if name == ISOTHERM:
        return Condition(parse_isotherm(str(given)).text)
    if name == FACES and given not in (1, 2):
        raise BadInput(f"a slab dries from 1 or 2 faces, not {given}")
    unit = UNITS.get(name, "")
    if not isinstance(given, str) or unit in PARSERS:
        value = quantity(given, unit)
    elif unit == "%":
        value = round(100 * units.parse_percent(given), 9)
    elif match := re.fullmatch(r"([-+]?\d+(?:[.,]\d+)?) ?(\S*)", given):
        if unit and match[2] not in ("", unit):
            raise BadInput(f"give the {name} in {unit}")
        value, unit = units.parse_number(match[1]), unit or match[2]
    elif unit:
        raise BadInput(f"the {name} should be a number in {unit}, not {given!r}")
    else:
        return Condition(given)
    if name in (THICKNESS, DIAMETER) and not value > 0:
        raise BadInput(f"the {name} must be above zero")
    least, most = POSSIBLE.get(name, (-1e12, 1e12))
    if not least <= value <= most:
        raise BadInput(
            f"the {name.replace('_', ' ')} cannot be {shown(value, unit)}: check its unit"
        )
    return Condition(value, unit)


def without_conditions(header: str) -> str:
    """`Mass (g, 50 °C)` is `Mass (g)`."""
    text = plain(header)
    for form in _IN_A_NAME.values():
        text = form.sub("", text)
    return re.sub(r"[ ,;_]+(?=[)\]]|$)|(?<=[(\[])[ ,;]+", "", text).replace("()", "").strip()


def in_name(text: str, size: str) -> dict[str, Condition]:
    """Each quantity that it holds once. A length is taken for the `size`."""
    found, rest = {}, plain(text).replace("˚", "°")
    for name, form in _IN_A_NAME.items():
        if len(matches := set(form.findall(rest))) == 1:
            name = size if name == THICKNESS else name
            with suppress(BadInput):  # a number that cannot be this is only part of a name
                condition = typed(name, " ".join(*matches))
                found[name] = replace(condition, incidental=name in (HUMIDITY, "power"))
        rest = form.sub(" ", rest)
    words = re.findall(r"\w+", _NO_LABEL.sub(" ", rest.casefold().replace("_", " ")))
    return found | ({LABEL: Condition(" ".join(words), incidental=True)} if words else {})


def restated(curve: DryingCurve, stated: Mapping[str, Condition]) -> DryingCurve:
    """With what options say in place of what its source does."""
    notes = [
        f"the {name.replace('_', ' ')} is {shown(each.value, each.unit)} as given, in place of "
        f"its own {shown(own.value, own.unit)}"
        for name, each in stated.items()
        if (own := curve.conditions.get(name)) and shown(own.value, "") != shown(each.value, "")
    ]
    stale = (EQUILIBRIUM, ISOTHERM) if stated.keys() & {EQUILIBRIUM, ISOTHERM} else ()
    kept = {name: each for name, each in curve.conditions.items() if name not in stale}
    curve = replace(curve, conditions={**kept, **stated}, notes=(*curve.notes, *notes))
    check_stated(curve.shape, stated)
    return curve


def as_chosen(curve: DryingCurve, own: Choices) -> DryingCurve:
    """For a curve that has no table, so that every option is a value."""
    return restated(curve, {name: typed(name, value) for name, (value,) in own.stated.items()})
