"""Reads each instrument in a thread of its own, so that a tick only looks at what has come in."""

import asyncio
import math
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

from dryd.api import Channel, Instrument, Problem, Readings
from dryd.config import ChosenInstrument
from dryd.tick.guards import describe

RETRY_S = 2.0
SHORTEST_READ_S = 0.02  # one that answers at once must not keep the interpreter from the tick
PATIENCE = 3  # times its longest-lived reading, after which a call is given up
LEAST_PATIENCE_S = 10.0
CLOSE_S = 1.0


class Reading(NamedTuple):
    value: float | None
    expires_s: float  # a None keeps that of the last value, so that it tells how long none came


class Reader:
    """Its thread only ever replaces `_latest` and `_error` whole, so neither needs a lock."""

    def __init__(self, chosen: ChosenInstrument, clock: Callable[[], float]) -> None:
        self._chosen = chosen
        self._clock = clock
        self._latest: dict[str, Reading] = {}
        self._error: str | None = None
        longest_s = max(channel.expires_after_s for channel in chosen.channels.values())
        self._patience_s = max(PATIENCE * longest_s, LEAST_PATIENCE_S)
        self._stopping = False
        self._cancel: Callable[[], object] = lambda: None
        self.thread = threading.Thread(target=lambda: asyncio.run(self._serve()), daemon=True)

    def start(self) -> None:
        now_s = self._clock()
        self._latest = {
            key: Reading(None, now_s + channel.expires_after_s)
            for key, channel in self._chosen.channels.items()
        }
        self.thread.start()

    def stop(self) -> None:
        self._stopping = True
        with suppress(RuntimeError):  # its loop has ended already
            self._cancel()

    def readings(self, now_s: float) -> Readings:
        return {
            self._chosen.channels[key]: value
            for key, (value, expires_s) in self._latest.items()
            if value is not None and now_s < expires_s
        }

    def problem(self, now_s: float) -> Problem | None:
        channels, latest = self._chosen.channels, self._latest
        lost = [channels[key].name for key, reading in latest.items() if now_s >= reading.expires_s]
        if not lost:
            return None
        cause = f" ({error})" if (error := self._error) else ""
        return Problem(
            "instrument_lost",
            f"The instrument {self._chosen.name!r} gives no reading of {', '.join(lost)}{cause}. "
            "Check its power and its cable. A run goes on without it.",
        )

    async def _serve(self) -> None:
        loop, task = asyncio.get_running_loop(), asyncio.current_task()
        assert task is not None
        self._cancel = lambda: loop.call_soon_threadsafe(task.cancel)
        with suppress(asyncio.CancelledError):
            while not self._stopping:
                await self._until_it_fails()
                await asyncio.sleep(0 if self._stopping else RETRY_S)

    async def _until_it_fails(self) -> None:
        instrument: Instrument | None = None
        try:
            instrument = self._chosen.plugin.build(self._chosen.options)
            async with asyncio.timeout(self._patience_s):
                await instrument.open()
            while not self._stopping:
                await self._read(instrument)
                await asyncio.sleep(SHORTEST_READ_S)
        except TimeoutError as error:
            self._error = str(error) or "it does not answer"
        except BaseException as error:  # even a SystemExit, or a cancellation of its own
            self._error = describe(error)
        if instrument is not None:
            with suppress(BaseException):
                async with asyncio.timeout(CLOSE_S):
                    await instrument.close()

    async def _read(self, instrument: Instrument) -> None:
        async with asyncio.timeout(self._patience_s):
            values = await instrument.read()
        now_s, latest = self._clock(), dict(self._latest)
        for key, value in values.items():
            if key not in latest:
                raise ValueError(f"it read {key!r}, which is not one of its channels")
            if value is not None and math.isfinite(value):
                life_s = self._chosen.channels[key].expires_after_s
                latest[key] = Reading(float(value), now_s + life_s)
            else:
                latest[key] = Reading(None, latest[key].expires_s)
        self._latest, self._error = latest, None


class Instruments:
    def __init__(self, chosen: Sequence[ChosenInstrument], clock: Callable[[], float]) -> None:
        self.chosen = chosen
        self.channels = [channel for each in chosen for channel in each.channels.values()]
        self._clock = clock
        self._readers = [Reader(each, clock) for each in chosen]
        self._problems: dict[Reader, Problem] = {}

    def start(self) -> None:
        for reader in self._readers:
            reader.start()

    def readings(self) -> Readings:
        found: dict[Channel, float] = {}
        for reader in self._readers:
            found.update(reader.readings(self._clock()))
        return found

    @property
    def alarms(self) -> tuple[Problem, ...]:
        return tuple(self._problems.values())

    def review(self, tell: Callable[[str, str], None]) -> None:
        """Tell once of each failure, and once of each recovery."""
        for reader, chosen in zip(self._readers, self.chosen, strict=True):
            if problem := reader.problem(self._clock()):
                if reader not in self._problems:
                    tell("alarm", problem.message)
                self._problems[reader] = problem
            elif self._problems.pop(reader, None):
                tell("cleared", f"The instrument {chosen.name!r} is being read again.")

    def close(self) -> None:
        """One that is stuck is left behind: its thread cannot keep the process alive."""
        for reader in self._readers:
            reader.stop()
        for reader in self._readers:
            if reader.thread.is_alive():
                reader.thread.join(CLOSE_S / len(self._readers))
