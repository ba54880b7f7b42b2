"""Runs slow work in a niced child process, where it cannot delay a tick.

concurrent.futures' process pool would do this with threads in the daemon, which do delay it.
"""

import asyncio
import os
import pickle
import socket
import struct
import subprocess
import sys
from collections.abc import Callable
from typing import Any, TypeVar

from dryd.errors import BadInput, Failed

T = TypeVar("T")
SIZE = struct.Struct("<Q")


class ChildDied(Failed):
    """Something ended the child, so the job may well succeed in another."""


class Worker:
    """One child, started on first use and kept. Jobs are picklable callables, run in turn."""

    def __init__(self, quiet: bool = False) -> None:
        self._quiet = quiet
        self._turn = asyncio.Lock()
        self._child: subprocess.Popen[bytes] | None = None
        self._streams: tuple[asyncio.StreamReader, asyncio.StreamWriter] | None = None
        self._ended: list[subprocess.Popen[bytes]] = []

    async def run(self, job: Callable[[], T], timeout_s: float = 600) -> T:
        """Raises the job's own BadInput or Failed, and Failed for anything else."""
        request = pickle.dumps(job)
        async with self._turn:
            try:
                async with asyncio.timeout(timeout_s):
                    reader, writer = self._streams or await self._start()
                    writer.write(SIZE.pack(len(request)) + request)
                    (size,) = SIZE.unpack(await reader.readexactly(SIZE.size))
                    result, error = pickle.loads(await reader.readexactly(size))
            except TimeoutError:
                self.close()
                raise Failed(f"the job did not end within {timeout_s:g} s") from None
            except (OSError, EOFError) as lost:
                self.close()
                raise ChildDied("the process that ran the job died") from lost
            except asyncio.CancelledError:
                self.close()
                raise
        if error is not None:
            raise error
        return result  # type: ignore[no-any-return]

    async def _start(self) -> tuple[asyncio.StreamReader, asyncio.StreamWriter]:
        ours, theirs = socket.socketpair()
        with theirs:
            self._child = subprocess.Popen(  # noqa: ASYNC220 (asyncio's would start a thread)
                [sys.executable, "-P", "-m", __name__],
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL if self._quiet else None,
                start_new_session=True,
            )
        os.setpriority(os.PRIO_PROCESS, self._child.pid, 19)
        self._streams = await asyncio.open_unix_connection(sock=ours)
        return self._streams

    def close(self) -> None:
        """End the child. The next job starts another."""
        if self._streams:
            self._streams[1].close()
        if self._child:
            self._child.kill()
            self._ended.append(self._child)
        self._ended = [child for child in self._ended if child.poll() is None]
        self._child = self._streams = None


def _serve() -> None:
    with socket.socket(fileno=0) as link, link.makefile("rb") as requests:
        while header := requests.read(SIZE.size):
            request = requests.read(*SIZE.unpack(header))
            reply: tuple[Any, Exception | None]
            try:
                reply = (pickle.loads(request)(), None)
            except (BadInput, Failed) as error:
                reply = (None, error)
            except Exception as error:
                reply = (None, Failed(f"{type(error).__name__}: {error}"))
            answer = pickle.dumps(reply)
            link.sendall(SIZE.pack(len(answer)) + answer)


if __name__ == "__main__":
    _serve()
