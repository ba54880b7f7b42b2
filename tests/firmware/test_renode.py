"""The real image on an emulated STM32F407.

Emulated time moves only when a test moves it, so a loaded machine makes these slower, but cannot
make a command expire.
"""

import os
import select
import tty
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

import pytest

from dryd import paths
from dryd.api import Command, Fitted, ResetCause, Sample, ThermalModel
from dryd.board import Decoder, encode
from dryd.thermal.store import save_model
from testbed.lab import DRYD, NAME, eventually
from tests.firmware.emulator import CHIP_ID, INSTALL, PREFIX, emulator

pytestmark = pytest.mark.timeout(900)

HEATER, RELAY, COIL, FAN, VENT = 6, 4, 5, 8, 9  # on port C
POWER = (HEATER, RELAY, COIL, FAN, VENT)
SAFE = [0, 0, 0, 1, 1]
UNDEFINED_INSTRUCTION, ENDLESS_LOOP = 0xDE00, 0xE7FE
POWER_ON_FLAGS, WATCHDOG_AND_PIN_FLAGS = 0x0E000000, 0x24000000  # in RCC_CSR
TIM3_CCR1, FLASH_ACR = 0x40000434, 0x40023C00
PATIENCE_S = 120

seeds = count(1)


@pytest.fixture(scope="module")
def started(require, build, tmp_path_factory):
    own = PREFIX / "bin/renode"
    program = own if own.exists() else require("renode", INSTALL)
    with emulator(program, build("dryd.elf"), tmp_path_factory.mktemp("renode")) as renode:
        # Renode forgets the symbols at a reset.
        renode.python("tick_address = monitor.Machine.SystemBus.GetSymbolAddress('board_tick')")
        yield renode


@pytest.fixture
def renode(started):
    """Just reset, with the analogue heater output chosen."""
    started.python(f"dryer.relay = False; dryer.reset_flags = {POWER_ON_FLAGS}")
    started.monitor("machine Reset")
    return started


def has_open(pid, path):
    with suppress(FileNotFoundError):  # a file that was closed meanwhile
        return any(link.readlink() == path.resolve() for link in Path(f"/proc/{pid}/fd").iterdir())


def test_the_daemon_heats_through_the_board_until_it_is_killed(renode, lab):
    uptimes_ms = count(1000, 1000)

    def next_sample():
        """Run to just after the next sample, and let the daemon answer it."""
        uptime_ms = next(uptimes_ms)
        renode.run_for(1.05 if uptime_ms == 1000 else 1)
        return lab.wait_for(lambda status: (status["sample"] or {}).get("uptime_ms") == uptime_ms)

    lab.config.parent.mkdir(exist_ok=True)
    lab.config.write_text(f"device: {{port: {renode.port}}}\nlink_timeout: 300 s\nweb: {{port: 0}}")
    save_model(ThermalModel(100, 200, 10), paths.model_path(paths.dryer_dir(NAME)))
    with lab.log.open("w") as log:
        lab.daemon = lab.spawn(DRYD, "serve", stderr=log)
    # Opening a port discards what it had buffered, so the board must not speak earlier.
    lab.wait_for(lambda status: has_open(lab.daemon.pid, renode.port))

    hello = next_sample()["hello"]
    assert (hello["chip_id"], hello["hard_limit_c"]) == (CHIP_ID, 110)
    assert hello["fitted"] == Fitted.LOAD_CELL | Fitted.DOOR_SWITCH | Fitted.HUMIDITY
    assert hello["probes"] == ["2802000000000070", "2801000000000029"]

    sample = next_sample()["sample"]
    assert [probe["temperature_c"] for probe in sample["probes"]] == [24.5, 25.0625]
    assert (sample["load_counts"], sample["humidity"]) == (-123_456, 0.4321)
    assert renode.duties(HEATER, RELAY, COIL) == [0, 0, 0]

    lab.run("steps:\n  - hold: 60 C\n    for: 1 h\n")
    status = next(s for s in (next_sample() for _ in range(8)) if s["heater"] > 0.1)
    assert status["sample"]["contactor_closed"]
    assert not any(status["dropped_frames"].values())
    assert status["sample"]["dropped_frames"] == 0
    lab.kill_daemon()

    # The daemon's last command answered the latest sample, or at worst the one before.
    renode.run_for(1.5)
    heater, *others = renode.duties(*POWER)
    assert heater > 0.1
    assert others == [0, 1, 1, 1]
    renode.run_for(1.5)
    assert renode.duties(*POWER) == SAFE
    assert renode.evaluate(f"monitor.Machine.SystemBus.ReadDoubleWord({TIM3_CCR1})") == "0"


