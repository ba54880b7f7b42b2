"""The conditions that a model depends on: their units, and the ranges that it was trained on."""

import math
import re
from typing import Any, Self, TypeAlias

import numpy as np

from dryd.api import BadInput, Options, units
from dryd.drying.conditions import PARSERS, UNITS, Value, folded, shown

Values: TypeAlias = dict[str, Any]
"""By input name: one `Value`, or an array with one for each row."""

_SLACK = 0.02  # of the range, so that a mean of 59.97 °C covers a query at 60 °C
_LARGEST = 1e12


class Input(Options):
    name: str
    unit: str = ""
    column: str = ""  # where it came from, which also serves as its name
    low: float = 0.0
    high: float = 0.0
    levels: tuple[str, ...] = ()  # if it is a category and not a number

    @property
    def varies(self) -> bool:
        return len(self.levels) > 1 or self.high > self.low

    @property
    def span(self) -> str:
        if self.levels:
            return " or ".join(self.levels)
        return f"{self.low:.4g} to {self.show(self.high)}" if self.varies else self.show(self.low)

    def is_called(self, name: str) -> bool:
        return folded(name) in (folded(self.name), folded(self.column) or None)

    def over(self, values: Any) -> Self:
        """This input, with the range of these values."""
        if np.asarray(values).dtype.kind == "U":
            return self.model_copy(update={"levels": tuple(np.unique(values).tolist())})
        return self.model_copy(update={"low": float(np.min(values)), "high": float(np.max(values))})

    def show(self, value: Value) -> str:
        return shown(value, self.unit)

    def read(self, given: Value) -> Value:
        """A number is in this input's unit already. Text may have any unit that converts."""
        if self.levels:
            text = given if isinstance(given, str) else f"{given:g}"
            for level in sorted(self.levels, key=lambda level: level != text):
                if folded(level) == folded(text):
                    return level
            raise BadInput(f"the model knows no {self.name} {text!r}: use {self.span}")
        try:
            value = self._number(given) if isinstance(given, str) else float(given)
        except BadInput as error:
            raise BadInput(f"{self.name}: {error}") from None
        if not abs(value) < _LARGEST or (value <= 0 and self.name in UNITS and self.low > 0):
            raise BadInput(f"{self.name} cannot be {given}: the model knows {self.span}")
        return value

    def _number(self, text: str) -> float:
        if self.unit in PARSERS:
            return PARSERS[self.unit](text)
        unit = r"\s*".join(map(re.escape, self.unit.replace(" ", ""))).replace("²", r"(?:²|\^?2)")
        number = re.sub(rf"\s*{unit}\s*$", "", text, flags=re.IGNORECASE)
        if re.fullmatch(r"\s*[1-9]\d{0,2},\d{3}\s*", number):
            raise BadInput(f"{text!r} could have thousands or decimals: leave out the comma")
        try:
            return units.parse_number(number)
        except BadInput:
            raise BadInput(f"{text!r} should be a number such as {self.show(self.high)}") from None

    def covers(self, value: Value) -> bool:
        if isinstance(value, str):
            return value in self.levels
        slack = max(_SLACK * (self.high - self.low), math.fabs(self.high) * _SLACK / 2)
        return self.low - slack <= value <= self.high + slack
