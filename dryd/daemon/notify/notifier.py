"""Sends notifications and heartbeats from child processes, so a dead service delays nothing."""

import asyncio
from collections import deque
from collections.abc import Callable
from functools import partial

from dryd.api import Failed, Problem
from dryd.config import Config
from dryd.daemon.notify import delivery
from dryd.daemon.worker import Worker
from dryd.tick.dryer import News

TITLES = {
    "fault": "fault",
    "alarm": "needs attention",
    "prompt": "waiting for you",
    "timed_out": "timed out",
    "suspended": "waiting for you",
    "finished": "finished",
}
MAX_WAITING = 20
RETRY_AFTER_S = (10, 60, 300, 0)
HEARTBEAT_S = 60.0


class Notifier:
    def __init__(self, dryer: str, config: Config) -> None:
        self._dryer = dryer
        self._config = config
        self._outboxes = [deque[tuple[str, News]](maxlen=MAX_WAITING) for _ in config.notify]
        self._wake = [asyncio.Event() for _ in config.notify]
        self._failing: set[str] = set()

    @property
    def alarms(self) -> tuple[Problem, ...]:
        if not self._failing:
            return ()
        text = f"Could not reach {', '.join(sorted(self._failing))} in the config."
        return (Problem("notify_failed", f"{text} Check that address and the network."),)

    def post(self, news: News, simulated: bool) -> None:
        if news.kind in TITLES:
            title = f"dryd {self._dryer}{' (simulated)' if simulated else ''}: {TITLES[news.kind]}"
            for outbox, wake in zip(self._outboxes, self._wake, strict=True):
                if (title, news) not in outbox:
                    outbox.append((title, news))
                wake.set()

    async def serve(self) -> None:
        """Each address has its own queue, so that a dead one holds up no other."""
        async with asyncio.TaskGroup() as tasks:
            for index in range(len(self._outboxes)):
                tasks.create_task(self._deliver_to(index))
            if self._config.heartbeat:
                tasks.create_task(self._beat(self._config.heartbeat.get_secret_value()))

    async def _deliver_to(self, index: int) -> None:
        url, outbox = self._config.notify[index].get_secret_value(), self._outboxes[index]
        worker = Worker(quiet=True)
        while await self._wake[index].wait():
            self._wake[index].clear()
            while outbox:
                title, news = outbox.popleft()
                job = partial(delivery.deliver, url, title, news.text, news.kind != "finished")
                for delay_s in RETRY_AFTER_S:
                    if await self._attempt(worker, job, f"notify address {index + 1}"):
                        break
                    worker.close()
                    await asyncio.sleep(delay_s)
            worker.close()

    async def _beat(self, url: str) -> None:
        worker = Worker(quiet=True)
        while True:
            await self._attempt(worker, partial(delivery.ping, url), "the heartbeat address")
            await asyncio.sleep(HEARTBEAT_S)

    async def _attempt(self, worker: Worker, job: Callable[[], bool], name: str) -> bool:
        try:
            sent = await worker.run(job, timeout_s=120)
        except Failed:
            sent = False
        (self._failing.discard if sent else self._failing.add)(name)
        return sent
