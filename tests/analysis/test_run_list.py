import io
import json

import numpy as np
import pandas
import pytest

import dryd
from tests.report import stored


def test_the_runs_are_a_table_with_the_columns_of_the_command(cli):
    stored.store("Real"), stored.store("Made up", simulated=True)
    frame = pandas.DataFrame(dryd.runs())
    assert frame["name"].tolist() == ["Real", "Made up"]
    assert list(frame) == list(json.loads(cli("runs", "--json").stdout)["runs"][0])
    assert [run.name for run in dryd.runs() if run.simulated] == ["Made up"]
    assert dryd.runs("another") == []


def test_ticks_and_weighings_are_those_of_the_export(cli):
    stored.store(entries=stored.weighings("A", 10, 900, (0, 300, 600)))
    run = dryd.find_run("last")
    for table, options in ((run.ticks(), ()), (run.weighings(), ("--weighings",))):
        exported = pandas.read_csv(io.StringIO(cli("export", "last", *options).stdout))
        pandas.testing.assert_frame_equal(pandas.DataFrame(table), exported, check_dtype=False)


def test_curves_have_their_moisture_and_conditions():
    weighed = [*stored.weighings("A", 10, 900, range(0, 2700, 300)), stored.dry_mass("A", 10)]
    stored.store(entries=weighed)
    curves = dryd.find_run("last").curves()
    assert [(c.sample, c.provisional, c.isothermal) for c in curves] == [
        ("tray", True, True),
        ("A", False, True),
    ]
    frame = pandas.DataFrame(curves.table())
    assert frame["moisture_db"].to_numpy() == pytest.approx(
        4 * np.exp(-frame["drying_s"].to_numpy() / 900), rel=0.01
    )
    assert frame["temperature (°C)"].to_numpy() == pytest.approx(60, abs=0.01)
    assert set(frame["thickness (mm)"]) == {5}


@pytest.mark.parametrize("target", ["50 % wb", 1.0])
def test_results_take_a_target_as_text_or_on_a_dry_basis(target):
    stored.store()
    found = dryd.find_run("last").results(target)
    assert found["drying_time_s"] == pytest.approx(stored.drying_time_s(900, 1.0), rel=0.01)


def test_an_unknown_run_or_an_impossible_target_is_named():
    stored.store()
    with pytest.raises(dryd.BadInput, match="no run 'nope'"):
        dryd.find_run("nope")
    with pytest.raises(dryd.BadInput, match="never reaches -1"):
        dryd.find_run("last").results(-1)
