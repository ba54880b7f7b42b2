from dataclasses import replace

import numpy as np
import pytest

import dryd
from dryd.drying.trained.rows import rows_of
from dryd.formats.table import write_sheets
from testbed.onions import onions


@pytest.fixture(scope="module")
def trained(onion_curves):
    seen = []
    return dryd.train_mlp(onion_curves, networks=16, progress=lambda *at: seen.append(at)), seen


def test_it_is_scored_beside_plain_kinetics_on_a_temperature_that_neither_saw(trained):
    training, progress = trained
    scores = {label: each["test"] for label, each in training.model.scores.items()}
    assert list(scores) == [
        "mlp",
        "general",
        "only blanched",
        "only none",
        "only osmotic",
        "kinetics",
    ]
    assert scores["mlp"].rows == scores["kinetics"].rows == 15 * 43
    assert 3 < scores["mlp"].mape_percent < 10
    assert progress[-1] == (128, 128)


def test_the_stored_model_has_learnt_the_held_out_replicates_too(trained, tmp_path):
    columns, true_db = onions(seed=7)
    write_sheets(tmp_path / "new.csv", {"onions": columns | {"Moisture (db)": true_db}})
    new = rows_of(dryd.read_curves(tmp_path / "new.csv"))
    errors = trained[0].model.moisture(new.values, new.time_s) / new.moisture - 1
    assert np.abs(errors[new.values["temperature"] == 60]).mean() < 0.03


def test_without_replicates_the_scores_are_those_of_the_stored_model(onion_curves, tmp_path):
    training = dryd.train_mlp([c for c in onion_curves if c.name.startswith("1 ")], networks=4)
    dryd.save_drying_model(training.model, tmp_path / "mlp.json")
    model, curves, errors = dryd.load_drying_model(tmp_path / "mlp.json"), training.rows, []
    for rows in curves.each().values():
        if training.subsets[rows[0]] == "test":
            found = model.predict(curves.time_s[rows], **curves.conditions(rows)).moisture
            errors += list(found / curves.moisture[rows] - 1)
    assert model.scores["mlp"]["test"].mape_percent == pytest.approx(100 * np.abs(errors).mean())


def test_sensitivity_ranks_the_inputs_as_the_generator_does(trained):
    quotients = trained[0].model.general.sensitivity
    assert quotients["time"] > quotients["temperature"] > quotients["thickness"] > quotients["mass"]


def test_held_out_curves_have_no_say_in_the_networks_that_are_scored(onion_curves):
    curves = [c for c in onion_curves if c.conditions["treatment"].value == "none"]
    first = dryd.train_mlp(curves, networks=2)
    tested = set(first.rows.curve[first.subsets == "test"])
    spoilt = [
        replace(curve, moisture_db=curve.moisture_db * np.linspace(1, 3, 43))
        if i in tested
        else curve
        for i, curve in enumerate(curves)
    ]
    second = dryd.train_mlp(spoilt, networks=2)
    assert np.array_equal(first.predicted["mlp"], second.predicted["mlp"])
    assert np.array_equal(first.predicted["kinetics"], second.predicted["kinetics"])


def test_a_measured_zero_does_no_harm(onion_curves):
    curves = [c for c in onion_curves if c.conditions["treatment"].value == "blanched"]
    lowered = [replace(curve, moisture_db=curve.moisture_db - 0.07) for curve in curves]
    model = dryd.train_mlp(lowered, networks=10).model
    assert model.scores["mlp"]["test"].r2 > 0.99


def test_measured_paddy_is_predicted_at_a_temperature_held_out(reference_data):
    curves = dryd.read_curves(reference_data / "paddy-curves.csv", time_unit="s")
    training = dryd.train_mlp(curves, hold_out=["Nadu_T55"], networks=20)
    assert all(training.model.scores[k]["test"].rmse < 0.07 for k in ("mlp", "kinetics"))
    assert "Samba_T45 and Samba_T55" in training.notes[-1]
