"""How much more mass a drying curve will lose before it levels off.

The end of the curve gives three rates of loss, each at a mass. Drying stops at the mass where the
rate comes to nothing. A line through the last two finds that for an exponential. A hyperbola
through all three also suits a rate that is nearly constant until late, or one with a slow tail.
The two together give a range, which is wide wherever the curve is too young or too rough to tell.
"""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from dryd.api import Interval

WINDOWS = (0.05, 0.1, 0.2, 0.4, 0.8, 1.6)
"""It looks back to when the mass was this much greater: far for less noise, near for less bias."""
_MARGINS = (0.95, 1.4)  # a slow tail can hide behind a quick one, but a sudden stop hardly can

_ERRORS = (2.0, 5.0)  # too little left ends a run wet, and too much only delays it
_BIAS = 0.05  # of its distance from the line, the hyperbola may itself be out
_LONGEST = 3.0
_SHARPEST = 0.06  # no product stops before its rate has lasted this share of the time so far


class Mass(NamedTuple):
    clock_s: float
    mass_g: float


class Level(NamedTuple):
    mass_g: float  # of late
    left_g: Interval  # still to be lost from there
    loss_g_per_s: float


def _stretches(newest_first: Sequence[Mass], span_s: float) -> list[list[Mass]]:
    """Up to four, oldest first, and each that long unless the points are further apart."""
    stretches: list[list[Mass]] = []
    for point in newest_first:
        if stretches and stretches[-1][0].clock_s - point.clock_s <= span_s:
            stretches[-1].append(point)
        elif len(stretches) == 4:
            break
        else:
            stretches.append([point])
    return stretches[::-1]


def _left_g(means: Sequence[Mass]) -> tuple[float, float]:
    """After the last of three or four, by the line and by the hyperbola."""
    rates = [
        ((a.mass_g + b.mass_g) / 2, (a.mass_g - b.mass_g) / (b.clock_s - a.clock_s))
        for a, b in pairwise(means)
    ]
    (m1, r1), (m2, r2), (m3, r3) = rates[0], rates[-2], rates[-1]
    if r3 <= 0:
        return 0.0, 0.0
    line_g = bent_g = math.inf
    if r2 > r3:
        line_g = r3 * (m2 - m3) / (r2 - r3)
        # A hyperbola keeps the cross-ratio of any four points, of which one is its root.
        divisor = r1 * (r2 - r3) * (m1 - m3) - r2 * (r1 - r3) * (m2 - m3)
        if r1 <= r2:  # the rate is only just seen to fall
            bent_g = 0.0
        elif divisor > 0:
            bent_g = r3 * (r1 - r2) * (m1 - m3) * (m2 - m3) / divisor
    # A rate that is not seen to fall is taken to last a few times as long as the drying so far.
    most_g, gone_g = _LONGEST * r3 * means[-1].clock_s, m3 - means[-1].mass_g
    return max(min(line_g, most_g) - gone_g, 0.0), max(min(bent_g, most_g) - gone_g, 0.0)


def _level(stretches: Sequence[Sequence[Mass]], error_g: float) -> Level:
    *early, third, last = (
        Mass(*(sum(column) / len(each) for column in zip(*each, strict=True))) for each in stretches
    )
    noise_g = error_g / math.sqrt(len(stretches[-2]))

    def bent_by(errors: float) -> tuple[float, float]:
        """Noise matters most where it bends the last three means."""
        return _left_g([*early, Mass(third.clock_s, third.mass_g + errors * noise_g), last])

    line_g, bent_g = bent_by(0)
    step_g, step_s = third.mass_g - last.mass_g, last.clock_s - third.clock_s
    least_g = _MARGINS[0] * bent_g - _BIAS * abs(line_g - bent_g)
    # Noise can bend a hyperbola to a dead stop, but hardly moves the rate itself.
    coasting_g = _SHARPEST * (step_g - _ERRORS[0] * noise_g) / step_s * last.clock_s - step_g / 2
    low_g = max(min(least_g, line_g, *bent_by(-_ERRORS[0])), coasting_g, 0.0)
    high_g = max(_MARGINS[1] * bent_g, line_g, bent_by(_ERRORS[1])[0])
    return Level(last.mass_g, Interval(bent_g or line_g, low_g, high_g), step_g / step_s)


def level_of(newest_first: Sequence[Mass], error_g: float, least_s: float = 0.0) -> Level | None:
    """From the window that tells most. None without three points over `least_s` apart.

    `error_g` is the standard deviation of one point.
    """
    levels = []
    for window in WINDOWS if newest_first else ():
        last = newest_first[0]
        beyond = (point for point in newest_first if point.mass_g >= (1 + window) * last.mass_g)
        span_s = (last.clock_s - next(beyond, newest_first[-1]).clock_s) / 4
        if len(stretches := _stretches(newest_first, max(span_s, least_s))) == 4:
            levels.append(_level(stretches, error_g))
    if not levels:  # as when a night lies between the first weighing and the rest
        stretches = _stretches(newest_first, least_s)
        return _level(stretches, error_g) if len(stretches) >= 3 else None
    mass_g, left_g, rate = min(levels, key=lambda level: level.left_g.high - level.left_g.low)
    # Any window may show that there is more to come.
    low_g = max(mass_g - level.mass_g + level.left_g.low for level in levels)
    return Level(mass_g, Interval(max(left_g.value, low_g), low_g, max(left_g.high, low_g)), rate)
