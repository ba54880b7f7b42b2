"""The page in Chromium, on a real daemon and a simulated board."""

import re
import signal
import socket

import pytest
from playwright.sync_api import expect

from dryd.storage.archive import find_run
from testbed.browser import DESKTOP, PHONE, chromium

PATIENCE_MS = 90_000
MARKUP = "<img src=x onerror=alert(1)><b>%{y}"
RECIPE = f"""
name: "{MARKUP}"
controller: pid
estimator: gravimetric
product: {{name: "{MARKUP}", moisture: 90 % wb}}
weighing: {{samples: [top, "{MARKUP}"]}}
steps:
  - load: "{MARKUP}"
  - hold: 40 °C
    for: 20 h
  - ramp: 60 °C
    over: 20 h
"""
READING = re.compile(r"\d\.\d °C")


@pytest.fixture(scope="module")
def browser(require):
    expect.set_options(timeout=PATIENCE_MS)
    with chromium(require("chromium", "apt install chromium")) as browser:
        yield browser


@pytest.fixture(params=[PHONE, DESKTOP], ids=["phone", "desktop"])
def page(request, browser, monkeypatch, tmp_path):
    monkeypatch.setenv("TMPDIR", str(tmp_path))  # a killed daemon leaves its downloads behind
    with browser.new_context(**request.param) as context:
        context.set_default_timeout(PATIENCE_MS)
        page, errors = context.new_page(), []
        page.on("pageerror", lambda error: errors.append(error))
        yield page
        assert not errors


def sign_in(lab, page, *options):
    with socket.create_server(("127.0.0.1", 0)) as free:  # the same port after a restart
        lab.configure("simulated_operator: no", web=f"{{port: {free.getsockname()[1]}}}")
    lab.start_board(*options, speed=40)
    lab.start_daemon()
    [link] = lab.ask("page")["links"]
    page.goto(link)
    expect(page.locator("#air")).to_have_text(READING)
    assert "token" not in page.url
    return link


def press(page, name, role="button"):
    page.get_by_role(role, name=name, exact=True).click()


def expect_state(page, text):
    expect(page.locator("#state")).to_have_text(text)


def expect_tidy(page):
    """Markup has stayed text, and nothing is wider than the screen."""
    assert page.locator("img, b").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]


def type_round(page, kind, *masses):
    page.select_option("#kind", kind)
    for field, mass in zip(page.locator("#samples input").all(), masses, strict=True):
        field.fill(mass)
    press(page, "Save round")


def test_a_run_from_its_preview_to_its_export(lab, page):
    sign_in(lab, page)
    expect(page.locator("#simulated")).to_be_visible()
    press(page, "Start a recipe", "link")
    page.select_option("#shipped", "cantaloupe-lvt")
    expect(page.locator("#preview-steps")).to_contain_text("Ramp from 40 to 65 °C")
    page.fill("#recipe", "steps: [{hold: 200 °C, for: 1 h}]")
    expect(page.locator("#recipe-problem")).to_contain_text("limit")
    expect(page.locator("#begin")).to_be_hidden()
    upload = {"name": "melon.yaml", "mimeType": "text/plain", "buffer": RECIPE.encode("utf-8-sig")}
    page.set_input_files("#file", upload)
    expect(page.locator("#preview-name")).to_have_text(MARKUP)
    expect_tidy(page)
    press(page, "Start this run")
    expect(page.locator("#calls")).to_contain_text(MARKUP)
    expect(page.locator("#calls")).to_be_in_viewport()
    press(page, "Confirm")
    expect(page.locator("#run-step")).to_contain_text("Step 2 of 3")

    press(page, "Weigh", "link")
    type_round(page, "tare", "2,5", "2.000 g")
    expect(page.locator("#round-saved")).to_contain_text("top: 2.5 g")
    type_round(page, "at_loading", "52,5", "52")
    expect(page.locator("#masses")).to_contain_text("90.0 %*")
    type_round(page, "weighing", "52,4", "5,19")
    expect(page.locator("dialog")).to_contain_text(f"Sample {MARKUP}: 3.19 g net")
    press(page, "Save anyway")
    page.get_by_role("button", name="5.19 g").click()
    page.get_by_label("Right mass in grams").fill("51,9")
    press(page, "Correct")
    expect(page.locator("#masses")).to_contain_text("corrected")
    expect_tidy(page)
    entered_g = [entry.data["mass_g"] for entry in find_run("last").entries()]
    assert entered_g == [2.5, 2, 52.5, 52, 52.4, 5.19, 51.9]

    press(page, "Now", "link")
    expect(page.locator("#moisture-note")).to_contain_text("provisional")
    expect(page.locator("#chart + .keys")).to_contain_text(re.compile("Plan.*Sample <img"))
    press(page, "Pause")
    press(page, "Resume")
    press(page, "Skip step")
    press(page, "Skip it")
    expect(page.locator("#events")).to_contain_text("Step 3: Ramp")
    expect_tidy(page)
    press(page, "Stop")
    press(page, "Cancel")
    assert lab.ask("status")["state"] == "running"
    press(page, "Stop")
    press(page, "Stop the run")
    expect_state(page, "Idle")

    press(page, "Runs", "link")
    page.locator("#run-list a", has_text=MARKUP).click()
    expect(page.locator("#past-chart")).to_contain_text("SIMULATED")
    page.evaluate(
        """() => {
          const chart = document.getElementById("past-chart");
          const curveNumber = chart.data.findLastIndex((trace) => trace.mode === "markers");
          Plotly.Fx.hover(chart, [{ curveNumber, pointNumber: 0 }], "xy2");
        }"""
    )
    expect(page.locator("#past-chart .hoverlayer")).to_contain_text(f"Sample {MARKUP}")
    expect_tidy(page)
    with page.expect_download() as download:
        press(page, "CSV")
    assert download.value.path().read_text().startswith("time_s,setpoint_c,temperature_c")


