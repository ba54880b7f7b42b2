"""Which of a sample's hand weighings to believe.

There is one test. Its neighbours leave each weighing a range, so wide that any drying curve fits:
in essence, a sample does not gain mass. A weighing outside its range is marked if the rest then
fit, unless leaving out another would do about as well. The operator's word on a weighing wins.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from dryd.api import Batch, Weighing

SAME_READING_S = 30.0
"""A sample weighed again within this time was typed again, not measured again."""
INITIAL_S = 120.0
"""A first weighing up to this long after loading is the initial mass."""
STALE_S = 1800.0
_FASTEST_LOSS_PER_S = 0.3 / 60  # as a share of the mass
_QUICKENING = 3.0  # hotter air, or a fresh surface, can make the loss this many times faster
_SPARE = 3.0
_SMOOTHER = (3.0, 0.05)  # the next best explanation must be this many times rougher, and this much

AGAINST_NEIGHBOURS = "its neighbours contradict it"
WEIGHED_AGAIN = "weighed again at once"
NO_NET_MASS = "it is no heavier than its tare"
BY_OPERATOR = "as you decided"


@dataclass(frozen=True)
class Screened:
    name: str
    weighings: tuple[Weighing, ...]  # those believed, oldest first
    left_out: tuple[tuple[Weighing, str], ...] = ()  # each with the reason


def slack_g(mass_g: float) -> float:
    """How far two honest weighings of one warm sample can differ."""
    return 0.02 + 0.005 * abs(mass_g)


def by_sample(weighings: Iterable[Weighing]) -> dict[str, list[Weighing]]:
    series: dict[str, list[Weighing]] = {}
    for weighing in weighings:
        series.setdefault(weighing.sample, []).append(weighing)
    return series


def taken_out(last_s: float, rounds_s: Sequence[float]) -> bool:
    """Whether a sample last weighed then has since missed three rounds, and half an hour."""
    return len(rounds_s) >= 3 and last_s < min(rounds_s[-3], rounds_s[-1] - STALE_S)


def gap_s(earlier: Weighing, later: Weighing) -> float:
    return max(later.drying_s - earlier.drying_s, 1.0)


def continued_g(three: Sequence[Weighing], drying_s: float, doubt_g: float = 0.0) -> float:
    """The mass at another time, on an exponential through three weighings that never quickens.

    `doubt_g` bends it as far as an error of that size in the middle one could.
    """
    first, middle, last = three
    middle_g, early_s, late_s = middle.mass_g - doubt_g, gap_s(first, middle), gap_s(middle, last)
    early = max(first.mass_g - middle_g, 1e-9) / early_s
    late = max(middle_g - last.mass_g, 1e-9) / late_s
    per_s = max(2 * math.log(early / late) / (early_s + late_s), 1e-9)
    since = math.expm1(min(-per_s * (drying_s - first.drying_s), 50.0))
    span = math.expm1(-per_s * (early_s + late_s))
    return first.mass_g - max(first.mass_g - last.mass_g + doubt_g, 0.0) * since / span


def range_g(series: Sequence[Weighing], index: int) -> tuple[float, float]:
    """The least and the most that the other weighings allow this one to be."""
    weighing, low_g, high_g = series[index], 0.0, math.inf
    if index + 1 < len(series):
        after = series[index + 1]
        low_g = after.mass_g - 2 * slack_g(weighing.mass_g)  # so a rise accuses both alike
    if index > 0:
        before = series[index - 1]
        high_g = before.mass_g + 2 * slack_g(before.mass_g)
    # An end has one neighbour, so its other bound is the curve's pace, with much to spare.
    if index == 0 and len(series) > 3:
        led_g = continued_g(series[1:4], weighing.drying_s, slack_g(after.mass_g))
        high_g = _SPARE * (after.mass_g + _QUICKENING * max(led_g - after.mass_g, 0.0))
    if 0 < index == len(series) - 1:
        paces = (
            _QUICKENING * math.log((a.mass_g + slack_g(a.mass_g)) / b.mass_g) / gap_s(a, b)
            for a, b in pairwise(series[:-1])
        )
        per_s = min(max(paces, default=math.inf), _FASTEST_LOSS_PER_S)
        low_g = before.mass_g * math.exp(-max(per_s, 0.0) * gap_s(before, weighing)) / _SPARE
    return low_g, high_g


def _fits(series: Sequence[Weighing], index: int) -> bool:
    low_g, high_g = range_g(series, index)
    return low_g <= series[index].mass_g <= high_g


def _roughness(series: Sequence[Weighing]) -> float:
    """How far the weighings are from what those before them lead to, as shares of the mass."""
    return sum(
        abs(each.mass_g - continued_g(series[index : index + 3], each.drying_s)) / each.mass_g
        for index, each in enumerate(series[3:])
    )


def _culprit(series: Sequence[Weighing], index: int) -> int | None:
    """The one weighing, of a misfit and its neighbours, without which the curve is sound."""
    near = range(max(index - 1, 0), min(index + 2, len(series)))
    found = []
    for suspect in near:
        rest = [*series[:suspect], *series[suspect + 1 :]]
        around = range(min(near.start + (index > 0), max(suspect - 1, 0)), near.stop - 1)
        if not _fits(series, suspect) and all(_fits(rest, other) for other in around):
            found.append((_roughness(rest[max(index - 3, 0) : index + 4]), suspect))
    found.sort()
    if not found or len(series) < (3 if len(found) == 1 else 6):  # too few to take sides
        return None
    if len(found) > 1 and found[1][0] <= _SMOOTHER[0] * found[0][0] + _SMOOTHER[1]:
        return None
    return None if series[found[0][1]].kept else found[0][1]


def screen(weighings: Sequence[Weighing]) -> Screened:
    """One sample's weighings, which are in order of time."""
    series, left_out = [], []
    for weighing, after in zip(weighings, [*weighings[1:], None], strict=True):
        if weighing.mass_g <= 0:
            left_out.append((weighing, NO_NET_MASS))
        elif after and after.drying_s - weighing.drying_s < SAME_READING_S and not weighing.kept:
            left_out.append((weighing, WEIGHED_AGAIN))
        else:
            series.append(weighing)
    index = 0
    while index < len(series):
        if not _fits(series, index) and (culprit := _culprit(series, index)) is not None:
            left_out.append((series.pop(culprit), AGAINST_NEIGHBOURS))
        else:
            index += 1
    return Screened(weighings[0].sample, tuple(series), tuple(left_out))


def screened(batch: Batch, as_given: bool = False) -> list[Screened]:
    """Each sample. An old table is taken `as_given`: it may come from a logger."""
    series, decided = by_sample(batch.weighings), by_sample(batch.left_out)
    samples = []
    for name in series | decided:
        weighings = tuple(series.get(name, ()))
        sample = screen(weighings) if weighings and not as_given else Screened(name, weighings)
        left_out = (*sample.left_out, *((each, BY_OPERATOR) for each in decided.get(name, ())))
        samples.append(Screened(name, sample.weighings, left_out))
    return samples
