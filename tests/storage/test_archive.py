import math
import sqlite3
from dataclasses import replace

import pytest

from dryd.api import BadInput, Entry, Failed, Product, Record
from dryd.storage.archive import WholeRun, add_runs, all_runs, find_run
from dryd.storage.locks import LiveMark
from dryd.storage.run_curves import earlier_curves
from dryd.storage.runs import Totals, new_heading

MELON = Product("Melon", 100.0, 9.0, 7.0)


def store(folder, run_id, outcome="completed", simulated=False, product=MELON):
    heading = replace(new_heading("lab", "recipe", "A", product.name, simulated), run_id=run_id)
    records = [Record(t, 1e9, 0, None, 60.0, (), 0.0, 1.0, 1.0, False) for t in range(0, 3000, 10)]
    entries = [
        Entry("weighing", {"sample": "1", "mass_g": 10 + 90 * math.exp(-t / 3000)}, t)
        for t in range(0, 3000, 300)
    ]
    add_runs(folder, [WholeRun(heading, Totals(outcome, loaded_s=0), product, records, entries)])


def test_runs_of_every_dryer_are_found_by_any_unambiguous_name(state_dir):
    store(state_dir / "one", "20270101-aaa")
    store(state_dir / "two", "20270101-bbb")
    assert [find_run(name).folder.name for name in ("aaa", "20270101-b", "last")] == [
        "one",
        "two",
        "two",
    ]
    with pytest.raises(BadInput, match="fits 2 runs"):
        find_run("2027")
    with pytest.raises(BadInput, match="no run"):
        find_run("' OR 1=1 --")


def test_what_was_not_measured_reads_as_nan(state_dir):
    store(state_dir / "lab", "a")
    ticks = find_run("a").ticks("setpoint_c", "temperature_c", every=100)
    assert len(ticks["setpoint_c"]) == 30
    assert math.isnan(ticks["setpoint_c"][0]) and ticks["temperature_c"][0] == 60


def test_an_unfinished_run_is_running_only_while_its_process_lives(state_dir):
    store(state_dir / "lab", "a", outcome=None)
    mark = LiveMark(state_dir / "lab", "a")
    mark.take()
    assert find_run("a").totals.outcome == "running"
    mark.release()
    assert find_run("a").totals.outcome == "interrupted"


def test_a_newer_or_damaged_log_is_refused_and_left_alone(state_dir):
    store(state_dir / "lab", "a")
    path = state_dir / "lab" / "runs.db"
    database = sqlite3.connect(path)
    database.execute("PRAGMA user_version = 99")
    database.close()
    with pytest.raises(Failed, match="newer dryd"):
        all_runs()
    path.write_bytes(b"not a database" * 100)
    with pytest.raises(Failed, match=r"runs\.db"):
        all_runs()
    assert path.read_bytes() == b"not a database" * 100


def test_only_sound_real_runs_of_the_product_become_priors(state_dir):
    folder = state_dir / "lab"
    store(folder, "a")
    store(folder, "b", simulated=True)
    store(folder, "c", outcome="faulted")
    store(folder, "d", product=replace(MELON, name="onion"))
    (curve,) = earlier_curves(folder, Product("melon"))
    assert curve.moisture_db[0] == pytest.approx(9)
    assert set(curve.temperature_c) == {60}
