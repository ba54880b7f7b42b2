"""Identification from a table: finds its columns, and what else it says about the test."""

import re
from dataclasses import dataclass, replace

import numpy as np

from dryd.errors import BadInput
from dryd.formats.table import TIME_NAMES, Column, Table
from dryd.thermal.heat_log import Series, heat_log
from dryd.thermal.identify import Fit, fit_log

HEATER_NAMES = (
    "heater",
    "heater power",
    "heater output",
    "power",
    "duty",
    "output",
    "pwm",
    "relay",
    "Q1",
    "Q",
    "u",
)
TEMPERATURE_NAMES = ("temperature", "air temperature", "air temp", "temp", "air", "T1", "T", "PV")
NOT_A_SHARE = ("w", "kw", "v", "a", "ma")
_FULL_SCALE = re.compile(r"(?:\b0 ?(?:[-–…]|\.\.+|to) ?|(?:/|\bof|\bmax) ?)(\d+(?:\.\d+)?)")
_COUNTS = re.compile(r"pwm|count|\bdac\b|\braw\b|analog|\bbits?\b", re.IGNORECASE)
QUICKEST_AIR_S = 15.0  # a fit quicker than this suggests that bare times were not seconds


@dataclass(frozen=True)
class TableFit:
    fit: Fit
    columns: dict[str, str]  # time, heater and temperature -> the header that was used
    simulated: bool


def _setting(table: Table, name: str) -> float:
    """The usual fan or vent setting in one of dryd's own exports."""
    column = table.find(name)
    values = np.empty(0) if column is None else column.numbers()
    return float(np.nanmedian(values)) if np.isfinite(values).any() else 1.0


def _is_true(column: Column) -> bool:
    return any(text.lower() in ("1", "true", "yes") for text in column.texts()[:100])


def _powers(column: Column, scale: float | None) -> Series:
    """As a share of the full scale, if the option or the header gives one."""
    values, named = column.levels(), f"{column.source}: {column.header!r}"
    stated = float(match[1]) if (match := _FULL_SCALE.search(column.header)) else None
    if scale is not None and stated not in (None, scale):
        raise BadInput(
            f"{named} runs to {stated:g}: leave out --heater-scale, or correct the header"
        )
    highest, full = np.fmax.reduce(values), stated if scale is None else scale
    if full is None:
        percent = re.search(r"%|pct|percent", f"{column.header} {column.unit}", re.IGNORECASE)
        counts = highest > 1 and _COUNTS.search(column.header) and not percent
        if counts or highest > 100 or (column.unit or "").lower() in NOT_A_SHARE:
            raise BadInput(
                f"{named} is not a share of full power, in percent or from 0 to 1: "
                "add --heater-scale with its value at full power, such as 255"
            )
        return values
    if not 0 < full < np.inf:
        raise BadInput("the heater's full scale must be above zero")
    for index in np.flatnonzero((values < 0) | (values > full))[:1]:
        raise column.refuse(index, f"is outside the heater's scale, from 0 to {full:g}")
    return values / full


def fit_table(
    table: Table,
    time: str | None = None,
    heater: str | None = None,
    temperature: str | None = None,
    time_unit: str | None = None,
    heater_scale: float | None = None,
) -> TableFit:
    """Columns that are not named are found by their usual names. Bare times are seconds."""
    columns = {
        "time": table.time(time, TIME_NAMES[1:]),
        "heater": table.choose(heater, HEATER_NAMES, "--heater"),
        "temperature": table.choose(temperature, TEMPERATURE_NAMES, "--temperature"),
    }
    if len(set(columns.values())) < len(columns):
        raise BadInput(
            f"{table.source}: time, heater and temperature must be three columns. Name them "
            f"with --time, --heater and --temperature, from {table.listed()}"
        )
    time_s = columns["time"].seconds(time_unit, default_unit="s")
    powers, readings_c = _powers(columns["heater"], heater_scale), columns["temperature"].celsius()
    simulated = table.find("simulated")
    settings = {}
    if simulated is not None and table.find("setpoint_c") is not None:
        # dryd's own export gives in each row the power since the row before.
        powers = np.append(powers[1:], powers[-1])
        settings = {name: _setting(table, name) for name in ("fan", "vent")}
    try:
        fit = fit_log(heat_log(time_s, powers, readings_c))
    except BadInput as error:
        raise BadInput(f"{table.source}: {error}") from None
    if fit.model.air_lag_s < QUICKEST_AIR_S and not (time_unit or columns["time"].unit):
        raise BadInput(
            f"{table.source}: if {columns['time'].header!r} is in seconds, the air answers within "
            f"{fit.model.air_lag_s:.2g} s, which no dryer does. Add --time-unit s, min or h"
        )
    if settings:
        fit = replace(fit, model=replace(fit.model, fan=settings["fan"], vent=settings["vent"]))
    headers = {role: column.label for role, column in columns.items()}
    return TableFit(fit, headers, simulated is not None and _is_true(simulated))
