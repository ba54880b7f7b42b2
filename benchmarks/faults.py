"""The fault matrix: every fault and every healthy upset, against its requirement.

It runs on the paper's dryer and 20 random ones, each with the model identified from its own step
test, under `pid` and `mpc`. About 15 minutes of CPU, shared among the cores.
"""

import os
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from statistics import median

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

from fault_matrix import cases
from fault_matrix.rig import dryer

from dryd.api import Probe, Sample
from dryd.safety.supervisor import Demand, Supervisor

SEEDS = (None, *range(2000, 2020))
CONTROLLERS = ("pid", "mpc")
HEALTHY_DAYS = (3, 4, 5)  # seeds of 8-hour runs; days 0 to 2 shaped the second pulse


def for_each_dryer(*trials):
    return [partial(each, seed, name) for seed in SEEDS for name in CONTROLLERS for each in trials]


def attempt(job):
    return [row | {"trial": job.args} for row in job()]


class Table:
    def __init__(self, pool):
        self.missed = 0
        self._pool = pool
        self._rows = []

    def run(self, jobs):
        self._rows = [row for rows in self._pool.map(attempt, jobs) for row in rows]

    def rows(self, *names, where=lambda row: True):
        return [row for row in self._rows if row["case"] in names and where(row)]

    def figure(self, label, value, most=None, least=None):
        good = (most is None or value <= most) and (least is None or value >= least)
        target = f"at most {most}" if most is not None else f"at least {least}" if least else ""
        print(f"{label:<66}{value:9.2f}  {target:<14}{'' if good else 'MISSED'}", flush=True)
        self.missed += not good

    def worst(self, label, rows, key, most=None, middle=None):
        values = [row[key] for row in rows]
        self.figure(f"{label}: median of {len(rows)}", median(values), middle)
        self.figure(f"{label}: worst", max(values), most)
        for row in rows:
            if most is not None and row[key] > most:
                print("   ", row)

    def no_faults(self, label, rows):
        faulted = [row for row in rows if row["code"]]
        self.figure(f"{label}: faults", len(faulted), 0)
        for row in faulted:
            print("   ", row)


def faults(table):
    table.run(for_each_dryer(cases.faults, cases.silent_host))
    table.worst("dead heater, s to fault", table.rows("dead-heater"), "found_s", 540, 330)
    for name in ("frozen-probe", "probe-out"):
        table.worst(f"{name}, s to fault", table.rows(name), "found_s", 480)
        warm_up = table.rows(name, where=lambda row: row["phase"] == "warm-up")
        table.worst(f"{name}, °C over in warm-up", warm_up, "over_c", 12)
        later = table.rows(name, where=lambda row: row["phase"] != "warm-up")
        table.worst(f"{name}, °C over in ramp or hold", later, "over_c", 10)
    half_out, short = table.rows("probe-half-out"), table.rows("shorted-relay")
    table.worst("probe-half-out, s to fault", half_out, "found_s", cases.WATCH_S)
    table.worst("probe-half-out, °C over by then", half_out, "over_when_found_c", 10)
    table.worst("shorted relay, s to fault", short, "found_s", cases.WATCH_S)
    table.worst("shorted relay, s from 8 °C over to open", short, "opened_after_8c_s", 60)
    table.worst("shorted relay, °C over", short, "over_c")
    silent = table.rows("silent host")
    table.worst("silent host, s to heater off and contactor open", silent, "off_s", 3.1)
    table.figure("silent host, least fan after it", min(row["fan"] for row in silent), least=0.3)


def doors(table):
    wrong = partial(cases.closing_door, wrong=True)
    table.run(for_each_dryer(cases.closing_door, wrong, cases.unseen_doors))
    table.worst("door closes, °C over", table.rows("door"), "over_c", 3)
    table.worst("door closes, wrong model, °C over", table.rows("door, wrong model"), "over_c", 10)
    table.no_faults("door open for up to 25 min", table.rows("door", "door, wrong model"))
    for name in ("door open from the start", "door that looks like a load"):
        table.worst(f"{name}, °C over", table.rows(name), "over_c", 3)


def health(table):
    days = [partial(cases.healthy, day=day) for day in HEALTHY_DAYS]
    table.run(
        for_each_dryer(cases.load_or_sag, partial(cases.load_or_sag, wrong=True), *days)
        + [partial(cases.cantaloupe, name, noise) for name in CONTROLLERS for noise in (0, 0.03)]
    )
    healthy = table.rows("healthy")
    hours = sum(row["hours"] for row in healthy)
    table.figure("healthy, hours", hours, least=1000)
    table.no_faults("healthy", table.rows("healthy", "upset", "upset, wrong model", "cantaloupe"))
    table.figure(
        "healthy, % of the time in alarm", 100 * sum(r["alarm_h"] for r in healthy) / hours
    )
    for name in ("upset", "upset, wrong model"):
        table.worst(f"{name}, °C of mean error added", table.rows(name), "cost_c", 0.1)
    table.worst("cantaloupe, RMS error in °C", table.rows("cantaloupe"), "rms_c", 0.15)


def tick_us(ticks=20_000):
    _, model = dryer(None)
    supervisor, heater = Supervisor(model, 90), model.holding_heater(60)
    sample = Sample(1, 0, (Probe(60.0),), heater, 1.0, 1.0, True, True, True)
    demand = Demand(heater, 1.0, 1.0, 60.0, True)
    began_s = time.process_time()
    for second in range(ticks):
        supervisor.observe(second, sample, (60 + second % 3 / 16, 60.0))
        supervisor.judge(demand)
    return (time.process_time() - began_s) / ticks * 1e6


def main():
    for seed in SEEDS:
        dryer(seed)  # once, for the workers to inherit
    with ProcessPoolExecutor() as pool:
        table = Table(pool)
        table.figure("supervisor, µs of CPU a tick", tick_us())
        for part in (faults, doors, health):
            part(table)
    return 1 if table.missed else 0


if __name__ == "__main__":
    sys.exit(main())
