"""The dry mass behind a moisture: as measured, or else as stated and then checked by the curve.

A drying curve levels off at the dry mass, plus the little water that stays in that air. A stated
initial moisture stands while the curve allows it. Beyond that, the further out it is, the more the
curve's own value counts.
"""

import math
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import Literal

from dryd.api import Interval, Product
from dryd.api.units import wet_basis
from dryd.drying.moisture import moisture_of
from dryd.weighing.air import Air, Blown
from dryd.weighing.levelling import WINDOWS, Level, Mass, level_of

MOISTURE_ERROR_WB = 0.005
"""The error in a stated initial moisture for which a provisional moisture's range allows."""
MOST_ERROR_WB = 0.04
"""A curve that levels off higher than such an error explains has stalled, and is not dry."""
_WETTEST_RULING_DB = 1.0  # up to here, as for grain, a stated moisture is surer than any curve
_LEVEL_SHARE = 0.4  # with more than this left to lose, a curve has not shown where it ends
_WATCHED_SHARE = 0.15  # of the time so far, for which like air must have shown the levelling
_WARMING_S = 300.0
_LEAST_POINTS = 8
_YIELD = 2.0  # for each gram outside the curve's range, the dry mass moves this far inside it

Points = Sequence[tuple[float, float]]
"""Drying times and net masses, oldest first."""


@dataclass(frozen=True)
class DryMass:
    mass_g: Interval
    origin: Literal["measured", "stated", "curve"]
    remark: str = ""  # how the curve and the stated moisture disagree, if they do
    firm: bool = True  # false while the curve has ruled out the stated one, but not shown its own

    @property
    def provisional(self) -> bool:
        return self.origin != "measured"

    def moisture_db(self, mass_g: float, error_g: float = 0.0) -> Interval:
        dry_g = self.mass_g
        return Interval(
            moisture_of(mass_g, dry_g.value),
            moisture_of(mass_g - error_g, dry_g.high),
            moisture_of(mass_g + error_g, dry_g.low),
        )


def stated_g(
    product: Product, initial_g: float, error_wb: float = MOISTURE_ERROR_WB
) -> Interval | None:
    """The dry mass that the recipe's initial moisture gives."""
    if product.moisture_db is None:
        return None
    solids = 1 / (1 + product.moisture_db)
    error = min(error_wb, solids / 2)
    return Interval(solids * initial_g, (solids - error) * initial_g, (solids + error) * initial_g)


def _equilibrium_db(humidity: float) -> tuple[float, float]:
    """By Oswin's isotherm, for a usual food and for a sugary fruit. The least is none at all."""
    moisture_db = 0.12 * math.sqrt(humidity / (1 - humidity))
    return moisture_db, 1.6 * moisture_db


def _blown(points: Points, index: int, air: Air) -> Blown:
    """The air that led to a point. The first is given the air that follows it."""
    index = max(index, 1)
    return air.blown(points[index - 1][0], points[index][0])


def _last_settled(points: Points, air: Air) -> int:
    """The last point at which the air had long been heating alike, or else just the last."""
    for index in range(len(points) - 1, 1, -1):
        before = bisect_right(points, (points[index][0] - 2 * _WARMING_S, math.inf)) - 1
        before = max(min(before, index - 1), 1)
        unbroken = air.changed_s(points[index][0]) <= points[before - 1][0]
        if unbroken and _blown(points, index, air).heats_like(_blown(points, before, air)):
            return index
    return len(points) - 1


def _spells(points: Points, air: Air) -> list[list[tuple[float, float]]]:
    """The latest spells of like, heated air, back to any gap: all newest first.

    In cool air a level mass says nothing of dryness, and a change to gentler air looks like one.
    """
    last = _last_settled(points, air)
    latest, since_s = _blown(points, last, air), air.changed_s(points[last][0])
    spells: list[list[tuple[float, float]]] = []
    count, alike = 0, False
    for index in range(last, -1, -1):
        drying_s, was_alike = points[index][0], alike
        alike = drying_s >= since_s and latest.heats_like(_blown(points, index, air))
        if was_alike and not alike:  # the product takes a while to follow the air
            spells[-1] = [point for point in spells[-1] if point[0] > drying_s + _WARMING_S]
        if drying_s < since_s:
            break
        if alike:
            spells += [] if was_alike else [[]]
            spells[-1].append(points[index])
            count += 1
        if count > _LEAST_POINTS and points[index][1] > (1 + WINDOWS[-1]) * points[last][1]:
            break
    return list(filter(None, spells))


