import json

import pytest

from dryd import paths
from dryd.thermal.store import load_model
from tests.thermal.logs import PAPER, STEPS, log_of

ROWS = list(zip(*log_of(PAPER, STEPS[:500]), strict=True))


@pytest.fixture
def write(tmp_path):
    def write(header="Time,Q1,T1", row=lambda t, u, y: f"{t},{u * 100},{y}"):
        path = tmp_path / "step.csv"
        path.write_text("\n".join([header, *(row(*values) for values in ROWS)]))
        return path

    return write


@pytest.fixture
def export(write):
    """As dryd writes one: each row has the power since the row before."""
    return lambda simulated: write(
        "time_s,setpoint_c,temperature_c,heater,simulated,fan,vent",
        lambda t, u, y: f"{t},,{y},{STEPS[max(int(t) - 1, 0)]},{simulated},0.8,0.5",
    )


@pytest.fixture
def oven_model():
    paths.config_path("oven").parent.mkdir(parents=True)
    paths.config_path("oven").touch()
    return paths.model_path(paths.dryer_dir("oven"))


def model_from(result):
    assert result.exit_code == 0, result.output
    model = json.loads(result.stdout)
    assert (model["gain_c"], model["dead_time_s"]) == pytest.approx((140, 25), abs=0.3)
    return model


def test_it_prints_plots_and_writes_but_changes_no_dryer(cli, write, tmp_path, oven_model):
    result = cli("identify", write(), "--plot", tmp_path / "fit.png", "-o", tmp_path / "m.json")
    assert "temperature from 'T1'" in result.stdout
    assert "140.0 °C" in result.stdout
    assert (tmp_path / "fit.png").read_bytes().startswith(b"\x89PNG")
    assert load_model(tmp_path / "m.json").air_lag_s == pytest.approx(76.4, abs=0.5)
    assert not oven_model.exists()


def test_a_table_as_a_spreadsheet_saves_it(cli, write):
    path = write(
        "Step test, oven 2\n\nZeit (min);Heizung (%);Luft (°F)",
        lambda t, u, y: f"{t / 60:.5f};{u * 100:.1f};{y * 1.8 + 32:.2f}".replace(".", ","),
    )
    names = ("--time", "Zeit", "--heater", "Heizung", "--temperature", "Luft")
    model_from(cli("identify", path, *names, "--json"))


def test_its_own_export_is_stored_tuned_with_its_fan_and_vent(cli, export, oven_model):
    model_from(cli("identify", export("false"), "--store", "--vent", "70", "--json"))
    stored = load_model(oven_model)
    assert (stored.fan, stored.vent) == (0.8, 0.7)
    assert any(key.startswith("inn-pid") for key in stored.tunings)


def test_neither_a_simulation_nor_a_misspelt_dryer_is_stored(cli, export, oven_model, state_dir):
    assert "simulated run" in cli("identify", export("true"), "--store").stderr
    assert "no dryer 'ovn'" in cli("identify", export("false"), "--store", "--dryer", "ovn").stderr
    assert not list(state_dir.rglob("*.json"))


def test_bare_minutes_are_not_taken_for_seconds(cli, write):
    path = write(row=lambda t, u, y: f"{t / 60:.5f},{u},{y}")
    assert "--time-unit" in cli("identify", path).stderr
    model_from(cli("identify", path, "--time-unit", "min", "--json"))


@pytest.mark.parametrize(
    ("header", "options", "message"),
    [
        ("Time,A,B", (), "add --heater with one of"),
        ("Time,Power (W),T1", (), "not a share of full power"),
        ("Time,Q1,T1", ("--heater", "T1"), "three columns"),
        ("Time,T1,Q1", (), "step.csv: "),
        ("Time,Q1,T1", ("--plot", "fit.doc"), "must end in"),
        ("Time,Q1,T1", ("--fan", "150"), "100 %"),
    ],
)
def test_bad_input_gets_a_message(cli, write, header, options, message):
    result = cli("identify", write(header), *options)
    assert result.exit_code == 2
    assert message in result.stderr


def test_the_log_is_never_overwritten(cli, write, tmp_path):
    path = write().rename(tmp_path / "log.json")
    assert "file being read" in cli("identify", path, "-o", path).stderr
