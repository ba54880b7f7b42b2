"""Ends the process when a tick hangs, and tells the next one which plugin was to blame."""

import faulthandler
import os
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import FrameType

LIMIT_S = 2.0
# Where a dump shows that the tick had entered a plugin of each kind.
CALLERS = {
    "estimator": (("guards.py", "call"),),
    "controller": (("guards.py", "control"), ("guards.py", "take_over"), ("guards.py", "report")),
    "step": (("recipe_program.py", "direct"), ("recipe_program.py", "save")),
}


class Watchdog:
    """`with watchdog:` round a tick. A timer signal needs no thread, and costs a microsecond."""

    def __init__(self) -> None:
        self._limit_s = 0.0

    def __enter__(self) -> None:
        if self._limit_s:
            signal.setitimer(signal.ITIMER_REAL, self._limit_s)

    def __exit__(self, *exception: object) -> None:
        if self._limit_s:
            signal.setitimer(signal.ITIMER_REAL, 0)

    @contextmanager
    def installed(self, dump: Path | None) -> Iterator[None]:
        """The stack goes to `dump`, or to standard error. The signal's default action follows."""
        descriptor = (
            os.open(dump, os.O_CREAT | os.O_WRONLY | os.O_TRUNC, 0o660) if dump else os.dup(2)
        )
        alarm = signal.signal(signal.SIGALRM, signal.SIG_DFL)
        faulthandler.register(signal.SIGALRM, descriptor, all_threads=False, chain=True)
        suspend = signal.signal(signal.SIGTSTP, _suspend)
        self._limit_s = LIMIT_S
        try:
            yield
        finally:
            self._limit_s = 0.0
            signal.signal(signal.SIGTSTP, suspend)
            faulthandler.unregister(signal.SIGALRM)
            signal.signal(signal.SIGALRM, alarm)
            os.close(descriptor)


def _suspend(number: int, frame: FrameType | None) -> None:
    """Ctrl-Z in the middle of a tick is not a hang."""
    signal.setitimer(signal.ITIMER_REAL, 0)
    signal.raise_signal(signal.SIGSTOP)


def culprit(dump: str) -> str | None:
    """The kind of plugin that a dumped stack was in."""
    for line in dump.splitlines():
        for kind, callers in CALLERS.items():
            if any(f'tick/{file}"' in line and line.endswith(f" in {f}") for file, f in callers):
                return kind
    return None
