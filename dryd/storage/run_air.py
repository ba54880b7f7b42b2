"""The air that a logged run's curve dried in: its speed, the fan's setting and its humidity."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from dryd.api import Role
from dryd.drying.conditions import AIR_SPEED, FAN, HUMIDITY, UNITS, Condition
from dryd.drying.curve import Array, DryingCurve
from dryd.drying.fan import speed_at
from dryd.storage.archive import StoredRun

_MOST_TICKS = 20_000
_THINNED_S = 13  # a prime, so that it keeps some ticks of a device with any usual period
_STEADY_FAN = 0.02


class Air(NamedTuple):
    conditions: dict[str, Condition]  # those that are known
    steady_fan: bool
    speed_measured: bool

    def added_to(self, curve: DryingCurve) -> DryingCurve:
        note = "the fan changed during the drying, so the air's speed and the fan are means"
        return replace(
            curve,
            conditions={**curve.conditions, **self.conditions},
            steady_fan=self.steady_fan,
            notes=curve.notes + (note,) * (not self.steady_fan),
        )


class RunAir:
    def __init__(self, run: StoredRun, tick_count: int) -> None:
        self._run = run
        self._columns = {
            c.role: c.column
            for c in reversed(run.channels)
            if c.role in (Role.AIR_SPEED, Role.HUMIDITY)
        }
        every = _THINNED_S if tick_count > _MOST_TICKS else 1
        names = ("time_s", "setpoint_c", "fan", "humidity", *self._columns.values())
        self._ticks = run.ticks(*names, every=every)

    def until(self, end_s: float) -> Air:
        """Means over so long from loading."""
        drying_s = self._ticks["time_s"] - (self._run.totals.loaded_s or 0.0)
        during = (drying_s >= 0) & (drying_s <= end_s)
        ticks = {name: values[during] for name, values in self._ticks.items()}
        fans = self._fans(ticks)
        steady = not fans.size or np.ptp(np.percentile(fans, (5, 95))) <= _STEADY_FAN
        if steady and fans.size:
            fans = np.median(fans, keepdims=True)
        speed_m_s, humidity = (
            _mean(ticks.get(self._columns.get(role, "")))
            for role in (Role.AIR_SPEED, Role.HUMIDITY)
        )
        found = {
            FAN: _mean(100 * fans),
            AIR_SPEED: self._calibrated_m_s(fans) if speed_m_s is None else speed_m_s,
            HUMIDITY: _mean(100 * ticks["humidity"]) if humidity is None else humidity,
        }
        conditions = {
            name: Condition(
                float(f"{value:.3g}"),
                UNITS[name],
                incidental=name == HUMIDITY,
                logged=name == HUMIDITY,
            )
            for name, value in found.items()
            if value is not None
        }
        return Air(conditions, bool(steady), speed_m_s is not None)

    def _fans(self, ticks: Mapping[str, Array]) -> Array:
        """While it heated. The fan stops for a weighing, which is no other way of drying."""
        if not self._run.setup.capabilities.fan:
            return np.empty(0)
        return ticks["fan"][np.isfinite(ticks["setpoint_c"]) & (ticks["fan"] > 0)]

    def _calibrated_m_s(self, fans: Array) -> float | None:
        setup = self._run.setup
        if not setup.capabilities.fan:  # a fan that dryd does not drive has its one speed
            return setup.air_speed_m_s
        settings, counts = np.unique(fans, return_counts=True)
        speeds = np.array([speed_at(setup.speeds_by_fan, fan) for fan in settings], float)
        known = speeds.size and np.isfinite(speeds).all()
        return float(np.average(speeds, weights=counts)) if known else None


def _mean(values: Array | None) -> float | None:
    return float(np.nanmean(values)) if values is not None and np.isfinite(values).any() else None
