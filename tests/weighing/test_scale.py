from dataclasses import replace

import numpy as np
import pytest

from dryd.api import Sample, ScaleCalibration
from dryd.weighing.scale import SETTLE_S, Scale, net_mass_g
from dryd_plugins.devices.simulator.sensors import SCALE
from testbed.board_host import Host

CALIBRATION = ScaleCalibration(zero_counts=1000, counts_per_g=10, push_g=8)


def test_the_push_goes_with_fan_squared_and_air_density():
    assert net_mass_g(2080.0, 1.0, 25.0, CALIBRATION) == pytest.approx(100)
    masses_g = net_mass_g(
        np.full(2, 2000.0), np.array([0, 0.5]), np.array([25, 99.54]), CALIBRATION
    )
    assert masses_g == pytest.approx([100, 100 - 8 * 0.25 * 0.8], abs=1e-3)


def test_nothing_is_read_while_the_fan_changes_speed_or_without_counts():
    scale, sample = Scale(CALIBRATION), Sample(1, 0, (), fan=1.0, load_counts=2080)
    assert scale.read(0, sample, 25.0) == pytest.approx(100)
    slower = replace(sample, fan=0.5, load_counts=2020)
    assert scale.read(1, slower, 25.0) is None
    assert scale.read(1 + SETTLE_S, slower, 25.0) == pytest.approx(100)
    assert scale.read(20, replace(slower, load_counts=None), 25.0) is None


def test_weighing_pauses_correct_a_wrong_push_despite_a_knock():
    host, scale = Host("knock@975s+4s"), Scale(replace(SCALE, push_g=1.0))
    errors_g = []
    for second in range(1, 2100):
        host.control(60, loaded=True, weighing_pause=second % 240 == 0)
        mass_g = scale.read(second, host.sample, host.sample.probes[0].temperature_c)
        if mass_g is not None and not host.sample.fan_paused:
            errors_g.append(mass_g - host.dryer.batch.mass_g)
    assert np.median(errors_g[:200]) > 2.5
    assert abs(np.median(errors_g[-200:])) < 0.3
