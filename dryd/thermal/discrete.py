"""The thermal model as a linear system, sampled exactly for inputs held over each period."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from dryd.api.thermal import ThermalModel

AIR, TRAY, WALL, PROBE, ELEMENT = range(5)
"""The states, each in °C above ambient. The element's is the steady rise that its heat gives."""

INSTANT_S = 1e-5
"""Stands in for a lag of zero, so that every model has the same five states."""


@dataclass(frozen=True)
class Discrete:
    """x[k+1] = transition x[k] + newer p[k - delay] + older p[k - delay - 1] + load d[k].

    `p` is the delivered power, 0 to 1, and `d` a heat flow into the air, as the steady rise in °C
    that it would cause. A dead time that is no whole number of periods lets two powers act in one.
    """

    transition: NDArray[np.float64]
    newer: NDArray[np.float64]
    older: NDArray[np.float64]
    load: NDArray[np.float64]
    delay: int


def _exponential(matrix: NDArray[np.float64]) -> NDArray[np.float64]:
    """By scaling and squaring, on exp - 1 so that a slow lag keeps its digits beside a fast one."""
    halvings = max(0, int(np.frexp(np.abs(matrix).sum(axis=1).max())[1])) + 6
    small = matrix / 2.0**halvings
    identity = np.eye(len(matrix))
    excess = small / 7
    for order in range(6, 0, -1):
        excess = small @ (identity + excess) / order
    for _ in range(halvings):
        excess = excess @ excess + 2 * excess
    return identity + excess


def discretise(model: ThermalModel, period_s: float) -> Discrete:
    trays, walls = model.tray_coupling, model.wall_coupling
    radiant = model.radiant_share if trays else 0.0
    to_trays = radiant and radiant / trays
    leaving = model.direct_loss + trays + walls
    # Columns: the five states, then power and load, which do not change within a period.
    rates = np.zeros((7, 7))
    for state, lag_s, flows in (
        (AIR, model.own_lag_s, (-leaving, trays, walls, 0, 1 - radiant, 0, 1)),
        (TRAY, model.tray_lag_s, (1, -1, 0, 0, to_trays, 0, 0)),
        (WALL, model.wall_lag_s, (1, 0, -1 - model.wall_leak, 0, 0, 0, 0)),
        (PROBE, model.probe_lag_s, (1, 0, 0, -1, 0, 0, 0)),
        (ELEMENT, model.element_lag_s, (0, 0, 0, 0, -1, model.gain_c, 0)),
    ):
        rates[state] = np.array(flows) / max(lag_s, INSTANT_S)
    delay, fraction = divmod(model.dead_time_s / period_s, 1)
    whole = _exponential(rates * period_s)
    newer = (_exponential(rates * period_s * (1 - fraction)) if fraction else whole)[:5, 5]
    return Discrete(whole[:5, :5], newer, whole[:5, 5] - newer, whole[:5, 6], int(delay))


def steady_state(model: ThermalModel, rise_c: float, power: float) -> list[float]:
    """Air, trays, walls and probe, in a dryer that this power has long held at this rise."""
    trays = model.tray_coupling
    glow_c = trays and model.radiant_share * model.gain_c * power / trays
    return [rise_c, rise_c + glow_c, rise_c / (1 + model.wall_leak), rise_c]
