import json
import subprocess

import numpy as np
import pytest

from dryd.api.units import wet_basis
from dryd.storage.archive import find_run
from testbed.lab import DRYD


def simulate(recipe, *options, program=(DRYD,), **keywords):
    command = [*program, "run", recipe, "--simulate", "--speed", "max", "--json", *options]
    done = subprocess.run(command, capture_output=True, text=True, **keywords)
    assert "Traceback" not in done.stderr
    return done.returncode, json.loads(done.stdout)


@pytest.mark.parametrize("controller", ["pid", "nn-pid", "inn-pid", "mpc"])
def test_the_cantaloupe_recipe_dries_its_batch(controller, state_dir):
    code, result = simulate("cantaloupe-lvt", "--controller", controller)
    assert (code, result["outcome"], result["simulated"]) == (0, "completed", True)
    assert result["rms_error_c"] <= (0.25 if controller == "nn-pid" else 0.15)
    ticks = find_run(result["run_id"]).ticks("time_s", "moisture_db")
    assert ticks["time_s"].tolist() == list(range(round(result["duration_s"]) + 1))
    dry_s = ticks["time_s"][np.argmax(wet_basis(ticks["moisture_db"]) <= 0.12)]
    assert (dry_s - result["loaded_s"]) / 60 == pytest.approx(315, abs=15)
    assert [folder.name for folder in state_dir.iterdir()] == ["simulated"]


def test_the_seed_decides_the_run_and_a_fault_does_not_carry_over(tmp_path):
    recipe = tmp_path / "short.yaml"
    recipe.write_text("steps: [{hold: 60 °C, for: 20 min}]")
    code, faulted = simulate(recipe, "--inject", "lost-probe@5min+forever")
    assert (code, faulted["outcome"]) == (1, "faulted")
    errors = [simulate(recipe, "--seed", seed)[1]["rms_error_c"] for seed in "112"]
    assert errors[0] == errors[1] != errors[2]


def test_a_simulation_never_resumes(tmp_path):
    recipe = tmp_path / "short.yaml"
    recipe.write_text("steps: [{hold: 60 °C, for: 20 min}]")
    for injection in ("power-cut@5min", "cable-pulled@5min+forever"):
        code, result = simulate(recipe, "--inject", injection)
        assert (code, result["outcome"]) == (1, "interrupted")


@pytest.mark.parametrize(
    "options",
    [["--speed", "0"], ["--speed", "x"], ["--controller", "pdi"], ["--inject", "flood@1s"]],
)
def test_bad_options_store_no_run(cli, options):
    result = cli("run", "cantaloupe-lvt", "--simulate", *options)
    assert result.exit_code == 2 and result.stderr.startswith("Error: ")
    assert json.loads(cli("runs", "--json").stdout) == {"runs": []}
