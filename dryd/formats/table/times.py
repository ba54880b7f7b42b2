"""Times written as on a clock (`1:30:00`) or with a date, as seconds."""

import math
import re
from collections.abc import Sequence
from datetime import UTC, datetime

import numpy as np
from numpy.typing import NDArray

from dryd.formats.table.cells import CLOCK, DATE, Cell, CellError, is_missing, plain, text_of

DAY_S = 86400.0
# A spreadsheet's h:mm cell past 24 h is a date, so many days into its calendar of 1900 or 1904.
_PAST_A_DAY = re.compile(r"190([04])-0([12])-(\d\d)(?:[ T](.+))?")


def clock_seconds(cells: Sequence[Cell], leading_s: float | None) -> NDArray[np.float64]:
    """`leading_s` is the unit of the first part of a time with only two parts, if known."""
    return np.array([math.nan if is_missing(cell) else _clock(cell, leading_s) for cell in cells])


def _clock(cell: Cell, leading_s: float | None) -> float:
    if cell == 0 or cell == "0":
        return 0.0
    match = CLOCK.fullmatch(plain(text_of(cell)))
    if match is None and (late := _PAST_A_DAY.fullmatch(text_of(cell))):
        days = 31 * (late[2] == "2") + int(late[3]) - (late[1] == "4")
        return days * DAY_S + _clock(late[4] or "0", 3600.0)
    if match is None:
        raise CellError(cell, "is not a time like 1:30:00, as the column's first is")
    first, second, third, fraction, half = match.groups()
    tail = float(fraction.replace(",", ".")) if fraction else 0.0
    lead = int(first) % 12 + 12 * (half.lower() == "pm") if half else int(first)
    if third or half:
        return lead * 3600 + int(second) * 60 + int(third or 0) + tail
    if leading_s not in (60.0, 3600.0):
        raise CellError(
            cell,
            "could be hours:minutes or minutes:seconds: add (h:mm) or (mm:ss) to the header",
        )
    return (lead + (int(second) + tail) / 60) * leading_s


def is_time_of_day(clock_s: NDArray[np.float64], first: Cell, dated: bool) -> bool:
    """Whether these were read off a wall clock, and not off a stopwatch. `first` is as typed."""
    times = clock_s[np.isfinite(clock_s)]
    if text_of(first).lower().endswith("m"):
        return True
    if times.size < 2 or times.max() >= DAY_S:
        return False
    if times[0] < 3600:
        return False
    if dated or (np.diff(times) < -DAY_S / 2).any():
        return True
    if times.min() < 3600:  # a stopwatch's, out of order
        return False
    if 0 < times[0] <= 1.5 * (times[1] - times[0]):
        raise CellError(
            first,
            "could be the time of day or the time since the start: write it with am or pm, "
            "or else name the column 'Elapsed time'",
        )
    return True


def since_first(clock_s: NDArray[np.float64]) -> NDArray[np.float64]:
    """Times of day, which may pass midnight, from the earliest."""
    known, times = np.isfinite(clock_s), clock_s.copy()
    times[known] += DAY_S * np.cumsum(np.diff(clock_s[known], prepend=0.0) < -DAY_S / 2)
    return times - float(np.fmin.reduce(times))


def stamp_seconds(cells: Sequence[Cell], order: str | None) -> NDArray[np.float64]:
    """Seconds since 1970. `order` is dmy or mdy; without it, the dates must show it or not care."""
    first = next(cell for cell in cells if not is_missing(cell))
    year_first = plain(text_of(first))[:4].isdigit()
    readings, errors = [], []
    orders = (True,) if year_first or "." in text_of(first)[:3] else (True, False)
    for day_first in (order == "dmy",) if order else orders:
        try:
            readings.append(np.array([_stamp(cell, day_first) for cell in cells]))
        except CellError as error:
            errors.append(error)
    if not readings:
        raise errors[0]
    if np.nanmax(readings[0] - readings[-1]) > np.nanmin(readings[0] - readings[-1]):
        raise CellError(first, "could be day/month or month/day: add --dates dmy or --dates mdy")
    return readings[0]


def _stamp(cell: Cell, day_first: bool) -> float:
    if is_missing(cell):
        return math.nan
    text = plain(text_of(cell))
    try:
        match = DATE.fullmatch(text)
        if match is None:
            raise ValueError(text)
        if len(match[1]) == 4 and text[4] == text[7:8] == "-" and text[-1] not in "mM":
            moment, clock_s = datetime.fromisoformat(text), 0.0
        else:
            a, b, c = map(int, match.groups()[:3])
            year, month, day = (a, b, c) if a > 31 else (c, b, a) if day_first else (c, a, b)
            moment = datetime(year if year > 99 else 2000 + year, month, day)
            clock_s = _clock(match[4], 3600.0) if match[4] else 0.0
    except ValueError:
        raise CellError(cell, "is not a date and time like 2025-01-31 14:30") from None
    # Without an offset the machine's own time zone must not matter.
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() + clock_s
