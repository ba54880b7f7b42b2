import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dryd import paths
from dryd.api import BadInput, ThermalModel
from dryd.recipe import advice, find_recipe, shipped_recipes
from dryd.registry.recipes import read_recipe
from dryd.thermal.store import save_model

LVT = find_recipe("cantaloupe-lvt").read_text()


def read(text):
    return read_recipe(text, "r.yaml")


def nested(depth, times=1):
    return "steps: " + f"[{{repeat: {times}, steps: " * depth + "[rest: 1 s]" + "}]" * depth


def test_the_papers_recipe():
    recipe = read(LVT)
    assert [step.kind for step in recipe.steps] == ["preheat", "load", "ramp", "hold", "cool"]
    assert recipe.steps[2].plan.setpoints == ((0, 40), (15000, 65))
    assert recipe.target_db == pytest.approx(0.12 / 0.88)
    assert recipe.product.moisture_db == pytest.approx(0.9024 / 0.0976)
    assert recipe.max_duration_s == 3600 + 3600 + 15000 + 10800 + 3600
    assert recipe.controller.name == "inn-pid"


@pytest.mark.parametrize("path", shipped_recipes(), ids=lambda path: path.stem)
def test_every_shipped_recipe_checks_by_name(cli, path):
    result = cli("check", path.stem, "--json")
    assert result.exit_code == 0 and json.loads(result.stdout)["max_duration_s"] > 3600


def test_airflow_carries_forward_and_through_repeats():
    recipe = read(
        "steps: [{rest: 1 min}, {repeat: 2, vent: 20 %, steps: [rest: 1 s, {rest: 1 s, fan: 50}]}]"
    )
    airflow = [(step.fan, step.vent) for step in recipe.steps]
    assert airflow == [(1, 1), (1, 0.2), (0.5, 0.2), (0.5, 0.2), (0.5, 0.2)]


def test_a_repeat_sets_its_airflow_for_each_pass():
    recipe = read("steps: [{repeat: 2, fan: 90, steps: [rest: 1 s, {rest: 1 s, fan: 50}]}]")
    assert [step.fan for step in recipe.steps] == [0.9, 0.5, 0.9, 0.5]


def test_a_plugin_takes_options_beside_its_name():
    recipe = read("controller: {name: pid, rule: cohen-coon}\nsteps: [rest: 1 min]")
    assert recipe.controller.options.rule == "cohen-coon"


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("", "'steps' is missing"),
        ("steps: []", "should be a list"),
        ("steps:\n- hodl: 60\n  for: 1 h", "line 2: 'hodl' is not a step: did you mean 'hold'"),
        ("steps:\n- hold: 60\n  fro: 1 h", "line 3: 'fro' is not known here: did you mean 'for'"),
        ("steps:\n- hold: 60\n  for: 1 h\n  for: 2 h", "line 4: 'for' is repeated"),
        ("steps:\n- hold: 60\n  for: 1 h\n  cool: 30", "line 4: 'cool' is another step"),
        ("steps:\n- hold: 60\n  for: 1:10", "line 3"),
        ("steps:\n- hold: 60\n  for: 10", "unit"),
        ("steps:\n- hold: 60", "needs an end"),
        ("steps:\n- hold:60", "a space"),
        ("steps:\n- hold: 91\n  for: 1 h", "limit of 90"),
        ("steps:\n- hold: 200 F\n  for: 1 h", "limit of 90"),
        ("steps:\n- hold: 60\n  for: 1 h\n  fan: 20 %", "30 % or more"),
        ("steps:\n- hold: 60\n  for: 1 h\n  fan: off", "line 4"),
        ("steps:\n- {hold: 60, until: 12 %, at_most: 1 h}", "wb"),
        ("steps:\n- {hold: 60, until: 12 % wb}", "time limit"),
        ("steps:\n- {hold: 60, until: 40 % wb, at_most: 1 h}", "initial"),
        (
            "product: {moisture: 0.1 db}\nsteps: [{hold: 60, until: 12 % wb, at_most: 1 h}]",
            "no wetter",
        ),
        ("steps:\n- load: Put tray #2 in", "quotes"),
        ("steps: [load: a, load: b]", "one 'load'"),
        ("steps: [{drying_rate: 2 g/min, between: [40,5 °C, 65]}]", "comma"),
        ("controller: mcp\nsteps: [rest: 1 s]", "did you mean 'mpc'"),
        ("controller: {name: pid, colour: red}\nsteps: [rest: 1 s]", "'colour' is not known"),
        ("weighing: {samples: [a, a]}\nsteps: [rest: 1 s]", "same name"),
        ("steps: [rest: 20 d, rest: 11 d]", "30 days"),
        ("steps: [rest: 1 s]\n#" + "x" * 1_000_000, "1 MB"),
        (nested(11), "more than 10 deep"),
        (nested(3000), "too deeply"),
        (nested(6, times=7), "100,000"),
        (nested(1, times=10**12), "100,000"),
    ],
    ids=lambda value: value[:40],
)
def test_a_mistake_is_named(text, complaint):
    with pytest.raises(BadInput, match=complaint):
        read(text)


