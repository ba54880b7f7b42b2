"""Does autotune's experiment stay under its ceiling, and teach as much as the referee's step log?

Exits 1 if the air passes the ceiling, or if a controller does over a fifth worse on any score.
"""

import copy
import itertools
import sys
from statistics import geometric_mean

import numpy as np
from dryd.thermal.experiment import Experiment
from dryers import PAPER, Design, Dryer, random_design
from trials import Log, score, step_test

import dryd
from dryd.errors import Failed

CONTROLLERS = ("pid", "mpc")
SCORES = ("settle_s", "recipe_mean_error_c", "upset_mean_error_c", "warm_up_s")
MOST_RATIO = 1.2
WIDE_DRYERS = 200


def experiment(design: Design, ceiling_c: float) -> tuple[Log | None, float]:
    """The log, or None if it aborted; and the hottest that the air got, coasting included."""
    logic, dryer, rows, peak_c = Experiment(ceiling_c), Dryer(design, seed=1), [], 0.0
    for second in itertools.count():
        reading_c = dryer.read()
        try:
            heater = logic.tick(second, reading_c)
        except Failed:
            heater, rows = None, []
        if heater is None:
            break
        rows.append((second, heater, reading_c))
        dryer.step(heater)
        peak_c = max(peak_c, dryer.air_c)
    for _ in range(300):
        dryer.step(0.0)
        peak_c = max(peak_c, dryer.air_c)
    return Log(*np.array(rows).T) if rows else None, peak_c


def wide_design(rng: np.random.Generator) -> Design:
    """From under a third of the paper's heater to over three times it."""

    def between(low: float, high: float) -> float:
        return float(np.exp(rng.uniform(np.log(low), np.log(high))))

    return Design(
        gain_c=between(40, 450),
        air_lag_s=between(30, 700),
        delay_s=round(between(2, 40)),
        element_lag_s=between(1, 60),
        probe_lag_s=between(1, 25),
        wall_coupling=rng.uniform(0, 0.8),
        wall_lag_s=between(300, 3000),
        power_exponent=rng.uniform(0.8, 1.6),
        ambient_c=rng.uniform(12, 30),
    )


def ratios(design: Design) -> dict[tuple[str, str], float]:
    """Each score with the experiment's model, over that with the step log's."""
    models = [dryd.identify(*log) for log in (experiment(design, 70)[0], step_test(design))]
    found = {}
    for name in CONTROLLERS:
        fresh = [dryd.make_controller(name, model) for model in models]
        ours, theirs = (score(design, lambda c=c: copy.deepcopy(c).step) for c in fresh)
        found |= {(name, key): ours[key] / theirs[key] for key in SCORES}
    return found


def main() -> int:
    rng, missed = np.random.default_rng(1), False
    for ceiling_c in (50, 70, 90):
        runs = [experiment(wide_design(rng), ceiling_c) for _ in range(WIDE_DRYERS)]
        peak_c, aborted = max(peak_c for _, peak_c in runs), sum(log is None for log, _ in runs)
        print(f"ceiling {ceiling_c} °C: hottest air {peak_c:.1f}, {aborted} of {len(runs)} aborted")
        missed |= peak_c > ceiling_c
    found = [ratios(design) for design in (PAPER, *map(random_design, range(12)))]
    print(f"\nscore from the experiment over score from the step log (at most {MOST_RATIO}):")
    for name, key in found[0]:
        ratio = geometric_mean(each[name, key] for each in found)
        print(f"{name:5}{key:22}{ratio:6.2f}")
        missed |= ratio > MOST_RATIO
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
