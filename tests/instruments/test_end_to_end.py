"""A plugin's new channel, through a real daemon, to everywhere that readings are shown."""

import csv
import json
import shutil
import urllib.request
from pathlib import Path

from playwright.sync_api import expect
from prometheus_client.parser import text_string_to_metric_families

from dryd.storage.archive import find_run
from testbed.browser import PHONE, chromium
from tests.instruments.gauge import ODD_NAME, ODD_UNIT, VALUES

RECIPE = "product: {moisture: 90 % wb}\nsteps: [{hold: 50 °C, for: 20 h}]"
PATIENCE_MS = 90_000


def install(folder):
    """As pip would leave it."""
    info = folder / "dryd_gauge-1.dist-info"
    info.mkdir(parents=True)
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: dryd-gauge\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[dryd]\ngauge = gauge\n")
    shutil.copy(Path(__file__).with_name("gauge.py"), folder)
    return folder


def test_a_new_channel_needs_no_edit_in_the_core(lab, cli, require, monkeypatch, tmp_path):
    monkeypatch.setenv("PYTHONPATH", str(install(tmp_path / "site")))
    lab.configure("instruments: [gauge]")
    lab.start_board(speed=100)
    lab.start_daemon()
    port = lab.wait_for(lambda status: status["channels"][0]["value"])["web_port"]
    run_id = lab.run(RECIPE)
    lab.wait_until_s(600)
    assert "ethylene: 12.5 ppm" in cli("status").output

    with urllib.request.urlopen(f"http://127.0.0.1:{port}/metrics") as reply:
        families = {f.name: f for f in text_string_to_metric_families(reply.read().decode())}
    samples = families["dryd_channel_value"].samples
    assert {sample.labels["channel"]: sample.value for sample in samples} == VALUES
    assert [sample.labels["unit"] for sample in samples] == ["ppm", "m/s", ODD_UNIT]

    with chromium(require("chromium", "apt install chromium")) as browser:
        page = browser.new_page(**PHONE)
        page.goto(lab.ask("page")["links"][0])
        for text in ("ethylene12.5 ppm", ODD_NAME, ODD_UNIT):
            expect(page.locator("#channels")).to_contain_text(text, timeout=PATIENCE_MS)
        page.wait_for_selector("#other-chart .scatterlayer .trace", timeout=PATIENCE_MS)
        drawn = page.evaluate("document.getElementById('other-chart').data")
        last = {trace["label"]: trace["y"][-1] for trace in drawn}
        assert (last["ethylene (ppm)"], last[f"{ODD_NAME} ({ODD_UNIT})"]) == (12.5, -3e-7)
        assert 30 < last["Probe 2 (°C)"] < 55
        assert 1 < last["Humidity (%)"] < 100
        assert page.locator("img, b").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") <= 390

    lab.ask("stop")
    run = find_run(run_id)
    assert set(run.ticks()["ethylene (ppm)"]) == {12.5}
    assert run.setup.instruments[0].source == "dryd-gauge 1"

    cli("export", run_id, "-o", tmp_path / "run.csv")
    rows = list(csv.DictReader((tmp_path / "run.csv").read_text("utf-8").splitlines()))
    assert {row["ethylene (ppm)"] for row in rows} == {"12.5"}
    assert float(rows[-1][f"'{ODD_NAME} ({ODD_UNIT})"]) == -3e-7
    # The further columns must not mislead dryd's own readers of an export.
    assert json.loads(cli("identify", tmp_path / "run.csv", "--json").stdout)["gain_c"] > 0

    cli("report", run_id, "-o", tmp_path / "run.html", "--figures", tmp_path / "figures")
    report = (tmp_path / "run.html").read_text("utf-8")
    assert "As read: Probe 2, Humidity, ethylene, duct, =1+1 &lt;img" in report
    assert list((tmp_path / "figures").glob("*readings.svg"))
