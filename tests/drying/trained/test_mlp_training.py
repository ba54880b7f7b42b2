from dataclasses import replace

import numpy as np
import pytest

import dryd


@pytest.fixture(scope="module")
def trained(onion_curves):
    seen = []
    return dryd.train_mlp(onion_curves, networks=16, progress=lambda *at: seen.append(at)), seen


def test_it_beats_plain_kinetics_on_the_same_held_out_curves(trained):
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
    assert scores["mlp"].rows == scores["kinetics"].rows == 516
    assert scores["mlp"].mape_percent < 3 < scores["kinetics"].mape_percent < 7
    assert progress[-1] == (64, 64)


def test_scores_are_those_of_the_stored_model(trained, tmp_path):
    training, _ = trained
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


def test_held_out_curves_have_no_say_in_the_networks(onion_curves):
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
    assert first.model.general.committee == second.model.general.committee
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
