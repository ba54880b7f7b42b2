"""Stored runs whose answers are known in closed form."""

import math
from dataclasses import replace
from itertools import count

from dryd import paths
from dryd.api import Entry, Event, Product, Record
from dryd.storage import writes
from dryd.storage.archive import WholeRun, add_runs, find_run
from dryd.storage.run_setup import RunSetup
from dryd.storage.runs import Heading, Totals
from dryd.storage.schema import opened, transaction

PRODUCT = Product("apple", 500.0, 4.0, 5.0)  # 100 g of dry matter
TARGET_DB = 0.25
LOADED_S = 300.0
HEATER, HEATER_W = 0.25, 2000.0
_serial = count(1)


def moisture_db(drying_s, lag_s):
    return PRODUCT.moisture_db * math.exp(-drying_s / lag_s)


def drying_time_s(lag_s, target_db=TARGET_DB):
    return lag_s * math.log(PRODUCT.moisture_db / target_db)


def tick(time_s, lag_s, load_cell=True):
    """The air rises from 20 to 60 °C with a lag of 40 s, and dries the product from loading."""
    loaded = time_s >= LOADED_S
    mass_g = 100 * (1 + moisture_db(time_s - LOADED_S, lag_s)) if loaded and load_cell else None
    air_c = 60 - 40 * math.exp(-time_s / 40)
    # The moisture logged at the time is absurd, so that whatever reads it is found out.
    logged = {"mass_g": mass_g, "moisture_db": 99.0}
    return Record(time_s, time_s, 0, 60.0, air_c, (), HEATER, 1.0, 1.0, loaded, **logged)


def weighings(sample, dry_g, lag_s, drying_times_s):
    return [
        Entry(
            "weighing",
            {"sample": sample, "mass_g": dry_g * (1 + moisture_db(drying_s, lag_s))},
            LOADED_S + drying_s,
        )
        for drying_s in drying_times_s
    ]


def dry_mass(sample, mass_g):
    return Entry("dry_mass", {"sample": sample, "mass_g": mass_g})


def store(
    name="Apple",
    *,
    lag_s=900.0,
    duration_s=3000,
    load_cell=True,
    records=None,
    outcome="completed",
    kind="recipe",
    simulated=False,
    product=PRODUCT,
    entries=(),
    events=(),
    setup=(),
    **totals,
):
    number = next(_serial)
    if records is None:
        records = [tick(float(t), lag_s, load_cell) for t in range(duration_s + 1)]
    heading = Heading(f"run-{number:05}", "lab", kind, name, product.name, simulated, 1e9 + number)
    usual = Totals(outcome, "", duration_s, LOADED_S, None, duration_s * HEATER * HEATER_W / 1e6)
    setup = RunSetup(**{"target_db": TARGET_DB, "heater_w": HEATER_W} | dict(setup))
    folder = paths.simulated_dir() if simulated else paths.dryer_dir("lab")
    add_runs(
        folder, [WholeRun(heading, replace(usual, **totals), product, records, entries, setup)]
    )
    run = find_run(heading.run_id)
    with opened(folder) as database, transaction(database):
        writes.insert_events(database, run.key, [Event(*event) for event in events])
    return run
