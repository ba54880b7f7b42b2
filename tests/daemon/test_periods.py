"""A device with any period is tuned, held and watched by the whole daemon."""

import pytest

from dryd.api import ThermalModel
from tests.devices.paced import PacedDevice

OVEN = ThermalModel(110, 200, 15, 30, 12, 0.3, 900)
HOLD = "estimator: gravimetric\nsteps:\n  - hold: 60 °C\n    for: 3 h\n"
FAULTS = {
    "dead-heater": "dead_heater",
    "probe-out": "dead_heater",
    "frozen-probe": "probe_frozen",
    "shorted-relay": "shorted_relay",
}


@pytest.mark.parametrize("period_s", [0.5, 3.0, 10.0])
async def test_it_is_tuned_holds_60_degrees_and_has_its_faults_found(rig, period_s):
    device = PacedDevice(period_s, model=OVEN)
    await rig.start(device, seconds=30)
    assert (await rig.autotune()).totals.outcome == "completed"
    supervisor = rig.service.dryer.supervisor
    for fault, code in FAULTS.items():
        await rig.run(HOLD, controller="mpc")
        await rig.advance(900)
        assert all(abs(air_c - 60) < 1 for _, air_c, _ in device.history[-round(400 / period_s) :])
        assert not rig.service.alarms
        device.faults.add(fault)
        await rig.until(lambda: supervisor.fault, at_most_s=600)
        assert supervisor.fault.code == code
        assert fault == "shorted-relay" or max(air_c for _, air_c, _ in device.history[-200:]) < 70
        device.faults.clear()
        await rig.advance(300)
        await rig.do("reset")
        await rig.advance(60)
