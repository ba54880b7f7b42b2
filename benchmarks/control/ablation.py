"""What each of INN-PID's four improvements buys, and whether learning beats a tuned PID.

Exits 1 if `inn-pid` misses its requirements on the paper's plant.
"""

import copy
import sys
from dataclasses import replace
from statistics import geometric_mean

import numpy as np
from dryers import PAPER, Design, Dryer, random_design
from trials import Step, recipe, step_test, surprise_step, upsets

import dryd
from dryd.api import Controller, ControllerSetup, ThermalModel
from dryd.registry.soft_start import SoftStart
from dryd_plugins.controllers.neural_pid import InnOptions, build_improved, initial_weights
from dryd_plugins.controllers.neural_pid.genetic import evolve
from dryd_plugins.controllers.neural_pid.network import OUTPUTS
from dryd_plugins.controllers.neural_pid.rehearsal import Rehearsal
from dryd_plugins.controllers.neural_pid.scales import Scales

SEEDS = range(6)
MOST_SETTLE_S, MOST_OVERSHOOT_PERCENT = 65, 3.99


def best_fixed_gains(model: ThermalModel) -> list[float]:
    """The same search and trials as `inn-pid`'s, over the biases alone: a PID with no network."""
    rng = np.random.default_rng(0)
    weights = Scales(model, 1.0).usual_weights(3)
    freedom = np.arange(len(weights)) >= len(weights) - OUTPUTS
    return evolve(Rehearsal(model, 1.0, 1, rng).costs, weights, freedom, rng).tolist()


def contestants(model: ThermalModel) -> dict[str, Controller]:
    def network(weights: list[float] | None = None, **options: float) -> Controller:
        setup = ControllerSetup(model, 1.0, weights)
        return SoftStart(build_improved(InnOptions(**options), setup), model, 1.0)

    evolved = initial_weights(InnOptions(), ControllerSetup(model, 1.0))
    return {
        "inn-pid": network(evolved),
        "without GA weights": network(genetic=False),
        "without history": network(history=False),
        "without falling rate": network(evolved, falling_rate=False),
        "without momentum": network(evolved, momentum=False),
        "without learning": network(evolved, learning_rate=0),
        "nn-pid": dryd.make_controller("nn-pid", model),
        "nn-pid without learning": dryd.make_controller("nn-pid", model, learning_rate=0),
        "fixed gains from the GA": network(best_fixed_gains(model), history=False, learning_rate=0),
        "pid": dryd.make_controller("pid", model),
    }


def mistuned_error_c(design: Design, step: Step, gain: float) -> float:
    """Mean error in the third hour of a load that comes and goes, with `gain` times the power."""
    dryer, errors_c = Dryer(replace(design, gain_c=gain * design.gain_c), seed=2), []
    for second in range(3 * 3600):
        dryer.load_c = 6.0 * (second // 600 % 2)
        dryer.step(step(dryer.read(), [50.0]))
        errors_c.append(abs(dryer.air_c - 50))
    return float(np.mean(errors_c[-3600:]))


def scores(design: Design) -> dict[str, dict[str, float]]:
    def score(fresh: Controller) -> dict[str, float]:
        def new_step() -> Step:
            return copy.deepcopy(fresh).step

        return {
            **surprise_step(design, new_step()),
            **recipe(design, new_step()),
            **upsets(design, new_step()),
            "weak": mistuned_error_c(design, new_step(), 0.6),
            "strong": mistuned_error_c(design, new_step(), 2.5),
        }

    model = dryd.identify(*step_test(design))
    return {name: score(fresh) for name, fresh in contestants(model).items()}


def main() -> int:
    paper, others = scores(PAPER), [scores(random_design(seed)) for seed in SEEDS]
    means = {
        "settle_s": "Settling, s",
        "recipe_mean_error_c": "Recipe, °C",
        "upset_mean_error_c": "Upsets, °C",
        "weak": "Gain × 0.6, °C",
        "strong": "Gain × 2.5, °C",
    }
    print(f"Paper's plant, then geometric means over {len(SEEDS)} random dryers.\n")
    print("| | Paper: settling, s | Paper: overshoot, % |", " | ".join(means.values()), "|")
    print("|---" * (3 + len(means)) + "|")
    for name, own in paper.items():
        settle_s, *errors_c = (geometric_mean(each[name][key] for each in others) for key in means)
        cells = [f"{own['settle_s']:.0f}", f"{own['overshoot_%']:.1f}", f"{settle_s:.0f}"]
        print("|", " | ".join([name, *cells, *(f"{error_c:.3f}" for error_c in errors_c)]), "|")
    print(f"\ninn-pid's limits on the paper's plant: {MOST_SETTLE_S} s, {MOST_OVERSHOOT_PERCENT} %")
    own = paper["inn-pid"]
    return not (own["settle_s"] <= MOST_SETTLE_S and own["overshoot_%"] <= MOST_OVERSHOOT_PERCENT)


if __name__ == "__main__":
    sys.exit(int(main()))
