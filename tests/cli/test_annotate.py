import json

import pytest

from dryd.study.findings import Findings
from tests.report.stored import store, weighings


@pytest.fixture
def run():
    return store(records=[], entries=weighings("A", 2, 900, range(0, 3001, 600)))


@pytest.fixture
def annotate(cli, run):
    def invoke(*arguments):
        result = cli("annotate", run.heading.run_id, *arguments, "--json")
        assert result.exit_code == 0, result.output
        return json.loads(result.stdout)["runs"][0]

    return invoke


def test_a_correction_keeps_the_original(annotate, cli):
    annotate("--group", "CT6", "--room", "71.6 °F", "--humidity", "45 %", "--note", "ripe")
    found = annotate("--group", "CT60", "--note", "door stuck")
    assert (found["group"], found["room_c"], found["room_humidity"]) == ("CT60", 22, 0.45)
    assert found["notes"] == ["ripe", "door stuck"]
    assert [e["value"] for e in found["entries"] if not e["in_force"]] == ["CT6"]
    assert "corrected by" in cli("annotate", "last", "--history").stdout
    assert "corrected by" not in cli("annotate", "last").stdout


def test_readings_add_up_and_can_be_withdrawn(annotate, run):
    before = Findings(run).dried
    annotate("--measure", "Vitamin C = 10 12 mg/100 g")
    found = annotate("--measure", "vitamin c = 14", "--measure", "vitamin_C = 900 mg/100g")
    (quality,) = annotate("--withdraw", found["entries"][-1]["id"])["quality"]
    assert [quality[key] for key in ("n", "mean", "sd", "unit")] == [3, 12, 2, "mg/100 g"]
    assert Findings(run).dried == before


def test_delta_e_is_of_each_reading_against_the_mean_fresh_colour(annotate, cli):
    assert "--fresh-colour" in cli("annotate", "last", "--colour", "67 14 30").stdout
    fresh = ("--fresh-color", "69 10 30", "--fresh-colour", "71 10 30")
    quality = {q["name"]: q for q in annotate("--color", "73 6 30", *fresh)["quality"]}
    assert quality["ΔE"]["readings"] == [5, 5]
    assert quality["L*"]["mean"] == 70


def test_two_meter_readings_give_the_energy(annotate):
    assert annotate("--meter-start", "1204.6 kWh")["metered_mj"] is None
    assert annotate("--meter-end", "1208.1 kWh")["metered_mj"] == pytest.approx(12.6)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("--meter-start", "9 kWh", "--meter-end", "8 kWh"), "over its start"),
        (("--meter-start", "9 kWh", "--energy", "8 kWh"), "either --energy or"),
        (("--measure", "x = 1 N", "--measure", "x = 1 g"), "is in N, not g"),
        (("--withdraw", "1"), "no annotation 1"),  # a weighing
        (("--group", "A", "--group", "B"), "only one --group"),
    ],
)
def test_nothing_is_stored_if_any_of_it_is_refused(cli, run, arguments, message):
    before = run.entries()
    result = cli("annotate", "last", "--note", "fine", *arguments)
    assert result.exit_code == 2
    assert message in result.stderr
    assert run.entries() == before


def test_runs_share_a_group_but_never_a_reading(cli, run):
    ids = (run.heading.run_id, store(records=[]).heading.run_id)
    runs = json.loads(cli("annotate", *ids, "--group", "G", "--json").stdout)["runs"]
    assert [each["group"] for each in runs] == ["G", "G"]
    assert "belongs to one run" in cli("annotate", *ids, "--measure", "x = 1").stderr
