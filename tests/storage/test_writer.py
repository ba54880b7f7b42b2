import sqlite3
import threading
from functools import partial

import pytest

from dryd.api import Entry, Failed, Record
from dryd.storage import writer, writes
from dryd.storage.archive import runs_in
from dryd.storage.run_setup import RunSetup
from dryd.storage.runs import Totals, new_heading
from dryd.storage.writer import LogWriter, Pending
from testbed.lab import eventually


def pending(times_s):
    records = [Record(t, t, 0, 50.0, 49.5, (49.0,), 0.2, 1.0, 1.0, True) for t in times_s]
    return Pending(Totals(duration_s=records[-1].time_s), records)


def sync(log):
    log.submit(lambda database: None).result(30)


@pytest.fixture
def log(tmp_path, monkeypatch):
    monkeypatch.setattr(writer, "RETRY_S", 0.01)
    log = LogWriter(tmp_path, max_waiting=500)
    heading = new_heading("lab", "recipe", "Test", None, False)
    assert log.submit(partial(writes.insert_run, heading=heading, setup=RunSetup())).result(30) == 1
    yield log
    log.close()


def test_a_full_disk_loses_no_more_than_it_must_and_the_gap_is_logged(log, tmp_path, monkeypatch):
    def connect_to_full_disk(folder):
        database = connect(folder)
        database.execute("PRAGMA max_page_count = 1")  # SQLite takes the present size
        return database

    connect = writer.connect
    log.put({1: pending(range(10))}, {})
    log.submit(lambda database: database.execute("PRAGMA max_page_count = 1").fetchall()).result(30)
    monkeypatch.setattr(writer, "connect", connect_to_full_disk)
    for start in range(10, 1010, 200):
        log.put({1: pending(range(start, start + 200))}, {"latest": start})
    assert "full" in eventually(lambda: log.trouble)
    entry = Entry("weighing", {"sample": "1", "mass_g": 5.0})
    with pytest.raises(Failed, match="nothing was stored"):
        log.submit(partial(writes.insert_entries, key=1, entries=[entry])).result(30)

    monkeypatch.setattr(writer, "connect", connect)
    eventually(lambda: not log.trouble)
    log.put({1: pending(range(1010, 1020))}, {})
    sync(log)
    (run,) = runs_in(tmp_path)
    assert run.ticks()["time_s"].tolist() == [*range(510), *range(1010, 1020)]
    assert [(event.kind, event.time_s) for event in run.events()] == [("gap", 510)]
    assert run.entries() == []


def test_put_does_not_wait_for_a_stuck_disk(log, tmp_path, monkeypatch):
    monkeypatch.setattr(writer, "STUCK_S", 0)
    unstuck = threading.Event()
    stuck = log.submit(lambda database: unstuck.wait(60))
    eventually(stuck.running)
    log.put({1: pending(range(5))}, {})
    assert eventually(lambda: log.trouble) == "the disk does not answer"
    assert not stuck.done()
    unstuck.set()
    sync(log)
    assert len(runs_in(tmp_path)[0].ticks()["time_s"]) == 5


def test_the_log_is_durable(log, tmp_path):
    assert log.submit(lambda db: db.execute("PRAGMA synchronous").fetchone()).result(30) == (2,)
    assert sqlite3.connect(tmp_path / "runs.db").execute("PRAGMA journal_mode").fetchone() == (
        "wal",
    )
