import asyncio
import errno
import os
import sys
import tty

import pytest

from dryd.api import Sample
from dryd.board import Decoder, encode
from dryd_plugins.devices.serial import SerialDevice, SerialOptions
from testbed.board_host import answer

OPENER = """
import asyncio, sys
from dryd_plugins.devices.serial import SerialDevice, SerialOptions
asyncio.run(SerialDevice(SerialOptions(port=sys.argv[1])).open())
"""


def sample(second):
    return Sample(1, 1000 * second, ())


class Port:
    """The board's end of a pseudo-terminal, and a device on the other."""

    def __init__(self):
        self.board, self.host = os.openpty()
        tty.setraw(self.host)
        self.path = os.ttyname(self.host)
        self.device = SerialDevice(SerialOptions(port=self.path))

    def write(self, *parts):
        os.write(self.board, b"".join(p if isinstance(p, bytes) else encode(p) for p in parts))

    def unplug(self):
        if self.board is not None:
            os.close(self.board)
            os.close(self.host)
            self.board = None


@pytest.fixture
async def port():
    port = Port()
    await port.device.open()
    yield port
    await port.device.close()
    port.unplug()


async def test_messages_cross_both_ways(port):
    port.write(sample(1), sample(2))
    assert await port.device.receive() == [sample(1), sample(2)]
    command = answer(sample(2), heater=0.2573, fan=0.4881)  # the bytes CR, LF, XON and XOFF
    await port.device.send(command)
    assert Decoder().feed(await asyncio.to_thread(os.read, port.board, 100)) == [command]


async def test_damage_is_counted_and_the_stream_recovers(port):
    frame = encode(sample(3))
    flipped = frame[:4] + b"\xff" + frame[5:]
    port.write(sample(2), b"noise", flipped, frame[:-7], sample(2), sample(1), sample(4))
    assert await port.device.receive() == [sample(2), sample(4)]
    assert port.device.dropped() == {"corrupt": 3, "version": 0, "repeated": 1, "stale": 1}


async def test_a_cancelled_wait_keeps_half_a_frame(port):
    frame = encode(sample(1))
    port.write(frame[:10])
    with pytest.raises(TimeoutError):
        await asyncio.wait_for(port.device.receive(), 0.05)
    port.write(frame[10:])
    assert await port.device.receive() == [sample(1)]


async def test_what_was_buffered_before_opening_is_discarded(port):
    await port.device.close()
    port.write(sample(1))
    await port.device.open()
    port.write(sample(2))
    assert await port.device.receive() == [sample(2)]


async def test_unplugging_is_link_loss(port):
    waiting = asyncio.create_task(port.device.receive())
    await asyncio.sleep(0)
    port.unplug()
    with pytest.raises(OSError, match=r"was lost.*cable"):
        await waiting
    with pytest.raises(OSError, match="was lost"):
        await port.device.send(answer(sample(1)))


async def test_a_board_that_reads_nothing_is_link_loss_and_not_a_backlog(port):
    with pytest.raises(OSError, match="was lost"):
        for _ in range(20_000):
            await port.device.send(answer(sample(1)))


async def test_a_second_process_is_shut_out_through_any_path(port, tmp_path):
    (tmp_path / "alias").symlink_to(port.path)
    second = await asyncio.create_subprocess_exec(
        sys.executable, "-c", OPENER, tmp_path / "alias", stderr=asyncio.subprocess.PIPE
    )
    assert b"alias is in use by another process" in (await second.communicate())[1]
    port.write(sample(1))
    assert await port.device.receive() == [sample(1)]


async def test_closing_frees_the_port(port):
    other = SerialDevice(SerialOptions(port=port.path))
    with pytest.raises(OSError, match="in use"):
        await other.open()
    await port.device.close()
    await other.open()
    await other.close()


@pytest.mark.parametrize(
    ("name", "advice"),
    [("missing", "is not there.*cable"), ("file", "not a serial port"), ("", "not a serial port")],
)
async def test_a_wrong_path_says_what_to_check(tmp_path, name, advice):
    (tmp_path / "file").write_text("notes")
    device = SerialDevice(SerialOptions(port=str(tmp_path / name)))
    with pytest.raises(OSError, match=advice):
        await device.open()
    await device.close()


async def test_a_refusal_names_the_group(port, monkeypatch):
    def refuse(*arguments):  # file modes would not stop a test that runs as root
        raise OSError(errno.EACCES, "Permission denied")

    with monkeypatch.context() as patch, pytest.raises(OSError, match="dialout"):
        patch.setattr(os, "open", refuse)
        await port.device.open()
