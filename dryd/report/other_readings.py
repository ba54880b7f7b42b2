"""What a run measured beside its air, heater and moisture: spare probes, humidity and channels."""

from dataclasses import dataclass

import numpy as np

from dryd.drying.curve import Array
from dryd.storage.archive import SPARE_PROBE_COLUMNS, StoredRun


@dataclass(frozen=True)
class OtherReading:
    column: str  # of the run's ticks
    name: str
    unit: str
    time_s: Array
    values: Array  # in that unit; NaN where there was no reading


def other_readings(run: StoredRun) -> list[OtherReading]:
    """Those that the run has any value for."""
    names = [None if probe.name == probe.rom else probe.name for probe in run.setup.probes[1:]]
    named = dict(zip(SPARE_PROBE_COLUMNS, names, strict=False))
    wanted = [
        (column, named.get(column) or f"Probe {number}", "°C", 1)
        for number, column in enumerate(SPARE_PROBE_COLUMNS, 2)
    ]
    wanted.append(("humidity", "Humidity", "%", 100))
    wanted += [(channel.column, channel.name, channel.unit, 1) for channel in run.channels]
    ticks = run.ticks("time_s", *(column for column, *_ in wanted))
    return [
        OtherReading(column, name, unit, ticks["time_s"], ticks[column] * factor)
        for column, name, unit, factor in wanted
        if np.isfinite(ticks[column]).any()
    ]


def by_unit(readings: list[OtherReading]) -> list[list[OtherReading]]:
    """Readings share an axis if they share a unit. Plain numbers have nothing in common."""
    groups: dict[str, list[OtherReading]] = {}
    for reading in readings:
        groups.setdefault(reading.unit or reading.column, []).append(reading)
    return list(groups.values())
