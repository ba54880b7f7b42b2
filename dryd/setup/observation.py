"""Observes a board for a few seconds: through its daemon, or directly if it has none."""

import asyncio
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from pydantic import TypeAdapter

from dryd.api import BOARD, Capabilities, Command, Device, Hello, Json, Sample

SAMPLES = 5
POLL_S = 0.25
SILENCE_S = 5.0
"""How long to wait for a sample, if no config says."""


@dataclass
class Observation:
    through_daemon: bool
    device: Capabilities = BOARD
    hello: Hello | None = None
    samples: list[Sample] = field(default_factory=list)
    dropped: dict[str, int] = field(default_factory=dict)  # by the host, while observing
    error: str | None = None  # why the link failed
    knocked: bool = False  # the board was sent one frame that it had to drop
    status: Json = None  # the daemon's latest

    @property
    def wanted(self) -> int:
        """Only the board's samples are sure to differ, and to come within seconds."""
        return SAMPLES if self.device == BOARD else 1

    def add(self, sample: Sample) -> None:
        if not self.samples or sample != self.samples[-1]:
            self.samples.append(sample)

    def count_drops(self, before: dict[str, int], now: dict[str, int]) -> None:
        self.dropped = {reason: count - before.get(reason, 0) for reason, count in now.items()}


def watch(status: Callable[[], Json], silence_s: float) -> Observation:
    """Follow a daemon's status. It may skip samples, so gaps between these mean nothing."""
    first = status()
    seen = Observation(True, Capabilities(**first["capabilities"]), status=first)
    silence_s = max(silence_s, seen.device.silence_s)
    before, heard_s = seen.status["dropped_frames"], time.monotonic()
    hellos, samples = TypeAdapter(Hello), TypeAdapter(Sample)
    while len(seen.samples) < seen.wanted and time.monotonic() - heard_s < silence_s:
        time.sleep(POLL_S)
        now = seen.status = status()
        seen.count_drops(before, now["dropped_frames"])
        if now["hello"] and now["sample"]:
            count = len(seen.samples)
            seen.hello = hellos.validate_python(now["hello"])
            seen.add(samples.validate_python(now["sample"]))
            if len(seen.samples) > count:
                heard_s = time.monotonic()
    for alarm in seen.status["alarms"]:
        if alarm["code"] in ("link_lost", "wrong_board"):
            seen.error = alarm["message"]
    return seen


def _knock(sample: Sample) -> Command:
    """A command for another boot. The board cannot act on it, but counts it as dropped, which
    shows that the line from the host works."""
    return Command(sample.boot_id ^ 1, sample.uptime_ms, 0.0, 1.0, 1.0, False, 0.0)


async def listen(device: Device, silence_s: float, declared: Capabilities = BOARD) -> Observation:
    seen = Observation(False, declared)
    silence_s = max(silence_s, declared.silence_s)
    before: dict[str, int] = {}
    wanted = seen.wanted
    try:
        async with asyncio.timeout(silence_s) as silence:
            await device.open()
            while len(seen.samples) < wanted:
                for message in await device.receive():
                    if isinstance(message, Hello):
                        seen.hello = message
                    else:
                        seen.add(message)
                        silence.reschedule(asyncio.get_running_loop().time() + silence_s)
                # Another device might obey the frame that the board is sure to drop.
                if seen.samples and not seen.knocked and declared == BOARD:
                    before = dict(device.dropped())  # the port may have opened in mid-frame
                    await device.send(_knock(seen.samples[-1]))
                    seen.knocked, wanted = True, len(seen.samples) + SAMPLES - 1
    except TimeoutError:
        pass
    except OSError as error:
        seen.error = str(error)
    finally:
        seen.count_drops(before, dict(device.dropped()))
        await device.close()
    return seen
