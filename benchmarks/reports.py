"""A 72-hour run's report, and the five cantaloupe recipes compared.

`--figure PATH` also writes the comparison's figure, as for docs/images/compare.png.
"""

import json
import math
import random
import resource
import subprocess
import sys
import time
from itertools import combinations
from pathlib import Path

import numpy as np
from scipy import stats

sys.path.insert(0, str(Path(__file__).parents[1]))

from benchmarks.support.figures import Figures, scratch_state
from dryd import paths
from dryd.api import Outcome, Product, Record
from dryd.report.plots import plots_of
from dryd.storage.archive import WholeRun, add_runs, find_run
from dryd.storage.run_setup import RunSetup
from dryd.storage.runs import Totals, new_heading
from dryd.study.findings import Findings

DRYD = str(Path(sys.executable).with_name("dryd"))
GROUPS = {"CT50": "50", "CT55": "55", "CT60": "60", "CT65": "65", "LVT": "lvt"}
REPLICATES = 3
LONG_S = 72 * 3600
SPIKES_C = {50_001: 71.5, 130_003: 43.25, 259_100: 68.0}


def dryd(*arguments: str) -> str:
    return subprocess.run([DRYD, *arguments], capture_output=True, text=True, check=True).stdout


def store_long_run() -> str:
    """Made up, with a load cell, noise on every channel, and spikes of one tick."""
    noise = random.Random(0).gauss
    records = [
        Record(
            *(t, t, 0, 60.0, SPIKES_C.get(t, 60 - 35 * math.exp(-t / 90) + noise(0, 0.05)), ()),
            *(0.3 + noise(0, 0.02), 1.0, 1.0, t > 600),
            mass_g=100 + 900 * math.exp(-t / 50_000) + noise(0, 0.3),
        )
        for t in range(LONG_S)
    ]
    heading = new_heading(paths.SIMULATED, "recipe", "Three days", "fruit", simulated=True)
    totals = Totals(Outcome.COMPLETED, "", LONG_S, 0.0, None, 163.0)
    setup = RunSetup(target_db=0.136, heater_w=2100.0)
    run = WholeRun(heading, totals, Product("fruit", 1000, 9.0, 7), records, setup=setup)
    add_runs(paths.simulated_dir(), [run])
    return heading.run_id


def long_report(figures: Figures, folder: Path) -> None:
    run_id, page = store_long_run(), folder / "report.html"
    timings = []
    for _ in range(3):
        before, began_s = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
        dryd("report", run_id, "-o", str(page))
        wall_s, after = time.perf_counter() - began_s, resource.getrusage(resource.RUSAGE_CHILDREN)
        timings.append((wall_s, sum(after[:2]) - sum(before[:2])))
    wall_s, cpu_s = np.median(timings, axis=0)
    figures.require("72-hour report, wall time (median of 3)", wall_s, 5, "s")
    figures.note("72-hour report, CPU time", cpu_s, "s")
    figures.note("72-hour report, size", page.stat().st_size / 1e6, "MB")
    drawn = plots_of(Findings(find_run(run_id)))["temperature"].figure.axes[0].lines[0]
    lost = set(SPIKES_C.values()) - set(np.asarray(drawn.get_ydata()).tolist())
    figures.require("One-tick spikes missing from its plot", len(lost), 0)


def cantaloupe(figures: Figures, outputs: list[str]) -> None:
    seeds = iter(range(1, 100))
    for group, recipe in GROUPS.items():
        for _ in range(REPLICATES):
            seed = str(next(seeds))
            dryd("run", f"cantaloupe-{recipe}", "--simulate", "--speed", "max", "--seed", seed)
            dryd("annotate", "last", "--group", group)
    worst, wrong_letters = 0.0, 0
    for measure in json.loads(dryd("compare", "--json", *outputs))["measures"]:
        groups = measure["groups"]
        cells = (f"{g['group']} {g['mean']:.2f} ± {g['sd']:.2f} {g['letters']}" for g in groups)
        print(f"SIMULATED {measure['name']} ({measure['unit']}): {'; '.join(cells)}")
        samples = [list(group["values"].values()) for group in groups]
        anova, tukey = stats.f_oneway(*samples), stats.tukey_hsd(*samples).pvalue
        worst = max(worst, abs(measure["anova"]["f"] / anova.statistic - 1))
        worst = max(worst, abs(measure["anova"]["p"] - anova.pvalue))
        for (i, j), pair in zip(combinations(range(len(GROUPS)), 2), measure["tukey"], strict=True):
            worst = max(worst, abs(pair["p"] - tukey[i, j]))
            shared = set(groups[i]["letters"]) & set(groups[j]["letters"])
            wrong_letters += bool(shared) == (tukey[i, j] < 0.05)
    figures.require("Largest difference from scipy's F (relative) and p", worst, 1e-9)
    figures.require("Pairs whose letters contradict scipy's Tukey test", wrong_letters, 0)


def main() -> int:
    figures = Figures()
    with scratch_state() as folder:
        long_report(figures, folder)
    with scratch_state():
        cantaloupe(figures, ["-o", sys.argv[2]] if sys.argv[1:2] == ["--figure"] else [])
    return figures.missed


if __name__ == "__main__":
    sys.exit(main())
