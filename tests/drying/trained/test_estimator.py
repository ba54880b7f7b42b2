import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

import dryd
from dryd.api import BadInput, Batch, EstimatorSetup, Observation, Outlook, Product, Weighing
from dryd.drying.conditions import Condition
from dryd.drying.trained.radial import microwave
from dryd.drying.trained.store import digest
from dryd.registry import installed
from dryd_plugins.estimators.trained.guided import Guided
from testbed.batches import advance
from tests.drying.trained.stored import ONION, QUERIES, path, stored

SLICE = Product("onion", 19.0, 7.3, 5.0)


@pytest.fixture(scope="module")
def trusted(onion_curves):
    """As if its table had been measured."""
    return dryd.train_kinetics(onion_curves).model


def follow(estimator, air_c, until_s, start_s=0, target_db=0.5, step_s=30, **seen):
    outlook = Outlook(target_db, ((0.0, air_c),))
    for now_s in range(start_s + step_s, until_s + 1, step_s):
        estimate = advance(estimator, Observation(now_s, air_c, **seen), lambda: outlook)
    return estimate


def build(kind, product=SLICE, **options):
    plugin = installed().estimators[kind]
    options = plugin.options.model_validate({"model": str(path(kind))} | options)
    return plugin.build(options, EstimatorSetup(product))


def test_in_steady_air_it_follows_the_model_and_foresees_the_target(trusted):
    estimate = follow(Guided(trusted, SLICE, {"treatment": "none"}), 62, 3600)
    times_s = [3600, 3600 + estimate.time_to_target_s.value]
    now_db, then_db = trusted.predict(times_s, temperature=62, **ONION).moisture
    assert estimate.moisture_db.value == pytest.approx(now_db, rel=0.005)
    assert then_db == pytest.approx(0.5, rel=0.02)
    assert estimate.confirmed_db == {"model": estimate.moisture_db.high}
    assert estimate.time_to_target_s.low < estimate.time_to_target_s.value


def test_the_forecast_follows_the_recipes_ramp(trusted):
    estimator = Guided(trusted, SLICE, {"treatment": "none"})
    outlook = Outlook(0.5, ((0.0, 50.0), (7200.0, 70.0)))
    foreseen_s = advance(estimator, Observation(0, 50.0), lambda: outlook).time_to_target_s.value
    for now_s in range(20, round(foreseen_s), 20):
        estimate = advance(
            estimator, Observation(now_s, min(50 + now_s / 360, 70)), lambda: outlook
        )
    assert estimate.moisture_db.value == pytest.approx(0.5, rel=0.03)


@pytest.mark.parametrize(
    ("product", "history", "reason"),
    [
        (SLICE, [(80, 3600)], "outside the trained 50 to 70"),
        (SLICE, [(30, 1200), (60, 3600)], "outside the trained 50 to 70"),
        (SLICE, [(60, 600), (None, 3600)], "outside the trained 50 to 70"),
        (SLICE, [(60, 15_000)], "outlasted"),
        (replace(SLICE, thickness_mm=9), [(60, 3600)], "thickness 9 mm is outside"),
        (replace(SLICE, mass_g=1000), [(60, 3600)], "mass 1000 g is outside"),
    ],
)
def test_an_answer_outside_the_ranges_never_ends_a_run(trusted, product, history, reason):
    estimator, start_s = Guided(trusted, product, {"treatment": "none"}), 0
    for air_c, until_s in history:
        estimate, start_s = follow(estimator, air_c, until_s, start_s, step_s=60), until_s
    assert 0 < estimate.moisture_db.value < 7.3
    assert not estimate.confirmed_db
    assert estimate.rate_g_per_s is None
    assert reason in estimate.note


