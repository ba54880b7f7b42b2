import asyncio
import time

import pytest
from pydantic import ValidationError

from dryd.api import Hello, Inhibit
from dryd.registry import installed
from dryd_plugins.devices.simulator import SimulatorOptions
from testbed.board_host import answer


async def opened(**options):
    plugin = installed().devices["simulator"]
    device = plugin.build(plugin.options(**{"speed": "max"} | options))
    await device.open()
    return device


async def drive(device, seconds):
    for _ in range(seconds):
        sample = (await device.receive())[-1]
        await device.send(answer(sample))
    return sample


async def test_it_waits_for_the_host_and_moves_on_without_a_command():
    device = await opened()
    hello, first = await device.receive()
    await asyncio.sleep(0.02)
    again, second = await device.receive()
    assert isinstance(hello, Hello)
    assert (again, first.uptime_ms, second.uptime_ms) == (hello, 1000, 2000)
    assert (await drive(device, 5)).heater == 0.25
    assert not any(device.dropped().values())


async def test_each_simulator_is_another_boot():
    assert len({(await drive(await opened(), 1)).boot_id for _ in range(3)}) == 3


async def test_it_never_runs_faster_than_its_speed():
    device, start_s = await opened(speed=200), time.monotonic()
    await drive(device, 21)
    assert time.monotonic() - start_s >= 0.099


async def test_a_cancelled_wait_loses_no_second():
    device = await opened(speed=0.01)
    await device.receive()
    with pytest.raises(TimeoutError):
        await asyncio.wait_for(device.receive(), 0.01)
    assert device.board.time_s == 1


async def test_other_tasks_get_a_turn_at_full_speed():
    device = await opened()
    other = asyncio.create_task(asyncio.sleep(0))
    await drive(device, 100)
    assert other.done()


async def test_board_time_goes_on_while_the_cable_is_pulled():
    device = await opened(inject="cable-pulled@10s+15min")
    await drive(device, 10)
    with pytest.raises(OSError, match="unplugged"):
        await device.receive()
    await device.close()
    with pytest.raises(OSError, match="unplugged"):
        await device.open()
    await device.open()
    _, sample = await device.receive()
    assert sample.uptime_ms == 911_000
    assert Inhibit.NO_COMMAND in sample.inhibits


async def test_a_closed_device_gives_nothing():
    device = await opened()
    await device.close()
    with pytest.raises(OSError, match="not connected"):
        await device.receive()


def test_options_read_text_and_survive_storage():
    options = SimulatorOptions(
        speed="MAX",
        mass_g="1,5 kg",
        moisture_db="80 % wb",
        plant={"gain_c": "100", "air_lag_s": "200", "dead_time_s": "10"},
    )
    assert (options.speed, options.mass_g, options.plant.gain_c) == ("max", 1500, 100)
    assert options.moisture_db == pytest.approx(4)
    assert SimulatorOptions.model_validate_json(options.model_dump_json()) == options


@pytest.mark.parametrize(
    "bad",
    [
        {"speed": 0},
        {"speed": float("nan")},
        {"probes": 5},
        {"thickness_mm": 0},
        {"inject": ["probe-out=2@1s"], "probes": 1},
        {"plant": {"gain_c": 100, "air_lag_s": 0, "dead_time_s": 10}},
    ],
)
def test_impossible_options_are_refused_by_name(bad):
    with pytest.raises(ValidationError) as caught:
        SimulatorOptions(**bad)
    assert caught.value.errors()[0]["loc"][0] == next(iter(bad))
