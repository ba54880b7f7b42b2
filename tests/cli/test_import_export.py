import csv
import io
import json
import math

import openpyxl
import pytest

from dryd import paths
from dryd.api import Entry, Product, Record
from dryd.storage.archive import WholeRun, add_runs, find_run
from dryd.storage.runs import Totals, new_heading


def rows_of(result):
    return list(csv.DictReader(io.StringIO(result.stdout)))


@pytest.fixture
def imported(cli, tmp_path):
    """Two samples with 10 g of dry matter in 5 g dishes, at three temperatures; Ea = 25 kJ/mol."""
    lines = ["Batch,T,Time (min),A,=B"]
    for air_c in (50, 60, 70):
        rate = 0.01 * math.exp(25e3 / 8.314462618 * (1 / 333.15 - 1 / (air_c + 273.15)))
        for minute in range(0, 60, 10):
            mass_g = 15 + 40 * math.exp(-rate * minute)
            lines.append(f"b{air_c},{air_c},{minute},{mass_g},{mass_g}")
    (path := tmp_path / "old.csv").write_text("\n".join(lines))
    command = ("import", path, "--by", "batch", "--mass", "A", "--mass", "=B", "--tare", "5 g")
    command += ("--initial-moisture", "80 % wb", "--product", "onion", "--json")
    runs = json.loads(cli(*command).stdout)["runs"]
    return [run["run_id"] for run in runs], command


def simulated_run(setpoint_c):
    heading = new_heading("simulated", "recipe", "Test", "onion", simulated=True)
    records = [
        Record(t, t, 0, setpoint_c(t), 55.0, (), 0.5, 1, 1, True, mass_g=500 - 0.02 * t)
        for t in range(1200)
    ]
    entries = [Entry("weighing", {"sample": s, "mass_g": 50}, 300.4) for s in "AB"]
    totals, product = Totals("completed", "", 1200, 0.0), Product("onion", 500, 4.0)
    paths.simulated_dir().mkdir(parents=True, exist_ok=True)
    add_runs(paths.simulated_dir(), [WholeRun(heading, totals, product, records, entries)])
    return heading.run_id


def test_imported_runs_give_their_activation_energy(cli, imported):
    result = cli("fit", *imported[0], "--activation-energy", "--model", "newton", "--json")
    document = json.loads(result.stdout)
    assert [curve["provisional"] for curve in document["curves"]] == [True] * 6
    (energy,) = document["activation_energies"]
    assert energy["kj_mol"] == pytest.approx(25)
    assert energy["temperatures_c"] == pytest.approx([50, 60, 70])


def test_a_table_is_not_imported_twice(cli, imported):
    result = cli(*imported[1])
    assert (result.exit_code, imported[0][0] in result.stderr) == (2, True)


def test_a_later_dry_mass_corrects_the_export(cli, imported):
    run_id = imported[0][0]
    before = rows_of(cli("export", run_id))[0]
    find_run(run_id).add_entries([Entry("dry_mass", {"sample": "A", "mass_g": 12.5})])
    after = rows_of(cli("export", run_id))[0]
    assert (before["sample_A_moisture_db"], before["sample_A_provisional"]) == ("4", "1")
    assert (after["sample_A_moisture_db"], after["sample_A_provisional"]) == ("3", "0")
    assert after["heater"] == ""


def test_weighings_keep_one_row_a_tick(cli):
    rows = rows_of(cli("export", simulated_run(lambda t: 55.0)))
    assert [float(row["time_s"]) for row in rows] == list(range(1200))
    assert [(r["time_s"], r["sample_B_mass_g"]) for r in rows if r["sample_A_mass_g"]] == [
        ("300", "50")
    ]
    assert {row["simulated"] for row in rows} == {"true"}
    assert float(rows[600]["moisture_db"]) == pytest.approx(3.88, abs=0.01)


def test_several_runs_make_one_table(cli, imported, tmp_path):
    run_ids = imported[0]
    assert len(rows_of(cli("export", *run_ids))) == 18
    assert len(rows_of(cli("export", *run_ids, "--weighings"))) == 36
    cli("export", *run_ids, "-o", tmp_path / "all.xlsx")
    book = openpyxl.load_workbook(tmp_path / "all.xlsx")
    assert book.sheetnames == ["Ticks", "Weighings", "Runs"]
    assert {(c.value, c.data_type) for c in book["Weighings"]["B"][1:]} == {("A", "s"), ("=B", "s")}


def test_simulated_and_unsteady_runs_stay_out_of_an_activation_energy(cli, imported):
    steady = simulated_run(lambda t: 55.0)
    assert "SIMULATED" in cli("fit", steady, "--model", "newton").stdout
    assert "simulated and real" in cli("fit", steady, *imported[0], "--activation-energy").stderr
    for setpoint_c in (lambda t: 50 + t / 100, lambda t: 55.0 if t // 100 % 2 else None):
        result = cli("fit", simulated_run(setpoint_c), "--activation-energy")
        assert "not isothermal" in result.stderr


def test_thinning_keeps_the_weighings_and_the_heaters_mean(cli):
    heading = new_heading("simulated", "recipe", "Test", "onion", simulated=True)
    records = [Record(t, t, 0, 55.0, 55.0, (), float(t % 4 == 0), 1, 1, True) for t in range(241)]
    entries = [Entry("weighing", {"sample": "A", "mass_g": 50}, 140.0)]
    run = WholeRun(heading, Totals("completed", "", 240, 0.0), Product(), records, entries)
    paths.simulated_dir().mkdir(parents=True)
    add_runs(paths.simulated_dir(), [run])
    rows = rows_of(cli("export", "last", "--every", "1min"))
    assert [row["time_s"] for row in rows] == ["0", "60", "120", "140", "180", "240"]
    assert {row["heater"] for row in rows[1:]} == {"0.25"}
    assert rows[3]["sample_A_mass_g"] == "50"


def test_a_load_cell_has_rows_among_the_weighings(cli):
    rows = rows_of(cli("export", simulated_run(lambda t: 55.0), "--weighings"))
    tray = [(float(r["drying_time_s"]), float(r["mass_g"])) for r in rows if r["sample"] == "tray"]
    assert len(tray) > 15
    assert [g for _, g in tray] == pytest.approx([500 - 0.02 * s for s, _ in tray], abs=0.5)
