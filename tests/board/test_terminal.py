"""The serial device against the simulated dryer, over a real pseudo-terminal."""

import asyncio
import os
import signal
import sys
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import pytest

from dryd.api import BadInput, Fitted, Hello, Inhibit
from dryd.board.terminal import serve
from dryd_plugins.devices.serial import SerialDevice, SerialOptions
from dryd_plugins.devices.simulator import SimulatorDevice, SimulatorOptions
from testbed.board_host import answer


@pytest.fixture
def link(tmp_path):
    return tmp_path / "dryer"


@pytest.fixture
async def host(link):
    device = SerialDevice(SerialOptions(port=str(link)))
    yield device
    await device.close()


@asynccontextmanager
async def serving(link, *inject):
    """Yields the queue of ports announced after the first."""
    ports = asyncio.Queue()
    board = SimulatorDevice(SimulatorOptions(speed="max", inject=inject))
    task = asyncio.create_task(serve(board, link, ports.put_nowait))
    try:
        await ports.get()
        yield ports
    finally:
        task.cancel()
        with suppress(asyncio.CancelledError):
            await task


async def drive(host, seconds):
    samples = []
    while len(samples) < seconds:
        if not isinstance(message := (await host.receive())[-1], Hello):
            samples.append(message)
            await host.send(answer(message))
    return samples


async def test_it_heats_in_step_and_commands_expire_when_the_host_goes(link, host):
    async with serving(link):
        await host.open()
        samples = await drive(host, 600)
        assert samples[-1].probes[0].temperature_c == pytest.approx(60, abs=0.3)
        assert samples[-1].dropped_frames == sum(host.dropped().values()) == 0

        await host.close()
        await host.open()
        while Inhibit.NO_COMMAND not in getattr(last := (await host.receive())[-1], "inhibits", ()):
            pass
        assert (last.boot_id, last.contactor, last.fan) == (samples[0].boot_id, False, 1)
        assert (await drive(host, 3))[-1].heater == 0.25
    assert not link.is_symlink()


async def test_the_board_counts_noise_on_the_line(link, host):
    async with serving(link):
        await host.open()
        line = os.open(link, os.O_WRONLY | os.O_NOCTTY)
        os.write(line, b"AT\r\n")
        os.close(line)
        sample = (await drive(host, 5))[-1]
        assert (sample.dropped_frames, sample.heater) == (1, 0.25)


async def test_a_pulled_cable_takes_the_port_away_and_brings_it_back(link, host):
    async with serving(link, "cable-pulled@20s+1min") as ports:
        await host.open()
        with pytest.raises(OSError, match="was lost"):
            await drive(host, 25)
        assert await ports.get() == str(link.readlink())
        await host.open()
        assert (await drive(host, 1))[0].uptime_ms > 80_000


async def test_it_takes_neither_a_file_nor_a_running_simulators_link(link):
    other = SimulatorDevice(SimulatorOptions())
    async with serving(link):
        with pytest.raises(BadInput, match="already exists"):
            await serve(other, link, print)
        assert link.exists()
    link.write_text("notes")
    with pytest.raises(BadInput, match="already exists"):
        await serve(other, link, print)
    assert link.read_text() == "notes"


async def test_the_command_follows_a_killed_one_and_ends_cleanly(link, host):
    program = Path(sys.executable).with_name("dryd")
    for ending, code in (signal.SIGKILL, -signal.SIGKILL), (signal.SIGINT, 0):
        process = await asyncio.create_subprocess_exec(
            *(program, "simulator", "--speed", "max", "--link", link, "--option", "probes=3"),
            stdout=asyncio.subprocess.PIPE,
        )
        try:
            assert (await process.stdout.readline()).decode().strip() == str(link.readlink())
            await host.open()
            hello = (await host.receive())[0]
            assert (len(hello.probes), Fitted.SIMULATED in hello.fitted) == (3, True)
        finally:
            process.send_signal(ending)
            assert await process.wait() == code
    assert not link.is_symlink()


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (["--speed", "0"], "from 0.01"),
        (["--inject", "dor@1min"], "did you mean door"),
        (["--option", "probs=1"], "probes"),
        (["--option", "probes"], "needs a value"),
        (["--seed", "1", "--option", "seed=2"], "twice"),
    ],
)
def test_the_command_explains_bad_input(cli, arguments, advice):
    result = cli("simulator", *arguments)
    assert result.exit_code == 2
    assert advice in result.stderr
