"""The air's speed at each fan setting, as far as it has been measured."""

from collections.abc import Mapping
from itertools import pairwise
from typing import TypeAlias

from dryd.errors import BadInput

FanSpeeds: TypeAlias = Mapping[float, float]
"""In m/s, by the fan's setting from 0 to 1. Both rise together."""

SIMULATED_SPEEDS: FanSpeeds = {0.0: 0.0, 1.0: 4.0}
_ROUNDING = 0.005  # of three figures


def _between(points: Mapping[float, float], at: float) -> float | None:
    """On the straight line between two points, and never beyond the last."""
    for known, value in points.items():
        if abs(known - at) <= _ROUNDING * known:
            return value
    for (left, low), (right, high) in pairwise(sorted(points.items())):
        if left < at < right:
            return low + (high - low) * (at - left) / (right - left)
    return None


def with_full_fan(speeds: FanSpeeds, full_m_s: float | None) -> FanSpeeds:
    return speeds if full_m_s is None else {**speeds, 1.0: full_m_s}


def speed_at(speeds: FanSpeeds, fan: float) -> float | None:
    return _between(speeds, fan)


def fan_for(speeds: FanSpeeds, speed_m_s: float) -> float:
    fan = _between({speed: setting for setting, speed in speeds.items()}, speed_m_s)
    if fan is None:
        ends = {min(speeds.values(), default=0.0), max(speeds.values(), default=0.0)}
        known = " to ".join(f"{end:g}" for end in sorted(ends))
        raise BadInput(
            f"no fan setting is known to give {speed_m_s:g} m/s"
            + f", as the dryer's config covers only {known} m/s" * bool(speeds)
            + ": measure the speed at several settings for the config's `fan_speeds`, "
            "or give the fan in %"
        )
    return fan
