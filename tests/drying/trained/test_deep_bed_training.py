import numpy as np
import pytest

import dryd
from dryd.drying.bed.solver import solve
from dryd.drying.trained.networks.deep_bed_training import solve_runs
from tests.drying.trained.stored import QUERIES, stored


@pytest.fixture(scope="module")
def runs():
    paddy = dryd.read_material()
    few = {"humidity_ratio": (0.01,), "grain_temperature": (30.0,), "depth": (40.0, 130.0, 200.0)}
    grains = {"long": paddy.grains["long"]}
    return solve_runs(
        paddy.model_copy(update={"grid": paddy.grid.model_copy(update=few), "grains": grains})
    )


def test_a_shallow_bed_cut_from_a_deep_one_matches_its_own_solution(runs):
    each, curves = list(runs.curves.each().values()), runs.curves
    assert runs.on_grid.sum() == 3 * 4 * 3 * 3 * 25
    chosen = [each[index] for index in (5, 41, 77, 200)]
    beds = {name: column[[rows[0] for rows in chosen]] for name, column in curves.values.items()}
    assert list(beds["depth"][:3]) == [40, 130, 200]
    direct = solve(runs.material, beds, 14_400, every=10).moisture_db.mean(axis=1)
    assert curves.moisture[np.array(chosen)] == pytest.approx(direct.T, rel=5e-4)


def test_the_network_learns_held_out_runs_and_is_compared_with_others(runs):
    assert all(len(set(runs.subsets[rows])) == 1 for rows in runs.curves.each().values())
    model = dryd.train_deep_bed(runs, steps=60).model
    assert all(scores["test"].mape_percent < 0.25 for scores in model.scores.values())
    assert "unverified" in model.doubts[0]
    compared = dryd.train_deep_bed(runs, steps=2, compare=True).model.scores
    assert len(compared) == 14
    assert "10-8-10-1 tanh, 2 steps" in compared


def test_the_stored_network_agrees_with_the_equations_off_the_grid():
    model = stored("deep-bed")
    solved = model.profiles(**QUERIES["deep-bed"])
    found = model.predict(solved.time_s, **QUERIES["deep-bed"]).moisture
    assert found == pytest.approx(solved.moisture_db[..., 0].mean(axis=1), rel=0.003)
    assert (np.diff(solved.moisture_db[-1, :, 0]) > 0).all()