def test_a_fault_is_told_in_words_and_can_be_reset(lab, page):
    sign_in(lab, page, "--inject", "dead-heater@0s")
    lab.run("steps: [{hold: 60 °C, for: 20 h}]")
    expect_state(page, "Fault")
    expect(page.locator("#calls")).to_contain_text(lab.ask("status")["fault"]["message"][:40])
    expect(page.locator("#run-step")).to_contain_text("Faulted")
    expect(page.locator("#new-run")).to_be_hidden()
    expect_tidy(page)
    press(page, "Reset fault")
    expect_state(page, "Idle")
    assert lab.ask("status")["fault"] is None


@pytest.mark.parametrize("page", [PHONE], ids=["phone"], indirect=True)
def test_silence_is_noticed_though_the_connection_stays_open(lab, page):
    sign_in(lab, page)
    lab.daemon.send_signal(signal.SIGSTOP)
    expect_state(page, "Offline")
    expect(page.locator(".tiles dt + dd")).to_have_text(["–"] * 4)


def test_lost_connections_a_suspension_and_a_withdrawn_link(lab, page, cli):
    link = sign_in(lab, page)
    lab.run("weighing: {samples: 1}\nsteps: [{hold: 60 °C, for: 20 h}]")
    press(page, "Weigh", "link")
    expect(page.locator("#samples input")).to_have_count(1)

    def lose_the_answer(route):
        route.fetch()
        route.abort()

    page.route("**/api/weigh", lose_the_answer, times=1)
    page.route("**/masses", lambda route: route.abort())
    type_round(page, "weighing", "50 g")
    expect(page.locator("#round-problem")).to_contain_text("No answer came")
    page.reload()
    expect(page.locator("#samples input")).to_have_value("50 g")
    press(page, "Save round")
    expect(page.locator("#round-saved")).to_have_text("Saved 1: 50 g.")
    assert len(find_run("last").entries()) == 1
    page.route("**/api/weigh", lose_the_answer, times=1)
    type_round(page, "tare", "2.100 g")
    expect(page.locator("#round-problem")).to_contain_text("No answer came")
    page.fill("#samples input", "2.2")
    page.unroute("**/masses")
    expect(page.locator("#round-problem")).to_contain_text("An earlier try was saved (1: 2.1")
    assert len(find_run("last").entries()) == 2

    press(page, "Now", "link")
    expect(page.locator("#air")).to_have_text(READING)
    lab.daemon.terminate()
    expect(page.locator("#calls")).to_contain_text("No connection")
    expect(page.locator(".tiles dt + dd")).to_have_text(["–"] * 4)
    lab.daemon.wait()
    lab.start_daemon()
    expect(page.locator("#air")).to_have_text(READING)
    expect_state(page, "Suspended")
    press(page, "Resume")
    expect_state(page, "Running")

    lab.ask("stop")
    lab.board.terminate()
    lab.board.wait()
    expect(page.locator("#calls")).to_contain_text("No link to the board")
    expect(page.locator(".tiles dt + dd")).to_have_text(["–"] * 4)

    assert cli("page").stdout == f"{link}\n"
    renewed = cli("page", "--renew").stdout
    expect_state(page, "Signed out")
    page.fill("#link", renewed)
    press(page, "Sign in")
    expect(page.locator("#calls")).to_contain_text("No link to the board")
    assert link.split("=")[1] not in lab.log.read_text()
