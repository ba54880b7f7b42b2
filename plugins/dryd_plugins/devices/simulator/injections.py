"""Faults and upsets on a timetable, written like `door=4@10min+90s`."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from difflib import get_close_matches
from math import ceil, inf
from typing import NamedTuple

from dryd.api import BadInput
from dryd.api.units import (
    parse_duration,
    parse_mass,
    parse_number,
    parse_percent,
    parse_temperature_difference,
)


class Size(NamedTuple):
    parse: Callable[[str], float]
    default: float
    low: float
    high: float
    bounds: str


class Kind(NamedTuple):
    lasts_s: float = inf
    size: Size | None = None
    on_probe: bool = False


_MAINS = Size(parse_percent, 0.1, 0, 1, "0 to 100 %")

KINDS = {
    "dead-heater": Kind(),
    "shorted-relay": Kind(),
    "welded-contactor": Kind(),
    "fan-failure": Kind(),
    "frozen-probe": Kind(on_probe=True),
    "probe-out": Kind(on_probe=True),
    "probe-half-out": Kind(on_probe=True),
    "lost-probe": Kind(on_probe=True),
    "bad-read": Kind(1, on_probe=True),
    "bad-reads": Kind(size=Size(parse_percent, 0.02, 0, 1, "0 to 100 %")),
    "door": Kind(60, Size(parse_number, 3, 1, 20, "1 to 20")),
    "wet-load": Kind(size=Size(parse_temperature_difference, 8, 0, 30, "0 to 30 °C")),
    "mains-sag": Kind(size=_MAINS),
    "mains-swell": Kind(size=_MAINS),
    "cable-pulled": Kind(30),
    "board-reset": Kind(1),
    "power-cut": Kind(30),
    "knock": Kind(1, Size(parse_mass, 150, 0, 5000, "0 to 5 kg")),
    "lifted-tray": Kind(20),
    "stuck-load-cell": Kind(),
}

_FORM = re.compile(r"([^=@+]*)(?:=([^@]*))?@([^+]*)(?:\+(.*))?", re.DOTALL)


@dataclass(frozen=True)
class Injection:
    key: str  # the kind, and for a probe's fault its number: "door", "probe-out 2"
    size: float
    start_s: int
    end_s: float


def parse_injection(text: str, probe_count: int) -> list[Injection]:
    """One injection, or one for each probe that it names."""
    try:
        return _parse(text, probe_count)
    except BadInput as error:
        raise BadInput(f"cannot inject {text!r}: {error}") from None


def _parse(text: str, probe_count: int) -> list[Injection]:
    if not (match := _FORM.fullmatch(text)):
        raise BadInput("write it like dead-heater@30min or door@10min+90s")
    name, value, start, lasts = match.groups()
    name = "-".join(name.lower().replace("_", " ").split())
    if name not in KINDS:
        close = get_close_matches(name, KINDS, n=1)
        raise BadInput(f"did you mean {close[0]}?" if close else f"use one of {', '.join(KINDS)}")
    kind = KINDS[name]

    start_s = 0 if start.strip() == "0" else round(parse_duration(start))
    if lasts is None:
        lasts_s = kind.lasts_s
    else:
        lasts_s = inf if lasts.strip() == "forever" else ceil(parse_duration(lasts))

    keys, size = [name], 0.0
    if kind.on_probe:
        numbers = [str(index + 1) for index in range(probe_count)]
        which = "1" if value is None else value.strip()
        if which not in (*numbers, "all"):
            raise BadInput(f"name the probe as one of {', '.join([*numbers, 'all'])}")
        keys = [f"{name} {number}" for number in numbers if which in (number, "all")]
    elif kind.size:
        size = kind.size.default if value is None else kind.size.parse(value)
        if not kind.size.low <= size <= kind.size.high:
            raise BadInput(f"its size must be {kind.size.bounds}")
    elif value is not None:
        raise BadInput(f"{name} takes no size")
    return [Injection(key, size, start_s, start_s + lasts_s) for key in keys]


class Timetable:
    def __init__(self) -> None:
        self._injections: list[Injection] = []
        self._active: dict[str, float] = {}
        self._change_s = inf

    def add(self, injections: Iterable[Injection]) -> None:
        self._injections += injections
        self._change_s = 0

    def active(self, time_s: int) -> dict[str, float]:
        """The size of each injection that holds for the second from `time_s`, which only rises."""
        if time_s >= self._change_s:
            self._injections = left = [each for each in self._injections if each.end_s > time_s]
            self._active = {each.key: each.size for each in left if each.start_s <= time_s}
            self._change_s = min(
                (each.start_s if each.start_s > time_s else each.end_s for each in left),
                default=inf,
            )
        return self._active
