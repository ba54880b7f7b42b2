"""How closely the air followed its setpoint, and how it answered each step in it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from dryd.drying.curve import Array

LEAST_STEP_C = 3.0
BAND = 0.05
LONGEST_WINDOW_S = 1800.0
SETTLED_FOR_S = 30.0
_NOISE_C = 0.2  # a lower peak is the probe's noise, and its time means nothing
STEP_METHOD = (
    f"A step is a jump to a steady setpoint at least {LEAST_STEP_C:g} °C from the air. Rise time "
    "is from 10 to 90 % of the step. Overshoot is a percentage of the step, not of the setpoint. "
    f"Settling time is until the reading stays within ±{BAND * 100:g} % of the step, for the rest "
    f"of the time observed and at least {SETTLED_FOR_S:g} s. All are of the time observed; "
    "a dash means that it was not seen."
)


@dataclass(frozen=True)
class Tracking:
    """Of reading minus setpoint, over the ticks that count."""

    rms_c: float
    mean_c: float
    lowest_c: float
    highest_c: float
    share_within_half_c: float
    ticks: int


@dataclass(frozen=True)
class StepResponse:
    time_s: float
    from_c: float
    to_c: float
    observed_s: float
    until: str  # what ended the observation
    rise_s: float | None
    peak_s: float | None
    overshoot_c: float | None  # None if the air had not arrived
    overshoot_percent: float | None
    settling_s: float | None


def errors_c(ticks: Mapping[str, Array]) -> Array:
    """NaN where a tick does not count."""
    return np.where(ticks["tracking"] == 1, ticks["temperature_c"] - ticks["setpoint_c"], np.nan)


def tracking_of(ticks: Mapping[str, Array]) -> Tracking | None:
    errors = errors_c(ticks)
    errors = errors[np.isfinite(errors)]
    if not errors.size:
        return None
    figures = (np.sqrt(np.mean(errors**2)), errors.mean(), errors.min(), errors.max())
    rms_c, mean_c, lowest_c, highest_c = map(float, figures)
    within = float(np.mean(np.abs(errors) <= 0.5))
    return Tracking(rms_c, mean_c, lowest_c, highest_c, within, errors.size)


def step_responses(
    ticks: Mapping[str, Array], upsets: Sequence[tuple[float, str]]
) -> list[StepResponse]:
    """`upsets` are times that end an observation, each with its name."""
    time_s, setpoint_c, air_c = ticks["time_s"], ticks["setpoint_c"], ticks["temperature_c"]
    before_c = np.append(np.nan, setpoint_c[:-1])[: len(time_s)]
    changes = np.append(np.flatnonzero(setpoint_c != before_c), len(time_s))
    jumps = ~(np.abs(setpoint_c - before_c) < LEAST_STEP_C)
    opened = np.diff(ticks["door_open"] == 1, prepend=False) & (ticks["door_open"] == 1)
    upsets = sorted([*upsets, *((at_s, "open door") for at_s in time_s[opened].tolist())])
    found = []
    for start in np.flatnonzero(jumps & (np.abs(setpoint_c - air_c) >= LEAST_STEP_C)):
        stop, start_s = changes[np.searchsorted(changes, start, "right")], float(time_s[start])
        end_s, until = min(
            (time_s[stop - 1], "next setpoint" if stop < len(time_s) else "end of log"),
            (start_s + LONGEST_WINDOW_S, "time limit"),
            next((upset for upset in upsets if upset[0] > start_s + 1), (np.inf, "")),
        )
        seen = np.arange(start, np.searchsorted(time_s, end_s, "right"))
        seen = seen[np.isfinite(air_c[seen])]
        if time_s[seen[-1]] - start_s >= SETTLED_FOR_S:
            found.append(_response(time_s[seen], air_c[seen], float(setpoint_c[start]), until))
    return found


def _response(time_s: Array, air_c: Array, to_c: float, until: str) -> StepResponse:
    since_s, size_c = (time_s - time_s[0]).tolist(), float(to_c - air_c[0])
    share = (air_c - air_c[0]) / size_c
    over = max(float(share.max()) - 1, 0.0) if share.max() >= 1 - BAND else None
    rise_s = since_s[np.argmax(share >= 0.9)] - since_s[np.argmax(share >= 0.1)]
    settled = np.flatnonzero(np.abs(share - 1) > BAND)[-1] + 1
    stayed = settled < len(since_s) and since_s[-1] - since_s[settled] >= SETTLED_FOR_S
    return StepResponse(
        float(time_s[0]),
        float(air_c[0]),
        to_c,
        since_s[-1],
        until,
        rise_s if share.max() >= 0.9 else None,
        since_s[share.argmax()] if over and over * abs(size_c) > _NOISE_C else None,
        None if over is None else over * abs(size_c),
        None if over is None else over * 100,
        since_s[settled] if stayed else None,
    )
