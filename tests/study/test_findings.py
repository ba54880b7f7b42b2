import math
from dataclasses import replace

import pytest

from dryd.api import TRAY, Product
from dryd.study import wording
from dryd.study.annotations import annotation
from dryd.study.findings import Findings
from tests.report.stored import PRODUCT, dry_mass, drying_time_s, store, tick, weighings

EVERY_10_MIN = range(0, 3001, 600)


def said(found):
    return {each.name: each for each in wording.results(found)}


def test_drying_time_runs_from_loading_and_comes_from_the_masses():
    found = Findings(store())
    assert found.dried.drying_s == pytest.approx(drying_time_s(900), abs=5)
    assert said(found)["Drying time to 20 % wb"].value == "41.6 min, provisional"
    early_s, late_s = found.drying_range_s
    assert early_s < found.dried.drying_s < late_s


def test_a_late_dry_mass_corrects_the_drying_time():
    run = store()
    run.add_entries([dry_mass(TRAY, 110.0)])
    found = Findings(run)
    assert found.dried.drying_s == pytest.approx(drying_time_s(900, 1.1 * 1.25 - 1), abs=5)
    assert "provisional" not in " ".join(wording.cautions(found))


def test_a_target_that_was_not_reached_is_not_extrapolated():
    found = Findings(store(), target_db=0.05)
    assert found.dried is None
    assert said(found)["Drying time to 4.762 % wb"].value == "not reached"


def test_a_run_that_ends_at_the_target_has_a_drying_time():
    end_s = 300 + round(drying_time_s(900))
    found = Findings(store(duration_s=end_s + 5))
    assert found.curve.moisture_db[-1] > 0.25
    assert found.dried.drying_s == pytest.approx(drying_time_s(900), abs=10)
    assert "from the trend" in said(found)["Drying time to 20 % wb"].convention
    assert Findings(store(duration_s=end_s - 90)).dried.estimated


def test_sparse_weighings_are_pointed_out():
    for times_s, words in (((0, 3000), "rough"), ((0, 600), "end well before")):
        found = Findings(store(load_cell=False, entries=weighings("A", 2, 900, times_s)))
        assert words in wording.doubts(found)[0]


def test_hand_weighings_are_interpolated_on_their_mean():
    entries = weighings("A", 2, 800, EVERY_10_MIN) + weighings("B", 3, 1000, EVERY_10_MIN)
    found = Findings(store(load_cell=False, entries=entries))
    before, after = (2 * (math.exp(-t / 800) + math.exp(-t / 1000)) for t in (2400, 3000))
    assert found.dried.drying_s == pytest.approx(2400 + 600 * (before - 0.25) / (before - after))
    assert found.curve.sample == "the mean of 2 samples"


def test_a_sample_taken_away_wet_does_not_hold_up_the_mean():
    entries = weighings("A", 2, 900, EVERY_10_MIN) + weighings("B", 3, 900, (0, 600))
    found = Findings(store(load_cell=False, entries=entries))
    assert found.dried.drying_s == pytest.approx(drying_time_s(900), abs=40)
    assert found.water_kg == pytest.approx(0.4 * (1 - math.exp(-3000 / 900)))


def test_energy_says_its_source_and_is_divided_by_the_water_removed():
    found = Findings(store(entries=[annotation("energy_mj", 3.0)]))
    water_kg = 0.4 * (1 - math.exp(-2700 / 900))
    document = found.document()
    assert document["water_kg"] == pytest.approx(water_kg, rel=0.003)
    assert document["metered_mj_per_kg"] == pytest.approx(3 / water_kg, rel=0.003)
    assert document["heater_mj_per_kg"] == pytest.approx(1.5 / water_kg, rel=0.003)
    assert document["heater_to_target_mj"] == pytest.approx(500e-6 * drying_time_s(900), rel=0.003)
    assert said(found)["Energy, metered"].value == "3.00 MJ (0.833 kWh)"
    assert said(found)["Energy, heater only"].value == "1.50 MJ (0.417 kWh)"


def test_samples_alone_give_no_energy_for_each_kg():
    entries = weighings("A", 2, 900, EVERY_10_MIN)
    found = Findings(store(load_cell=False, entries=entries, product=Product(moisture_db=4.0)))
    assert found.dried
    assert found.document()["heater_mj_per_kg"] is None


def test_a_load_cell_that_holds_part_of_the_batch_is_pointed_out_and_can_be_overruled():
    run = store(product=replace(PRODUCT, mass_g=2000.0))
    part = Findings(run)
    assert "--batch-mass" in wording.doubts(part)[0]
    run.add_entries([annotation("batch_g", 2000.0)])
    assert Findings(run).water_kg == pytest.approx(4 * part.water_kg, rel=0.003)
    assert not wording.doubts(Findings(run))


def test_a_meter_reading_in_the_wrong_unit_is_doubted():
    found = Findings(store(entries=[annotation("energy_mj", 0.003)]))
    assert "check the readings" in wording.doubts(found)[0]


def test_no_energy_is_counted_in_a_gap():
    records = [tick(float(t), 900) for t in range(3001) if not 1000 < t < 1100]
    found = Findings(store(records=records))
    assert found.gaps_s.tolist() == [[1000, 1100]]
    assert found.heater_to_target_mj == pytest.approx(500e-6 * (drying_time_s(900) - 100), rel=0.01)
    assert "1 gap, 1 min 40 s" in wording.gaps(found)


def test_the_mean_temperature_is_the_measured_one():
    records = [tick(float(t), 900)._replace(temperature_c=57.0) for t in range(3001)]
    found = Findings(store(records=records))
    assert found.mean_air_c == pytest.approx(57)
    assert found.tracking.rms_c == pytest.approx(3)


def test_a_second_look_at_one_dish_leaves_the_mean_of_all():
    lags_s = dict(zip("12345", (800, 850, 900, 950, 1000), strict=True))
    entries = [e for name, s in lags_s.items() for e in weighings(name, 10, s, range(0, 2401, 600))]
    run = store(load_cell=False, entries=entries + weighings("5", 10, 1000, [2820]))
    found = Findings(run, target_db=0.1)
    assert (found.curve.sample, found.curve.drying_s[-1]) == ("the mean of 5 samples", 2400)


@pytest.mark.parametrize("load_cell", [True, False])
def test_a_late_dry_mass_that_leaves_the_target_just_ahead_gives_a_marked_estimate(load_cell):
    entries = [dry_mass(TRAY, 95.0)]
    if not load_cell:
        entries = [*weighings("A", 100, 900, range(0, 2521, 420)), dry_mass("A", 95.0)]
    found = Findings(store(duration_s=2830, load_cell=load_cell, entries=entries))
    assert found.dried.drying_s == pytest.approx(drying_time_s(900, 0.95 * 1.25 - 1), abs=10)
    assert said(found)["Drying time to 20 % wb"].value.endswith("min, estimated")
    assert found.document()["drying_time_estimated"]
    assert "is an estimate" in " ".join(wording.doubts(found))
