"""`dryd train`, and `predict` and `plan` on what it writes."""

import json
import math

import pytest

from dryd.formats.table import read_table
from dryd.registry.recipes import read_recipe
from tests.drying.trained.stored import ONION, QUERIES, path, words


@pytest.fixture
def table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = (
        f"{c},{t},{math.exp(-t * c / 6000)}" for c in (40, 50, 60, 70) for t in range(0, 241, 20)
    )
    (tmp_path / "pears.csv").write_text("\n".join(["Temperature,Time (min),MR", *rows]))
    return tmp_path / "pears.csv"


def test_mlp_reports_its_scores_beside_kinetics_and_writes_its_files(cli, table):
    result = cli(
        "train", "mlp", table, "-o", "m.json", "--networks=5", "--rows=r.xlsx", "--plot=p.svg"
    )
    assert result.exit_code == 0
    assert all(text in result.stdout for text in ("measured data", "kinetics", "Error quotient"))
    assert len(read_table("r.xlsx", "Rows")) == 52
    assert "<svg" in (table.parent / "p.svg").read_text()
    about = json.loads(cli("predict", "m.json", "--about", "--json").stdout)
    assert (
        about["scores"]["mlp"]["test"]["rows"] == about["scores"]["kinetics"]["test"]["rows"] == 13
    )


@pytest.mark.parametrize("kind", ["kinetics", "rbf"])
def test_a_plan_from_a_table_becomes_a_valid_recipe(cli, table, kind):
    assert json.loads(cli("train", kind, table, "-o", "m.json", "--json").stdout)["kind"] == kind
    question = ("plan", "m.json", "--in", "3 h", "--to")
    found = json.loads(cli(*question, "0.2 MR", "-o", "timed.yaml", "--json").stdout)
    assert found["value"] == pytest.approx(-math.log(0.2) * 6000 / 180, abs=1)
    assert "for: 3 h" in (table.parent / "timed.yaml").read_text()
    assert "add the initial moisture" in cli(*question, "1 db").stderr
    name = 'pear: "A" #1\n- hold: 90'
    cli(*question, "1 db", "initial_moisture=5", "db", "-o", "pear.yaml", "--product", name)
    recipe = read_recipe((table.parent / "pear.yaml").read_text(), "pear.yaml", 90)
    assert recipe.target_db == pytest.approx(1, rel=1e-3)
    assert recipe.product.name == name.replace("\n", " ")
    assert [step.plan.hottest_c for step in recipe.steps][:3] == [round(found["value"], 1)] * 3


def test_deep_bed_trains_on_a_copy_of_the_template(cli, table):
    text = cli("train", "deep-bed", "--template").stdout.replace("name: paddy", "name: barley")
    for old, new in (
        ("0.007, 0.012, 0.017, ", ""),
        ("27 °C, 32 °C, ", ""),
        ("0.1, 0.22, 0.3, ", ""),
    ):
        text = text.replace(old, new)
    (table.parent / "barley.yaml").write_text(text)
    result = cli(
        "train", "deep-bed", "barley.yaml", "-o", "b.json", "--steps=5", "--hidden=6", "--json"
    )
    document = json.loads(result.stdout)
    assert document["networks"] == {"deep-bed": ["10-6-1 logistic/linear"]}
    assert "barley" in document["data"]["source"]


def test_predict_takes_units_and_flags_what_is_out_of_range(cli):
    given = ("predict", path("rbf"), "field=2500 V/m", "--at", "4 min", "--at", "11 min")
    document = json.loads(cli(*given, "Temperature=113", "°F", "--json").stdout)
    assert document["rows"][0]["moisture_db"] == pytest.approx(0.594743, rel=1e-5)
    assert [row["in_range"] for row in document["rows"]] == [True, False]
    assert "Out of range: temperature 90 °C" in cli(*given, "temperature=90").stdout


def test_a_beds_profile_has_every_height_and_time(cli, table):
    cli(
        "predict",
        path("deep-bed"),
        *words(QUERIES["deep-bed"]),
        "--profile",
        "--output=b.csv",
        "--plot=b.svg",
    )
    assert len(read_table("b.csv")) == 25 * 30
    assert (table.parent / "b.svg").exists()


def test_a_plan_that_cannot_be_met_fails_and_writes_nothing(cli, table):
    question = (
        "plan",
        path("mlp"),
        *words(ONION),
        "--to",
        "0.5 db",
        "--output=r.yaml",
        "--plot=r.svg",
    )
    assert cli(*question, "--in", "20 min").exit_code == 1
    assert not list(table.parent.glob("r.*"))
    assert "Set temperature to" in cli(*question, "--in", "150 min").stdout
    assert len(list(table.parent.glob("r.*"))) == 2
    assert "needs a new name" in cli(*question, "--in", "150 min").stderr


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("train mlp -o m.json", "either a table"),
        ("train mlp pears.csv -o m.json --rows pears.csv", "the file being read"),
        ("train mlp pears.csv -o other.json", "is no model"),
        ("train rbf pears.csv -o m.json --setting speed", "varies between the curves"),
        ("train deep-bed -o m.json --hidden many", "hidden layers"),
        ("predict pears.csv", "not a drying model"),
        ("predict RBF 2500", "NAME=VALUE"),
        ("predict RBF field=2,500 temperature=45", "thousands or decimals"),
        ("predict RBF field=2500 temperature=45 --profile", "needs a deep-bed"),
        ("plan RBF --to 0.5db --in 250s temperature=45 -o r.yaml", "leave out -o"),
    ],
)
def test_bad_input_is_explained(cli, table, line, message):
    (table.parent / "other.json").write_text("{}")
    result = cli(*(path("rbf") if word == "RBF" else word for word in line.split()))
    assert (result.exit_code, message in result.stderr) == (2, True), result.stderr
    assert sorted(each.name for each in table.parent.iterdir()) == ["other.json", "pears.csv"]
