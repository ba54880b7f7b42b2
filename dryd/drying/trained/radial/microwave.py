"""A lumped model of one sample in a microwave field and a stream of air: the rbf's built-in source.

For each kilogram of dry matter, with moisture X, temperature T and field strength E:

    dX/dt = -k (a_w(X) p_sat(T) - p_air)
    (c_s + c_w X) dT/dt = a E² (X + X_a) / (X_0 + X_a) - h (T - T_air) + L dX/dt

a, h, k and c_s are calibrated by least squares to `FIGURE_5`, in air at 45 °C, and the rest are
chosen. None has been compared with a measurement.
"""

import numpy as np
from numpy.typing import ArrayLike

from dryd.drying.bed.air import LATENT_J_KG, VAPOUR_J_KG_K, WATER_J_KG_K, Array, saturation_pa

INITIAL_DB = 0.912
INITIAL_C = 26.0
DURATION_S = 600.0
FIELD_V_M = (1200.0, 3800.0)
AIR_C = (30.0, 70.0)

FIGURE_5 = (
    ("moisture", 0.5, 200.0, 3183.1),
    ("moisture", 0.5, 250.0, 2799.1),
    ("moisture", 0.5, 300.0, 2519.1),
    ("moisture", 0.5, 350.0, 2312.1),
    ("product_temperature", 50.0, 20.0, 3643.0),
    ("product_temperature", 50.0, 30.0, 3049.6),
    ("product_temperature", 50.0, 50.0, 2524.6),
    ("product_temperature", 50.0, 100.0, 2002.6),
    ("product_temperature", 50.0, 150.0, 1690.6),
)
"""Output, target, time in s and field in V/m, from Pedreño-Molina and others (2005)."""

_ABSORPTION = 9.167e-4  # a, in W/kg for each (V/m)²
_FILM_W_KG_K = 40.3
_TRANSFER_PER_PA_S = 7.925e-8
_SOLIDS_J_KG_K = 5930.0  # well above any solid's: it takes in the lag of the sample's centre
_DRY_ABSORPTION_DB = 0.15
_BOUND_DB = 0.15  # water is held ever more tightly below about this
_AIR_PA = 1500.0


def _rates(state: Array, field_v_m: Array, air_c: Array) -> Array:
    moisture_db, temperature_c = state
    activity = -np.expm1(-moisture_db / _BOUND_DB)
    drying = _TRANSFER_PER_PA_S * (activity * saturation_pa(temperature_c) - _AIR_PA)
    share = (moisture_db + _DRY_ABSORPTION_DB) / (INITIAL_DB + _DRY_ABSORPTION_DB)
    latent_j_kg = LATENT_J_KG - (WATER_J_KG_K - VAPOUR_J_KG_K) * temperature_c
    heat_w = (
        _ABSORPTION * field_v_m**2 * share
        - _FILM_W_KG_K * (temperature_c - air_c)
        - latent_j_kg * drying
    )
    return np.array([-drying, heat_w / (_SOLIDS_J_KG_K + WATER_J_KG_K * moisture_db)])


def simulate(field_v_m: ArrayLike, air_c: ArrayLike, step_s: float = 2.0) -> dict[str, Array]:
    """`time_s`, and `moisture` and `product_temperature` as (samples, times), by Runge-Kutta."""
    field, air = np.broadcast_arrays(np.array(field_v_m, float, ndmin=1), np.array(air_c, float))
    states = [np.outer([INITIAL_DB, INITIAL_C], np.ones(len(field)))]
    for _ in range(round(DURATION_S / step_s)):
        state = states[-1]
        first = _rates(state, field, air)
        second = _rates(state + first * step_s / 2, field, air)
        third = _rates(state + second * step_s / 2, field, air)
        fourth = _rates(state + third * step_s, field, air)
        states.append(state + (first + 2 * (second + third) + fourth) * step_s / 6)
    moisture_db, temperature_c = np.stack(states, axis=-1)
    time_s = np.arange(len(states)) * step_s
    return {"time_s": time_s, "moisture": moisture_db, "product_temperature": temperature_c}
