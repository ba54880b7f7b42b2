import numpy as np
import pytest

from dryd.api import BadInput, Entry, Product, Record
from dryd.drying.trained.rows import rows_of
from dryd.storage.archive import WholeRun, add_runs
from dryd.storage.runs import Totals, new_heading
from dryd.storage.training_runs import curves_of_runs


@pytest.fixture
def store(state_dir):
    def store(start_c, end_c=None, simulated=False, outcome="completed", product="apple"):
        times_s = np.arange(0, 7201, 60.0).tolist()
        airs_c = np.linspace(start_c, end_c or start_c, len(times_s)).tolist()
        records = [
            Record(s, 0.0, 0, c, c - 0.5, (), 0.3, 1.0, 1.0, True)
            for s, c in zip(times_s, airs_c, strict=True)
        ]
        entries = [
            Entry("weighing", {"sample": name, "mass_g": dry_g * (1 + 5 * 0.9 ** (s / 600))}, s)
            for name, dry_g in (("a", 2), ("b", 3))
            for s in times_s[::10]
        ]
        heading = new_heading("dryer", "recipe", "test", product, simulated)
        totals, stated = Totals(outcome, "", 7200, 0.0), Product(product, 500, 5.0, 6.0)
        (state_dir / "dryer").mkdir(parents=True, exist_ok=True)
        add_runs(state_dir / "dryer", [WholeRun(heading, totals, stated, records, entries)])
        return heading.run_id

    return store


def test_a_products_real_steady_runs_are_taken_at_their_measured_temperature(store):
    steady = [store(50), store(60)]
    ramp, faulted = store(40, 65), store(55, outcome="faulted")
    store(70, simulated=True), store(75, product="pear")
    curves = rows_of(curves_of_runs(product="Apple"))
    assert (curves.origin, sorted(curves.runs)) == ("measured", sorted(steady * 2))
    assert set(curves.values["temperature"]) == {49.5, 59.5}
    assert curves.moisture == pytest.approx(5 * 0.9 ** (curves.time_s / 600))
    assert f"{ramp} is left out: these models are of steady drying" in curves.notes[0]
    assert f"{faulted} is left out: its outcome is faulted" in curves.notes[1]


def test_simulated_runs_train_only_by_name_and_alone(store):
    simulated = store(50, simulated=True)
    assert rows_of(curves_of_runs([simulated])).origin == "simulated"
    with pytest.raises(BadInput, match="no real run"):
        curves_of_runs(product="apple")
    with pytest.raises(BadInput, match="simulated and real"):
        rows_of(curves_of_runs([simulated, store(60)]))


def test_different_products_are_not_mixed(store):
    with pytest.raises(BadInput, match="apple, pear"):
        rows_of(curves_of_runs([store(50), store(60, product="pear")]))