@pytest.mark.parametrize(
    ("kind", "product", "options", "reason"),
    [
        ("mlp", SLICE, {"treatment": "none"}, "generated data"),
        ("rbf", Product(), {"field": "2500 V/m"}, "unverified"),
        (
            "deep-bed",
            Product(moisture_db=0.22),
            {"grain": "long", "depth": "25 cm", "air_flux": "0,2", "grain_temperature": "30"}
            | {"inputs": {"humidity ratio": "0.012 kg/kg"}},
            "unverified",
        ),
    ],
)
def test_each_plugin_predicts_and_a_doubted_model_never_ends_a_run(kind, product, options, reason):
    model, query = stored(kind), QUERIES[kind]
    until_s = int(model.last_s / 2)
    estimate = follow(build(kind, product, **options), query["temperature"], until_s)
    assert estimate.moisture_db.value == pytest.approx(
        model.predict(until_s, **query).moisture[0], 0.01
    )
    assert not estimate.confirmed_db
    assert reason in estimate.note


def test_weighings_correct_a_batch_that_is_slower_than_the_model(trusted):
    def true_db(time_s):
        return float(trusted.predict(0.75 * time_s, temperature=60, **ONION).moisture[0])

    alone, weighed = (Guided(trusted, SLICE, {"treatment": "none"}) for _ in range(2))
    follow(weighed, 60, 5400)
    masses = (Weighing(s, "1", 19 / 8.3 * (1 + true_db(s))) for s in range(0, 5401, 900))
    weighed.weighed(Batch(tuple(masses)))
    corrected, uncorrected = follow(weighed, 60, 8400, 5400), follow(alone, 60, 8400)
    assert corrected.moisture_db.value == pytest.approx(true_db(8400), rel=0.1)
    assert uncorrected.moisture_db.value < 0.6 * true_db(8400)
    assert corrected.confirmed_db["1"] >= true_db(5400)


def test_weighings_correct_a_weaker_field():
    solved = microwave.simulate(2250, 45)
    estimator = build("rbf", Product(mass_g=191.2, moisture_db=0.912), field="2500")
    follow(estimator, 45, 300, step_s=5)
    masses = (Weighing(2 * i, "1", 100 * (1 + solved["moisture"][0, i])) for i in (0, 75, 110, 150))
    estimator.weighed(Batch(tuple(masses)))
    estimate = follow(estimator, 45, 450, 300, step_s=5)
    assert estimate.moisture_db.value == pytest.approx(solved["moisture"][0, 225], rel=0.05)


def test_a_bare_name_is_found_among_the_configs_models_and_its_digest_is_stored(state_dir):
    folder = state_dir.parent / "config" / "models"
    folder.mkdir(parents=True)
    (folder / "mine.json").write_bytes(path("rbf").read_bytes())
    options = installed().estimators["rbf"].options(model="mine.json", field="2500")
    recorded = options.model_dump(mode="json")
    assert recorded["sha256"] == digest(path("rbf"))
    assert np.isfinite(follow(build("rbf", Product(), **recorded), 45, 60).moisture_db.value)


@pytest.mark.parametrize(
    ("kind", "options", "message"),
    [
        ("mlp", {"model": "absent.json"}, "copy the file to .*models/"),
        ("mlp", {"model": str(path("rbf"))}, "kind rbf"),
        ("mlp", {"sha256": "0" * 8}, "not the file"),
        ("rbf", {}, r"needs field \(1200 to 3800 V/m\)"),
        ("rbf", {"inputs": {"temperature": "50"}}, "is measured"),
    ],
)
def test_a_recipe_that_cannot_work_does_not_start(kind, options, message):
    with pytest.raises(BadInput, match=message):
        build(kind, **options)


def test_the_daemon_needs_no_heavy_library_for_them():
    code = (
        "import sys, dryd_plugins.estimators.trained.guided, dryd.drying.trained.store;"
        "sys.exit(bool({'scipy', 'matplotlib', 'python_calamine'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.parametrize("trained", [("air_speed", 4.0, "m/s"), ("fan", 100.0, "%")])
@pytest.mark.parametrize("fan", [0.5, 1.0])
def test_another_fan_setting_of_unknown_speed_never_ends_a_run(onion_curves, trained, fan):
    name, *condition = trained
    model = dryd.train_kinetics([c.under(name, Condition(*condition)) for c in onion_curves]).model
    estimate = follow(Guided(model, SLICE, {"treatment": "none"}), 62, 600, fan=fan)
    assert bool(estimate.confirmed_db) == (fan == 1)
