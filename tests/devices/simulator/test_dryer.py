from dataclasses import replace
from math import exp

import pytest

from dryd_plugins.devices.simulator import SimulatorOptions, preset
from dryd_plugins.devices.simulator.dryer import Dryer
from dryd_plugins.devices.simulator.interlocks import Outputs
from testbed.board_host import Host


def test_the_preset_is_the_true_plant():
    assert replace(preset().model, tunings={}, rmse_c=0) == SimulatorOptions().plant


def test_at_full_fan_it_is_the_papers_transfer_function():
    dryer = Dryer(SimulatorOptions().plant)
    dryer.fan = 1.0
    for second in range(1, 600):
        dryer.step(Outputs(0.3, 1.0, 1.0, True), {})
        assert dryer.air_c == pytest.approx(25 + 42 * (1 - exp(-max(second - 25, 0) / 76.4)))


@pytest.mark.parametrize(
    ("inject", "outputs", "rise_c"),
    [
        ([], {}, 35),
        (["dead-heater@1min"], {}, 0),
        (["door=2@1min+forever"], {}, 17.5),
        (["door@1min"], {}, 35),
        (["wet-load=5@1min"], {}, 30),
        (["mains-sag@1min"], {}, 35 * 0.81),
        (["mains-swell=5%@1min"], {}, 35 * 1.05**2),
        ([], {"fan": 0.5}, 35 / 0.6),
        ([], {"vent": 0.0}, 35 / 0.52),
    ],
)
def test_steady_rise_at_a_quarter_power(inject, outputs, rise_c):
    host = Host(*inject)
    host.run(1800, **outputs)
    assert host.dryer.air_c - 25 == pytest.approx(rise_c, abs=0.01)


def test_the_air_pays_for_the_water_that_evaporates():
    host = Host(mass_g=100, thickness_mm=2)
    host.run(1500)
    missing_j = 0
    for _ in range(10_000):
        host.run(1, loaded=True)
        missing_j += (60 - host.dryer.air_c) * 2100 / 140
    assert missing_j == pytest.approx(2400 * (100 - host.dryer.batch.mass_g), rel=0.01)
    assert host.dryer.batch.mass_g < 12