def test_the_limits_themselves_are_allowed():
    assert len(read(nested(10)).steps) == 1
    assert len(read(nested(5, times=10)).steps) == 100_000
    assert read("steps: [rest: 30 d]").max_duration_s == 30 * 86400


def test_aliases_count_as_written_out():
    lines = ["steps:", "- &a0 {rest: 1 s}"]
    lines += [f"- &a{n + 1} {{repeat: 1, steps: [{f'*a{n}, ' * 9}*a{n}]}}" for n in range(9)]
    assert len(read("\n".join(lines[:4])).steps) == 111
    with pytest.raises(BadInput, match=r"100,000|1,000,000"):
        read("\n".join(lines))


@given(st.text(max_size=200))
def test_any_text_is_a_recipe_or_a_message(text):
    with pytest.raises(BadInput, match=r"r\.yaml"):
        read(text + "\nunknown: 1")


@given(st.data())
def test_a_damaged_recipe_is_refused_or_still_bounded(data):
    start = data.draw(st.integers(0, len(LVT)))
    patch = data.draw(st.text("0123456789 :-,.[]{}&*!%e\n\t°", max_size=4))
    try:
        recipe = read(LVT[:start] + patch + LVT[start + data.draw(st.integers(0, 5)) :])
    except BadInput as error:
        assert str(error).startswith("r.yaml, line ")
    else:
        assert 0 < recipe.max_duration_s <= 30 * 86400
        assert all((step.plan.hottest_c or 0) <= 90 for step in recipe.steps)


@given(st.integers(30, 90), st.integers(1, 20), st.integers(1, 59), st.data())
def test_every_spelling_means_the_same(celsius, hours, minutes, data):
    temperatures = [celsius, f"{celsius}C", f"{celsius} °C", f"{celsius + 273.15:.2f} K"]
    temperatures += [f"{celsius * 1.8 + 32:.1f} °F", f"{celsius},0 ºC"]
    durations = [
        f"{hours} h {minutes} min",
        f"{hours}h{minutes}m",
        f"{hours * 60 + minutes} minutes",
    ]
    hold, span = data.draw(st.sampled_from(temperatures)), data.draw(st.sampled_from(durations))
    (step,) = read(f"steps:\n- hold: {hold}\n  for: {span}").steps
    assert step.plan.hottest_c == pytest.approx(celsius)
    assert step.plan.duration_s == hours * 3600 + minutes * 60


def test_advice_names_what_the_dryer_cannot_do():
    model = ThermalModel(50, 300, 10, airflow_measured=True)
    assert advice(read(LVT), model) == []
    assert advice(read("steps: [{preheat: 80, fan: 40 %}]"), model) == []
    recipe = read(
        "weighing: {samples: 5, every: 5 min}\n"
        "steps: [preheat: 80, {ramp: 30, over: 1 min, fan: 50 %}]"
    )
    remarks = " ".join(advice(recipe, model))
    assert all(part in remarks for part in ("out of reach", "cannot cool", "door"))


def test_check_uses_the_configured_dryer(cli, tmp_path):
    paths.config_path("lab").parent.mkdir(parents=True)
    paths.config_path("lab").write_text("device: simulator\nlimit: 60 °C")
    assert cli("check", "cantaloupe-65").exit_code == 2
    assert "has not been tuned" in cli("check", "cantaloupe-50").stdout
    save_model(ThermalModel(140, 76, 25, fan=0.5), paths.model_path(paths.dryer_dir("lab")))
    assert "`dryd autotune` measures that" in cli("check", "cantaloupe-50").stdout
    (tmp_path / "long.yaml").write_text(nested(5, times=10))
    assert len(cli("check", tmp_path / "long.yaml").stdout.splitlines()) < 60