def test_the_flash_has_the_wait_state_that_a_sagging_supply_needs(renode):
    renode.run_for(0.01)
    assert int(renode.evaluate(f"monitor.Machine.SystemBus.ReadDoubleWord({FLASH_ACR})")) & 7 == 1


class Host:
    """Speaks to the board with no daemon."""

    def __init__(self, renode, line):
        self.renode, self.line, self.decoder = renode, line, Decoder()

    def first_messages(self, within_s):
        """The hello and the sample that follow a reset."""
        # Renode restarts its random numbers at a reset, which a real chip does not.
        self.renode.monitor(f"emulation SetSeed {next(seeds)}")
        self.renode.run_for(within_s)
        messages = []
        while not messages or not isinstance(messages[-1], Sample):
            assert select.select([self.line], [], [], PATIENCE_S)[0], "the board is silent"
            messages += self.decoder.feed(self.line.read(1000))
        return messages

    def heat(self, sample, heater):
        command = Command(sample.boot_id, sample.uptime_ms, heater, 0.5, 0.25, True, 90.0)
        self.line.write(encode(command))

        def closed():
            self.renode.run_for(0.01)
            return self.renode.duties(COIL) == [1]

        eventually(closed)


@pytest.fixture
def host(renode):
    with os.fdopen(os.open(renode.port, os.O_RDWR | os.O_NOCTTY), "r+b", buffering=0) as line:
        tty.setraw(line)  # which also discards what an earlier test left unread
        yield Host(renode, line)


@contextmanager
def sabotaged(renode, instruction):
    """The main loop meets this instruction at its next tick."""
    address = renode.evaluate("tick_address")
    original = renode.evaluate(f"monitor.Machine.SystemBus.ReadWord({address})")
    renode.monitor(f"sysbus WriteWord {address} {instruction}", "cpu ClearTranslationCache")
    try:
        yield
    finally:
        renode.monitor(f"sysbus WriteWord {address} {original}", "cpu ClearTranslationCache")


def test_a_fault_turns_the_outputs_off_at_once_and_ends_in_a_reset(renode, host):
    renode.run_for(0.01)
    assert renode.duties(*POWER) == SAFE
    hello, sample = host.first_messages(1.05)
    assert hello.reset_cause == ResetCause.POWER
    host.heat(sample, 0.6)
    assert renode.duties(*POWER) == pytest.approx([0.6, 0, 1, 0.5, 0.25], abs=0.051)

    with sabotaged(renode, UNDEFINED_INSTRUCTION):
        renode.run_for(0.002)
        assert renode.duties(*POWER) == SAFE
    renode.python(f"dryer.reset_flags = {WATCHDOG_AND_PIN_FLAGS}")
    hello, after = host.first_messages(1.6)
    assert hello.reset_cause == ResetCause.WATCHDOG
    assert (after.uptime_ms, after.contactor) == (1000, False)
    assert after.boot_id != sample.boot_id


def test_the_watchdog_ends_a_hung_loop_that_left_the_relay_on(renode, host):
    renode.python("dryer.relay = True; dryer.connect()")
    hello, sample = host.first_messages(1.05)
    assert Fitted.SOLID_STATE_RELAY in hello.fitted
    host.heat(sample, 1.0)

    with sabotaged(renode, ENDLESS_LOOP):
        renode.run_for(0.45)
        assert renode.duties(HEATER, RELAY, COIL) == [0, 1, 1]  # interrupts alone keep running
        renode.run_for(0.06)
        assert renode.duties(*POWER) == SAFE
