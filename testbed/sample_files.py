"""Generated inputs of any size: tables, recipes and stored runs."""

import math
from pathlib import Path

import numpy as np

from dryd.api import Entry, Product, Record, ThermalModel
from dryd.storage.archive import WholeRun, add_runs
from dryd.storage.run_setup import RunSetup
from dryd.storage.runs import Totals, new_heading
from dryd.thermal.plant import Plant

PRODUCT = Product("melon", 1000.0, 9.0, 7.0)


def step_log(path: Path, rows: int) -> Path:
    plant, noise = Plant(ThermalModel(120, 170, 12, probe_lag_s=9)), np.random.default_rng(rows)
    lines = ["Time (s),Heater (%),Temperature (°C)"]
    for second in range(rows):
        heater = (0.0, 0.3, 0.45, 0.15)[(second + 390) // 450 % 4]
        lines.append(f"{second},{heater * 100:g},{plant.reading_c + noise.normal(0, 0.04):.3f}")
        plant.step(heater)
    path.write_text("\n".join(lines), encoding="utf-8")
    return path


def drying_table(path: Path, curves: int) -> Path:
    draw = np.random.default_rng(curves)
    lines = ["Curve,Time (min),Temperature (°C),Moisture (db)"]
    for curve, temperature_c in enumerate(np.linspace(45, 75, curves)):
        pace = 0.012 * math.exp((temperature_c - 60) / 28)
        for minute in range(0, 310, 10):
            moisture = 6 * math.exp(-((pace * minute) ** 1.1)) * draw.normal(1, 0.01)
            lines.append(f"c{curve},{minute},{temperature_c:.2f},{moisture:.4f}")
    path.write_text("\n".join(lines), encoding="utf-8")
    return path


def recipe(path: Path, steps: int, minutes_each: float = 1) -> Path:
    holds = (
        f"  - hold: {50 + step % 7} °C\n    for: {minutes_each:g} min\n" for step in range(steps)
    )
    path.write_text("steps:\n" + "".join(holds), encoding="utf-8")
    return path


def stored_runs(folder: Path, count: int, hours: float) -> list[str]:
    """Runs with a load cell and one hand-weighed sample, in three groups."""
    runs = []
    for number in range(count):
        draw, seconds = np.random.default_rng(number), round(hours * 3600)
        time_s = np.arange(seconds, dtype=float)
        share = 0.1 + 0.9 * np.exp(-(5 + draw.random()) * time_s / max(seconds, 1))
        columns = (time_s, np.round(draw.normal(60, 0.05, seconds) * 16) / 16)
        columns += (draw.uniform(0.25, 0.3, seconds).round(4), draw.normal(1000 * share, 0.05))
        records = [
            Record(t, 1.8e9 + t, 0, 60.0, air, (air,), heater, 1.0, 1.0, True, mass_g=mass_g)
            for t, air, heater, mass_g in np.column_stack(columns).tolist()
        ]
        entries = [
            Entry("weighing", {"sample": "1", "mass_g": 50 * share[t]}, float(t))
            for t in range(0, seconds, max(seconds // 30, 1))
        ]
        heading = new_heading("lab", "recipe", f"Group {number % 3}", "melon", True)
        totals = Totals("completed", "generated", seconds, 0.0, 0.05, 10 + draw.random())
        runs.append(WholeRun(heading, totals, PRODUCT, records, entries, RunSetup(target_db=0.136)))
    add_runs(folder, runs)
    return [run.heading.run_id for run in runs]