def _highest_g(level: Level, error_g: float) -> float:
    return level.mass_g - min(level.left_g.low, _LEVEL_SHARE * level.mass_g) + 2 * error_g


def curve_g(points: Points, error_g: float, air: Air) -> Interval | None:
    """The dry masses that a curve allows. Until it levels off, only the highest is known."""

    def level_from(newest_first: Points, least_s: float = 0.0) -> Level | None:
        return level_of([Mass(air.clock_s(s), g) for s, g in newest_first], error_g, least_s)

    spells = _spells(points, air) if len(points) >= 3 else []
    # The quick start after a rest dies away like a curve's end, so rests are averaged over.
    rest_s = max((later[-1][0] - earlier[0][0] for later, earlier in pairwise(spells)), default=0)
    alike = [*chain(*spells)]
    alike_s = sum(spell[0][0] - spell[-1][0] for spell in spells)
    if len(points) > _LEAST_POINTS and alike_s < 2 * _WARMING_S:
        # Soon after an upset, all of the curve must serve to show that more is to come.
        rough = level_from(points[::-1], _WARMING_S)
        return Interval(0.0, 0.0, _highest_g(rough, error_g)) if rough else None
    if not (level := level_from(alike, rest_s)):
        return None
    high_g = _highest_g(level, error_g)
    # That blurs what is still to come, which one spell shows better.
    for spell in spells[:2] if rest_s else ():
        if len(spell) >= _LEAST_POINTS and (within := level_from(spell)):
            high_g = _highest_g(within, error_g)
            break
    (mass_g, left_g, rate), now_s = level, spells[0][0][0]
    lost_g = points[0][1] - mass_g - 20 * error_g
    slowed = rate * air.clock_s(now_s) < _LEVEL_SHARE * lost_g
    watched = spells[-1][-1][0] < (1 - _WATCHED_SHARE) * now_s
    if not (slowed and watched) or left_g.high > _LEVEL_SHARE * min(mass_g, lost_g):
        return Interval(0.0, 0.0, high_g)
    usual_db, most_db = _equilibrium_db(air.humidity_at(now_s))
    value_g = min((mass_g - left_g.value) / (1 + usual_db), high_g)
    return Interval(
        value_g, min((mass_g - left_g.high - 2 * error_g) / (1 + most_db), value_g), high_g
    )


def dry_mass(
    product: Product, measured_g: float | None, initial_g: float | None, curve: Interval | None
) -> DryMass | None:
    """`curve` is from `curve_g`."""
    if measured_g is not None:
        return DryMass(Interval(measured_g, measured_g, measured_g), "measured")
    stated = stated_g(product, initial_g) if initial_g else None
    ruling = product.moisture_db is not None and product.moisture_db <= _WETTEST_RULING_DB
    if stated is None or initial_g is None:
        return DryMass(curve, "curve") if curve and curve.low > 0 and not ruling else None
    if curve is None or curve.low <= stated.value <= curve.high:
        return DryMass(stated, "stated")
    if stated.value > curve.high:
        value_g = max(curve.value or curve.high, curve.high - _YIELD * (stated.value - curve.high))
    else:
        value_g = min(curve.value, curve.low + _YIELD * (curve.low - stated.value))
    stated_wb, found_wb = (wet_basis(moisture_of(initial_g, g)) for g in (stated.value, value_g))
    found = f"{'near' if curve.low else 'over'} {100 * found_wb:.1f}"
    remark = (
        f"its curve points to an initial moisture {found} % wb, "
        f"where the recipe says {100 * stated_wb:.1f} % wb"
    )
    if ruling or stated_wb - found_wb > MOST_ERROR_WB:
        far = abs(stated_wb - found_wb) > MOST_ERROR_WB
        return DryMass(stated, "stated", f"{remark}, which still counts" if far else "")
    low_g = curve.low or value_g / 2
    return DryMass(
        Interval(value_g, low_g, curve.high),
        "curve",
        f"{remark}, so the curve counts",
        bool(curve.low),
    )
