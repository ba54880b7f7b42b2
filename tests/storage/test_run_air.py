"""A run's air speed, geometry and equilibrium: from the config and the recipe to the report."""

import pytest

import dryd
from dryd import paths
from dryd.errors import BadInput
from tests.report.stored import store, tick

SPEEDS = {0.4: 1.0, 0.6: 2.0}


def run_at(fan, **setup):
    records = [
        tick(float(t), 900)._replace(fan=fan(t), temperature_c=60.0) for t in range(0, 3000, 2)
    ]
    return dryd.find_run(store(records=records, setup=setup).heading.run_id)


@pytest.mark.parametrize(
    ("fan", "setup", "speed_m_s"),
    [
        (1.0, {"air_speed_m_s": 4.0}, 4.0),
        (0.5, {"air_speed_m_s": 4.0}, None),
        (0.5, {"fan_speeds": SPEEDS}, 1.5),
        (0.8, {"fan_speeds": SPEEDS, "air_speed_m_s": 4.0}, 3.0),
        (0.8, {"fan_speeds": SPEEDS}, None),
    ],
)
def test_a_run_has_its_own_air_speed_or_none(fan, setup, speed_m_s):
    run = run_at(lambda t: fan * (t % 600 > 30), **setup)  # it stops for each weighing
    conditions, methods = run.curves()[0].conditions, run.results()["methods"]
    assert getattr(conditions.get("air_speed"), "value", None) == speed_m_s
    assert f"the fan ran at {fan * 100:g} %" in methods
    assert ("m/s" in methods) == bool(speed_m_s)


def test_a_plan_from_uncalibrated_runs_sets_the_fan(cli, tmp_path):
    runs = [f"--run={run_at(lambda t: 0.5 + 0.5 * (t > 1500)).run_id}"]
    for air_c, lag_s in ((50, 1200), (60, 900), (70, 700)):
        ticks = (tick(float(t), lag_s) for t in range(0, 3000, 2))
        records = [each._replace(fan=0.5, temperature_c=air_c) for each in ticks]
        runs.append(f"--run={store(records=records, setup={'air_speed_m_s': 4.0}).heading.run_id}")
    trained = cli("train", "kinetics", *runs, "-o", tmp_path / "m.json").stdout
    assert "its fan changed" in trained and "air_speed" not in trained
    cli("plan", tmp_path / "m.json", "--to", "1 db", "--in", "20 min", "-o", tmp_path / "p.yaml")
    assert "fan: 50 %" in (tmp_path / "p.yaml").read_text("utf-8")


@pytest.mark.parametrize(
    ("config", "said"),
    [
        ("fan_speeds: {40 %: 1 m/s, 60 %: 2 m/s}", " 50% "),
        ("air_speed: 4 m/s", "covers only 4 m/s"),
        ("heater: 2 kW", "no fan setting is known to give 1.5 m/s"),
        ("fan_speeds: {40 %: 2 m/s, 60 %: 1 m/s}", "must rise"),
    ],
)
def test_a_recipes_speed_needs_the_dryers_calibration(cli, tmp_path, config, said):
    (path := paths.config_path("lab")).parent.mkdir(parents=True)
    path.write_text(f"device: simulator\n{config}")
    (tmp_path / "r.yaml").write_text("steps: [{hold: 50 C, for: 1 h, fan: 1.5 m/s}]")
    assert said in cli("check", tmp_path / "r.yaml", "--dryer", "lab").output


def test_a_recipes_speed_shape_and_isotherm_reach_the_report(tmp_path):
    run = dryd.simulate(
        "product: {moisture: 80 % wb, shape: sphere, diameter: 9 mm, isotherm: oswin a=0.1 b=0.5}\n"
        "steps: [{preheat: 50 C, fan: 2 m/s}, {load: In}, {hold: 50 C, for: 15 min}]"
    )
    (curve,), results = run.curves(), run.results()
    share = curve.conditions["humidity"].value / 100
    assert curve.equilibrium_db == pytest.approx(0.1 * (share / (1 - share)) ** 0.5)
    for words in ("fan ran at 50 %", "was 2 m/s", "a sphere that", "the isotherm oswin"):
        assert words in results["methods"]
    run.report().save(tmp_path / "r.html")
    page, found = (tmp_path / "r.html").read_text("utf-8"), results["kinetics"][0]["diffusivity"]
    assert all(f"{found[key]:.2e}".replace("-", "−") in page for key in ("m2_s", "series_m2_s"))
    assert "The two diffusivities disagree" in page


def test_an_isotherm_without_a_logged_humidity_is_said_to_be_unused():
    (curve,) = run_at(lambda t: 1.0, conditions={"isotherm": "oswin a=0.1 b=0.5"}).curves()
    assert (curve.equilibrium_db, "no humidity" in curve.notes[0]) == (0, True)


def test_a_recipes_size_must_suit_its_shape():
    with pytest.raises(BadInput, match=r"line 1.*needs its shape"):
        dryd.simulate("product: {diameter: 9 mm}\nsteps: [{rest: 1 min}]")
