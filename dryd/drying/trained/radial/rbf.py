"""The `rbf` model: Gaussians in time, whose weights are polynomials in the conditions.

    y(t) = V(conditions) · W · Φ(t)        Φ_j(t) = exp(-(t - μ_j)² / σ²)

No input passes the third power, so the value that reaches a target is the root of a cubic.
"""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from dryd.api import Options
from dryd.drying.conditions import INITIAL
from dryd.drying.curve import Array
from dryd.drying.trained.inputs import Input, Values
from dryd.drying.trained.model import MOISTURE, PRODUCT_TEMPERATURE, Model

Term = dict[str, Annotated[int, Field(ge=1, le=3)] | str]
"""A product of inputs: each to a power, or a category at one level."""


def gaussians(time_s: Array, last_s: float, count: int) -> Array:
    """(times, centres). They fade past the last centre, so later times are taken as that one."""
    share = np.minimum(np.atleast_1d(time_s) / last_s, 1.0)
    basis: Array = np.exp(-(((share[:, None] - np.linspace(0, 1, count)) * count / 3) ** 2))
    return basis


def scaled(each: Input, value: Array | float) -> Array | float:
    return (2 * value - each.low - each.high) / (each.high - each.low)


def polynomial(terms: Sequence[Term], inputs: Sequence[Input], values: Values) -> Array:
    """Each term's value: (rows, terms)."""
    known = {e.name: scaled(e, values[e.name]) for e in inputs if e.high > e.low}
    columns = [
        math.prod(
            (values[name] == part if isinstance(part, str) else known[name] ** part)
            for name, part in term.items()
        )
        for term in terms
    ]
    if not any(isinstance(column, np.ndarray) for column in columns):
        return np.array([columns], float)
    return np.column_stack(np.broadcast_arrays(*columns)).astype(float)


class Surface(Options):
    """One output's two levels."""

    terms: tuple[Term, ...] = Field(min_length=1)
    weights: tuple[Annotated[tuple[float, ...], Field(min_length=2)], ...]  # (terms, centres)
    floor: float | None  # if given, the surface is of ln(y + floor)
    relative: bool = False  # to the initial moisture

    @cached_property
    def _matrix(self) -> Array:
        return np.array(self.weights)

    def coefficients(self, time_s: Array, last_s: float) -> Array:
        """Each term's: (times, terms)."""
        return gaussians(time_s, last_s, self._matrix.shape[1]) @ self._matrix.T


class Rbf(Model):
    kind: Literal["rbf"] = "rbf"
    setting: str | None  # the input with the highest powers
    surfaces: dict[str, Surface]  # by output

    def _output(self, surface: Surface, values: Values, time_s: Array) -> Array:
        terms = polynomial(surface.terms, self.inputs, values)
        level: Array = (terms * surface.coefficients(time_s, self.last_s)).sum(axis=1)
        if surface.floor is not None:
            level = np.exp(np.minimum(level, 50.0)) - surface.floor
        return level * values[INITIAL] if surface.relative else level

    def moisture(self, values: Values, time_s: Array) -> Array:
        return np.maximum(self._output(self.surfaces[MOISTURE], values, time_s), 0.0)

    def product_c(self, values: Values, time_s: Array) -> Array | None:
        surface = self.surfaces.get(PRODUCT_TEMPERATURE)
        return self._output(surface, values, time_s) if surface else None

    @property
    def usual_setting(self) -> str:
        return self.setting or super().usual_setting

    def roots(
        self, output: str, values: Values, setting: Input, time_s: float, target: float
    ) -> list[float]:
        if setting.name == INITIAL or output not in self.surfaces:
            return super().roots(output, values, setting, time_s, target)
        surface = self.surfaces[output]
        level = target / values[INITIAL] if surface.relative else target
        if surface.floor is not None:
            if level + surface.floor <= 0:
                return []
            level = math.log(level + surface.floor)
        # At the top of its range the setting scales to 1, which leaves each term's other factors.
        others = polynomial(surface.terms, self.inputs, values | {setting.name: setting.high})[0]
        parts = others * surface.coefficients(np.array(time_s), self.last_s)[0]
        powers = [int(term.get(setting.name, 0)) for term in surface.terms]
        cubic = np.bincount(powers, parts, minlength=4) - [level, 0, 0, 0]
        half = (setting.high - setting.low) / 2
        return [setting.low + (root + 1) * half for root in cubic_roots(*cubic.tolist())]


def cubic_roots(d: float, c: float, b: float, a: float) -> list[float]:
    """Those from -1 to 1 of a x³ + b x² + c x + d, in closed form."""
    size = max(map(abs, (a, b, c)))
    if abs(a) > 1e-4 * size:
        shift = b / (3 * a)
        p, q = c / (3 * a) - shift**2, shift**3 + (d - shift * c) / (2 * a)
        if (spare := q**2 + p**3) >= 0:
            u = math.cbrt(-q - math.copysign(math.sqrt(spare), q))
            roots = [(u - p / u if u else 0.0) - shift]
        else:
            angle = math.acos(min(max(q / (p * math.sqrt(-p)), -1.0), 1.0)) / 3
            roots = [
                2 * math.sqrt(-p) * math.cos(angle + k * math.tau / 3) - shift for k in range(3)
            ]
    elif size and (spare := c**2 - 4 * b * d) >= 0:
        # Cardano's formula loses its digits as `a` vanishes, and the quadratic's does not.
        q = -(c + math.copysign(math.sqrt(spare), c)) / 2
        roots = [top / bottom for top, bottom in ((d, q), (q, b)) if abs(bottom) > abs(top) / 2]
    else:
        roots = []
    for _ in range(2):  # Newton's method restores what rounding, or leaving out `a`, has cost
        roots = [
            x - (((a * x + b) * x + c) * x + d) / (((3 * a * x + 2 * b) * x + c) or math.inf)
            for x in roots
            if abs(x) < 2
        ]
    return sorted(
        x for x in roots if abs(x) <= 1 and abs(((a * x + b) * x + c) * x + d) < 1e-7 * size
    )
