"""Generated, to the onion study's design: 3 treatments × 3 temperatures × 5 slices × 43 times.

The study's measurements are not published. Each slice here loses water through two resistances in
series, its surface and its inside, which is none of the formulas that dryd fits.
"""

import numpy as np

# Initial moisture (db), pace, and equilibrium moisture at 60 °C (db)
TREATMENTS = {"none": (7.3, 1.0, 0.10), "blanched": (9.0, 1.2, 0.08), "osmotic": (5.2, 0.85, 0.16)}


def onions(seed, noise=0.01):
    """Columns by header, and each row's moisture without its noise."""
    rng, time_min, rows = np.random.default_rng(seed), np.arange(43) * 5.0, []
    for treatment, (usual_db, pace, dry_db) in TREATMENTS.items():
        for air_c in (50.0, 60.0, 70.0):
            for sample in range(1, 6):
                thickness_mm = round(rng.uniform(4.5, 5.5), 1)
                initial_db = round(usual_db * rng.uniform(0.92, 1.08), 3)
                mass_g = round(thickness_mm * rng.uniform(3.4, 4.2), 2)
                size = thickness_mm / 5
                surface_min = 85 * size * (mass_g / 19) ** 0.2 * 35 / (air_c - 25)
                inside_min = 24 * size**2 * np.exp(3600 * (1 / (air_c + 273.15) - 1 / 333.15))
                ratio = np.geomspace(1, 1e-12, 4000)
                taken_min = (surface_min * (1 - ratio) - inside_min * np.log(ratio)) / pace
                final_db = dry_db * (60 / air_c) ** 1.5
                true_db = final_db + (initial_db - final_db) * np.interp(time_min, taken_min, ratio)
                fixed = (treatment, sample, air_c, thickness_mm, initial_db, mass_g)
                rows += [(*fixed, *point) for point in zip(time_min, true_db, strict=True)]
    headers = (
        *("Pre-treatment", "Sample", "Temperature (°C)", "Thickness (mm)"),
        *("Initial moisture (db)", "Initial mass (g)", "Time (min)", "Moisture (db)"),
    )
    columns = dict(zip(headers, map(np.array, zip(*rows, strict=True)), strict=True))
    true_db = columns["Moisture (db)"]
    columns["Moisture (db)"] = true_db * (1 + noise * rng.standard_normal(len(true_db)))
    return columns, true_db
