from itertools import pairwise
from statistics import mean, pstdev

import pytest

from dryd.api import ProbeStatus
from dryd_plugins.devices.simulator import preset
from testbed.board_host import Host


def readings_c(samples, probe=0):
    return [sample.probes[probe].temperature_c for sample in samples]


def grams(samples):
    scale = preset().scale
    return [(sample.load_counts - scale.zero_counts) / scale.counts_per_g for sample in samples]


def test_probes_read_the_air_in_noisy_sixteenths():
    samples = Host().run(1500)[-500:]
    values_c = readings_c(samples)
    assert all((16 * value).is_integer() for value in values_c)
    assert mean(values_c) == pytest.approx(60, abs=0.01)
    assert 0.02 < pstdev(values_c) < 0.05
    assert values_c != readings_c(samples, 1)


@pytest.mark.parametrize(
    ("text", "expected_c"),
    [
        ("frozen-probe@5s", (25, 60)),
        ("probe-out=2@5min", (60, 25)),
        ("probe-half-out@5min", (42.5, 60)),
        ("probe-out=all@5min+1min", (60, 60)),
    ],
)
def test_a_misled_probe_still_looks_valid(text, expected_c):
    probes = Host(text).run(900)[-1].probes
    assert [probe.temperature_c for probe in probes] == pytest.approx(expected_c, abs=0.2)


def test_a_frozen_probe_has_no_noise():
    assert len(set(readings_c(Host("frozen-probe@60s").run(200)[60:]))) == 1


def test_bad_reads_come_singly():
    assert readings_c(Host("bad-read@5s").run(20)).count(None) == 1
    statuses = [sample.probes[0].status for sample in Host("bad-reads=20%@0").run(500)]
    assert set(statuses) == set(ProbeStatus) - {ProbeStatus.OUT_OF_RANGE}
    assert not any(first and second for first, second in pairwise(statuses))


def test_the_door_switch_follows_the_door():
    samples = Host("door@10s+5s", door_switch=True).run(30)
    assert [sample.uptime_ms // 1000 for sample in samples if sample.door_open] == [*range(11, 16)]


@pytest.mark.parametrize(
    ("fan", "heater", "push_g"), [(0, 0, 0), (0.5, 0, 1), (1, 0, 4), (1, 0.5, 4 * 298 / 368)]
)
def test_the_jet_pushes_on_the_tray(fan, heater, push_g):
    samples = Host().run(1200, fan=fan, heater=heater)[-600:]
    assert mean(grams(samples)) == pytest.approx(push_g, abs=0.06)


def test_the_batch_comes_and_goes_with_the_loaded_flag():
    host = Host("knock@3s", "lifted-tray@5s+1s", mass_g=400)
    still = {"fan": 0.0, "heater": 0.0}
    samples = host.run(1, **still) + host.run(5, loaded=True, **still) + host.run(1, **still)
    assert grams(samples) == pytest.approx([0, 400, 550, 400, -350, 400, 0], abs=0.3)


def test_humidity_falls_with_heat_and_rises_with_a_batch_and_a_shut_vent():
    host = Host()
    assert host.sample.humidity == pytest.approx(0.5, abs=0.01)
    empty = host.run(900)[-1].humidity
    loaded = host.run(900, loaded=True)[-1].humidity
    shut = host.run(900, loaded=True, vent=0.0)[-1].humidity
    assert empty == pytest.approx(0.088, abs=0.005)
    assert empty + 0.03 < loaded < shut - 0.03
