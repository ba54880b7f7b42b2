"""Instruments in a daemon whose clock moves only when the test says so."""

import asyncio
from dataclasses import replace

import numpy as np
import pytest

from dryd import testing
from dryd.api import BadInput, Channel, EstimatorPlugin, Options
from dryd.config import Config, chosen_instruments
from dryd.daemon import instruments
from dryd.formats.yaml import parse
from tests.devices.paced import PacedDevice
from tests.instruments.gauge import PLUGIN, Gauge, GaugeOptions

OVEN = {"name": "oven", "stays_hot": "accepted"}


def choose(text):
    document = parse(f"device: simulator\ninstruments: {text}\n", "lab.yaml")
    return chosen_instruments(document.validate(Config), document)


@pytest.fixture
def gauge(offer, monkeypatch):
    """The one instrument that the plugin builds, however often it is asked to."""
    monkeypatch.setattr(instruments, "RETRY_S", 0.01)
    gauge = Gauge(GaugeOptions())
    offer("instruments", replace(PLUGIN, build=lambda options: gauge))
    yield gauge
    gauge.release.set()


async def soon(check):
    async with asyncio.timeout(60):
        while not check():  # noqa: ASYNC110
            await asyncio.sleep(0.005)


def ethylene(rig):
    return rig.status["channels"][0]["value"]


async def start(rig, life_s=30, oven=None):
    chosen = choose(f"[{{name: gauge, life_s: {life_s}}}]")
    await rig.start(oven, instruments=chosen, device=OVEN)
    await soon(lambda: ethylene(rig))


@pytest.mark.parametrize(
    ("does", "cause"),
    [
        ("hang", ""),
        ("block", ""),
        ("omit", ""),
        ("nan", ""),
        ("raise", "ZeroDivisionError: oops"),
        ("exit", "SystemExit"),
        ("cancel", "CancelledError"),
        ("text", "TypeError"),
        ("stray", "'radon', which is not one of its channels"),
    ],
)
async def test_a_failing_instrument_expires_is_told_once_and_ends_no_run(rig, gauge, does, cause):
    await start(rig, oven=PacedDevice(3.0, "setpoint"))
    await rig.run(controller=None)
    await rig.advance(9)
    gauge.does = does
    await asyncio.sleep(0.2)
    await rig.advance(600)
    await soon(lambda: cause in rig.service.instruments._readers[0].problem(1e9).message)
    assert ethylene(rig) is None
    assert [alarm["code"] for alarm in rig.status["alarms"]] == ["instrument_lost"]
    run = await rig.finish()
    assert run.totals.outcome == "completed"
    assert [event.kind for event in run.events()].count("alarm") == 1
    ticks = run.ticks()
    assert ticks["ethylene (ppm)"][0] == 12.5
    assert np.isnan(ticks["ethylene (ppm)"][ticks["time_s"] > 60]).all()
    assert len(ticks["time_s"]) == 1201


async def test_a_reading_lasts_as_long_as_its_channel_says_and_nan_ends_it_at_once(rig, gauge):
    await start(rig, oven=PacedDevice(1.0, "setpoint"))
    gauge.does = "omit"
    await asyncio.sleep(0.2)
    await rig.advance(29)
    assert ethylene(rig) == 12.5
    await rig.advance(1)
    assert ethylene(rig) is None
    gauge.does = "read"
    await soon(lambda: ethylene(rig))
    gauge.does = "nan"
    await soon(lambda: ethylene(rig) is None)


async def test_one_that_hangs_is_opened_again_and_its_alarm_clears(rig, gauge, monkeypatch):
    monkeypatch.setattr(instruments, "LEAST_PATIENCE_S", 0.2)
    monkeypatch.setattr(instruments, "PATIENCE", 0)
    await start(rig, oven=PacedDevice(1.0, "setpoint"))
    gauge.does = "hang"
    await soon(lambda: gauge.closed)
    await rig.advance(60)
    assert "it does not answer" in rig.status["alarms"][0]["message"]
    gauge.does = "read"
    await soon(lambda: ethylene(rig))
    await rig.advance(10)
    assert rig.status["alarms"] == []
    assert ("cleared", "The instrument 'gauge' is being read again.") in rig.news
    await rig.stop()
    assert gauge.closed == gauge.opened > 1


async def test_an_air_speed_reaches_the_estimator_also_after_a_restart(rig, gauge, offer):
    seen = []

    class Listener:
        observe = seen.append
        weighed = estimate = refit = lambda *arguments: None

    offer("estimators", EstimatorPlugin("listener", "", Options, lambda *arguments: Listener()))
    await start(rig, 3600, PacedDevice(3.0, "setpoint"))
    await rig.run("estimator: listener\nsteps: [{hold: 60 °C, for: 1 h}]", controller=None)
    await rig.advance(300)
    assert {observation.air_speed_m_s for observation in seen} == {2.25}
    await rig.crash()
    seen.clear()
    await rig.start(device=OVEN, seconds=0)
    assert [observation.air_speed_m_s for observation in seen] == [2.25] * 99


def test_two_of_a_kind_are_told_apart_by_their_labels(gauge):
    first, second = choose("[{name: gauge, label: inlet}, {name: gauge, label: outlet}]")
    assert first.channels["duct"].column == "inlet duct (m/s)"
    assert second.channels["duct"].column == "outlet duct (m/s)"


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("[gauge, gauge]", "line 2: two instruments have a channel named .* `label`"),
        ("[guage]", "line 2: no instrument is named 'guage': did you mean 'gauge'"),
        ("[{name: gauge, dose: x}]", "line 2: .*did you mean 'does'"),
        ("[{name: gauge, life_s: 0}]", "line 2: 'gauge' cannot be used: .* must expire"),
        ("[{port: x}]", "line 2: .*name"),
    ],
)
def test_a_mistake_in_the_config_is_named(gauge, text, complaint):
    with pytest.raises(BadInput, match=complaint):
        choose(text)


@pytest.mark.parametrize(
    ("declared", "complaint"),
    [
        (("", "g"), "name is 1 to"),
        (("a\nb", "g"), "name is 1 to"),
        (("a", "g\n"), "unit is at most"),
        (("a", "kg", "batch_mass"), "must give its batch_mass in g"),
        (("a", "g", "weight"), "not a valid Role"),
        (("a", "g", None, float("inf")), "must expire"),
    ],
)
def test_an_unsound_channel_is_refused(declared, complaint):
    with pytest.raises(ValueError, match=complaint):
        Channel(*declared)


def test_the_contract_check_passes_a_sound_instrument():
    testing.check_instrument(PLUGIN)


@pytest.mark.parametrize(
    ("does", "breach"),
    [
        ("nan", "a number or None"),
        ("text", "a number or None"),
        ("stray", "does not declare"),
        ("hang", "before it expires"),
        ("omit", "before it expires"),
    ],
)
def test_the_contract_check_finds_a_breach(does, breach):
    with pytest.raises(testing.ContractError, match=breach):
        testing.check_instrument(PLUGIN, does=does, life_s=1)
