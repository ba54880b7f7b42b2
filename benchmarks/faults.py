"""The fault matrix: every fault and every healthy upset, on the real tick, against its requirement.

    python benchmarks/faults.py [faults] [tuning] [doors] [health]

"Plain" dryers are the paper's and the referee's, each with the model identified from a step test.
"Rigs" are the five physical kinds, each with the model from its own autotune. All run under `pid`
and `mpc`. About half an hour of CPU, shared among the cores.
"""

import os
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from statistics import median

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
HERE = Path(__file__).parent
sys.path[:0] = map(str, (HERE.parent, HERE / "control", HERE / "rigs"))

import physics  # noqa: E402
from dryers import random_design  # noqa: E402
from trials import step_test  # noqa: E402

import dryd  # noqa: E402
from dryd_plugins.devices.simulator.options import PAPER_PLANT  # noqa: E402
from testbed import fault_cases as cases  # noqa: E402
from testbed.bench import Bench  # noqa: E402

FIRST_SEED = int(os.environ.get("DRYD_FIRST_SEED", 2000))
CONTROLLERS = ("pid", "mpc")
RIG_DAYS, PLAIN_DAYS = 7, 1


def plain(seed):
    design = random_design(seed)
    terms = {name: value for name, value in vars(design).items() if hasattr(PAPER_PLANT, name)}
    plant = dryd.ThermalModel(**terms, dead_time_s=design.delay_s)
    return cases.Subject(f"plain {seed}", plant, dryd.identify(*step_test(design)))


def rig(kind, seed):
    design = physics.design(kind, seed)
    model = Bench(physics.Dryer(design, seed)).autotune().fit()
    return cases.Subject(f"{kind} {seed}", physics.Dryer(design, seed + 1), model)


def attempt(job):
    subject, *others = job.args
    return [row | {"rig": subject.physical, "trial": (subject.name, *others)} for row in job()]


def each(subjects, *trials):
    return [partial(t, s, name) for s in subjects for name in CONTROLLERS for t in trials]


class Table:
    def __init__(self, pool):
        self.missed = 0
        self._pool = pool
        self._rows = []

    def run(self, jobs):
        self._rows = [row for rows in self._pool.map(attempt, jobs) for row in rows]

    def rows(self, *names, **wanted):
        rows = [row for row in self._rows if row["case"] in names]
        return [row for row in rows if all(row[key] in any_of for key, any_of in wanted.items())]

    def figure(self, label, value, most=None, least=None):
        good = (most is None or value <= most) and (least is None or value >= least)
        target = f"at most {most}" if most is not None else f"at least {least}" if least else ""
        print(f"{label:<70}{value:9.2f}  {target:<14}{'' if good else 'MISSED'}", flush=True)
        self.missed += not good

    def worst(self, label, rows, key, most=None, middle=None):
        for kind, physical in (("plain", False), ("rigs", True)):
            own = [row for row in rows if row["rig"] == physical]
            limit = most[physical] if isinstance(most, tuple) else most
            if values := [row[key] for row in own]:
                self.figure(f"{label}, {kind}: median of {len(own)}", median(values), middle)
                self.figure(f"{label}, {kind}: worst", max(values), limit)
                self.name([row for row in own if limit is not None and row[key] > limit])

    def no_faults(self, label, rows):
        faulted = [row for row in rows if row["code"]]
        self.figure(f"{label}: faults", len(faulted), 0)
        self.name(faulted)

    def name(self, rows):
        for row in rows[:8]:
            print(
                "   ",
                {k: round(float(v), 1) if isinstance(v, float) else v for k, v in row.items()},
            )


