import sqlite3
import threading

import pytest

from dryd.api import Failed
from dryd.daemon import journal
from dryd.storage import writer, writes
from tests.daemon.rig import Board


def fail(*arguments):
    raise sqlite3.OperationalError("disk I/O error")


async def test_a_failing_disk_raises_an_alarm_and_control_goes_on(rig, monkeypatch):
    monkeypatch.setattr(writer, "RETRY_S", 0.05)
    await rig.start(Board())
    await rig.run("estimator: gravimetric\nsteps: [{hold: 60 °C, for: 2 h}]")
    with monkeypatch.context() as broken:
        broken.setattr(writes, "insert_ticks", fail)
        await rig.advance(5000)
        assert [alarm["code"] for alarm in rig.status["alarms"]] == ["disk"]
        assert rig.status["temperature_c"] == pytest.approx(60, abs=0.5)
        with pytest.raises(Failed, match="nothing was stored"):
            await rig.weigh("5")
    await rig.do("sync")
    run = await rig.finish()
    assert run.totals.outcome == "completed"
    assert {"alarm", "gap", "cleared"} <= {event.kind for event in run.events()}
    assert 3600 < len(run.ticks()["time_s"]) < 7200


async def test_a_stop_that_the_disk_did_not_take_is_not_undone_by_a_restart(rig, monkeypatch):
    await rig.start(Board())
    await rig.run()
    await rig.advance(100)
    await rig.do("sync")
    with monkeypatch.context() as broken:
        broken.setattr(writes, "put_state", fail)
        await rig.do("stop")
        await rig.stop()
    await rig.start(resume_unattended=True)
    assert rig.status["state"] == "suspended"


async def test_a_weighing_that_lands_late_reaches_the_estimator(rig, monkeypatch):
    await rig.start(Board())
    await rig.run()
    await rig.advance(10)
    insert, unstuck = writes.insert_entries, threading.Event()
    with monkeypatch.context() as slow:
        slow.setattr(journal, "COMMIT_TIMEOUT_S", 2)
        slow.setattr(writes, "insert_entries", lambda *a, **k: unstuck.wait(60) and insert(*a, **k))
        with pytest.raises(Failed, match="may yet be stored"):
            await rig.weigh("5")
    unstuck.set()
    await rig.do("sync")
    assert len(rig.service.dryer.run.program.entries) == 1


async def test_a_damaged_log_is_a_fault_and_not_a_dead_daemon(rig):
    rig.folder.mkdir(parents=True)
    (rig.folder / "runs.db").write_bytes(b"not a database" * 100)
    await rig.start(Board())
    assert rig.status["fault"]["code"] == "log_unreadable"
    assert rig.status["connected"]
