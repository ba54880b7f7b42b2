"""Splits what a fit leaves over into three noises, so that a filter knows which to follow.

A wandering heat moves the air, and should be answered. Eddies move only the probe, and white noise
only its reading. Each has its own spectrum, and their sizes are those of greatest likelihood.
"""

import numpy as np
from scipy.optimize import minimize

from dryd.api.thermal import ThermalModel
from dryd.thermal.chamber import EDDY_S, LOAD, Array, chamber
from dryd.thermal.discrete import PROBE


def eddies_c(model: ThermalModel, misfit_c: Array, period_s: float) -> float:
    changes_c = np.diff(misfit_c)
    seen = np.abs(np.fft.rfft(changes_c)[1:]) ** 2 / len(changes_c)
    z = np.exp(2j * np.pi * np.fft.rfftfreq(len(changes_c))[1:])
    transition = chamber(model, 0.7, 0.7, period_s).transition
    own, by_load = transition[:LOAD, :LOAD], transition[:LOAD, LOAD]
    answer = np.linalg.inv(z[:, None, None] * np.eye(LOAD) - own)[:, PROBE] @ by_load
    probe, kept = own[PROBE, PROBE], np.exp(-period_s / EDDY_S)
    white = np.abs(z - 1) ** 2
    eddy = white * (1 - kept**2) * np.abs((1 - probe) / (z - probe) / (z - kept)) ** 2
    shapes = np.array([np.abs(answer) ** 2 * period_s, eddy, white])

    def cost(logs: Array) -> float:
        expected = np.exp(2 * logs) @ shapes
        return float(np.sum(np.log(expected) + seen / expected))

    bounds = np.log([(1e-6, 0.05), (1e-3, 2), (1e-3, 2)])
    return float(np.exp(minimize(cost, np.log([1e-3, 0.05, 0.03]), bounds=bounds).x[1]))
