"""Logs from a dryer's transfer function by scipy, which shares no code with dryd's model."""

import numpy as np
from scipy import signal

from dryd.api import ThermalModel

PAPER = ThermalModel(140, 76.4, 25)
CABINET = ThermalModel(110, 150, 13, 28, 8, 0.4, 900, 1.15, 21)
STEPS = np.repeat([0.0, 0.25, 0.4, 0.15], [60, 840, 450, 450])


def log_of(dryer, heater=STEPS):
    walls = [dryer.wall_lag_s, 1]
    lags = np.polysub(
        np.polymul([dryer.air_lag_s, 1 + dryer.wall_coupling], walls), [dryer.wall_coupling]
    )
    for lag_s in filter(None, (dryer.element_lag_s, dryer.probe_lag_s)):
        lags = np.polymul(lags, [lag_s, 1])
    time_s, heater = np.arange(len(heater), dtype=float), np.array(heater)
    power = np.pad(heater**dryer.power_exponent, (round(dryer.dead_time_s), 0))[: len(heater)]
    _, rise, _ = signal.lsim((walls, lags), power, time_s, interp=False)
    air_c = np.random.default_rng(1).normal(dryer.ambient_c + dryer.gain_c * rise, 0.03)
    return time_s, heater, np.round(16 * air_c) / 16