def faults(table, plains, rigs):
    table.run(each(plains + rigs, cases.faults) + each(plains[:1], cases.silent_host))
    table.worst("dead heater, s to fault", table.rows("dead-heater"), "found_s", (540, 600), 330)
    for name in ("frozen-probe", "probe-out"):
        table.worst(f"{name}, s to fault", table.rows(name), "found_s", (480, 600))
        table.worst(
            f"{name}, °C over in warm-up", table.rows(name, phase=["warm-up"]), "over_c", 12
        )
        later = table.rows(name, phase=["ramp", "hold"])
        table.worst(f"{name}, °C over in ramp or hold", later, "over_c", 10)
    half_out, short = table.rows("probe-half-out"), table.rows("shorted-relay")
    table.worst("probe-half-out, s to fault", half_out, "found_s")
    table.figure("probe-half-out, unnoticed", sum(not row["noticed"] for row in half_out), 0)
    table.worst("probe-half-out, °C over by then", half_out, "over_when_found_c", 10)
    table.worst("shorted relay, s to fault", short, "found_s")
    table.worst("shorted relay, s from 8 °C over to open", short, "opened_after_8c_s", 60)
    table.worst("shorted relay, °C over", short, "over_c")
    silent = table.rows("silent host")
    table.worst("silent host, s to heater off and contactor open", silent, "off_s", 3.1)
    table.figure("silent host, least fan after it", min(row["fan"] for row in silent), least=0.3)


def tuning(table, plains, rigs):
    table.run([partial(cases.blind_tuning, subject) for subject in plains + rigs])
    table.worst("blind autotune, s to fault", table.rows("autotune"), "found_s", 900)
    table.worst("blind autotune, °C over its ceiling", table.rows("autotune"), "over_c", 10)


def doors(table, plains, rigs):
    wrong = partial(cases.closing_door, wrong=True)
    table.run(
        each(plains, cases.closing_door, wrong, cases.unseen_doors) + each(rigs, cases.closing_door)
    )
    table.worst("door closes, °C over", table.rows("door"), "over_c", (5, 8))
    table.worst("door closes, wrong model, °C over", table.rows("door, wrong model"), "over_c", 10)
    table.no_faults("door open for up to 25 min", table.rows("door", "door, wrong model"))
    # From one probe these look like a weak heater or a wet load. The limits are as measured.
    for name, most in (("door open from the start", 13), ("door that looks like a load", 8)):
        table.worst(f"{name}, °C over", table.rows(name), "over_c", most)


def health(table, plains, rigs):
    days = [partial(cases.healthy, day=day) for day in range(RIG_DAYS)]
    upsets = cases.load_or_sag, partial(cases.load_or_sag, wrong=True)
    table.run(each(rigs, *days) + each(plains, *days[:PLAIN_DAYS], *upsets))
    table.no_faults("healthy", table.rows("healthy", "upset", "upset, wrong model"))
    for kind, physical, least_h, most in (("rigs", True, 1000, 0.5), ("plain", False, None, None)):
        rows = table.rows("healthy", rig=[physical])
        hours = sum(row["hours"] for row in rows)
        table.figure(f"healthy, {kind}: hours", hours, least=least_h)
        alarmed = 100 * sum(row["alarm_h"] for row in rows) / hours
        table.figure(f"healthy, {kind}: % of the time in an alarm", alarmed, most)
        table.name(sorted(rows, key=lambda row: -row["alarm_h"])[:2])
    for name in ("upset", "upset, wrong model"):
        table.worst(f"{name}, °C of mean error added", table.rows(name), "cost_c", 0.1)


def main():
    parts = {part.__name__: part for part in (faults, tuning, doors, health)}
    with ProcessPoolExecutor() as pool:
        plains = [cases.Subject("paper", PAPER_PLANT, PAPER_PLANT)]
        plains += pool.map(plain, range(FIRST_SEED, FIRST_SEED + 10))
        kinds, seeds = [*physics.KINDS] * 2, [FIRST_SEED] * 5 + [FIRST_SEED + 1] * 5
        rigs, table = list(pool.map(rig, kinds, seeds)), Table(pool)
        for name in sys.argv[1:] or parts:
            parts[name](table, plains, rigs)
    return 1 if table.missed else 0


if __name__ == "__main__":
    sys.exit(main())
