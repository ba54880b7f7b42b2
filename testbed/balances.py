"""Water and energy balances of a solved bed, from its fields and psychrolib's enthalpy alone."""

import numpy as np
import psychrolib

psychrolib.SetUnitSystem(psychrolib.SI)
enthalpy_j_kg = np.vectorize(psychrolib.GetMoistAirEnthalpy)


def imbalances(material, beds, solved):
    """For each bed, as shares of the water that moved and of the heat that the air gave up."""
    density_kg_m3 = material.kernels(beds["grain"], solved.moisture_db[0, 0])[0]
    dry_kg = density_kg_m3 / (1 + solved.moisture_db[0, 0]) * solved.height_mm[-1] / 1000
    air_kg = beds["air_flux"] * solved.time_s[1]
    in_c, in_ratio = beds["temperature"], beds["humidity_ratio"]
    out_c, out_ratio = solved.air_c[1:, -1], solved.humidity_ratio[1:, -1]

    water_kg = dry_kg * solved.moisture_db.mean(axis=1)
    carried_kg = air_kg * (out_ratio - in_ratio)
    water = (water_kg[0] - water_kg[-1] - carried_kg.sum(axis=0)) / np.abs(carried_kg).sum(axis=0)

    grain_j_kg = (material.heat.dry_j_kg_k + 4186 * solved.moisture_db) * solved.grain_c
    stored_j = dry_kg * grain_j_kg.mean(axis=1)
    brought_j = air_kg * (enthalpy_j_kg(in_c, in_ratio) - enthalpy_j_kg(out_c, out_ratio)).sum(
        axis=0
    )
    given_j = air_kg * 1006 * np.abs(in_c - out_c).sum(axis=0)
    return np.abs(water), np.abs((stored_j[-1] - stored_j[0] - brought_j) / given_j)
