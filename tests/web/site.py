"""The daemon's server in this process, and a client for it."""

import json
from contextlib import asynccontextmanager

import aiohttp

from dryd.daemon.controls import Controls
from dryd.web.server import http_server
from tests.daemon.rig import Board


class Client:
    def __init__(self, session, link):
        self.session = session
        self.base, self.token = link.split("#token=")

    def request(self, method, path, signed=True, headers=(), **keywords):
        headers = ({"Authorization": f"Bearer {self.token}"} if signed else {}) | dict(headers)
        return self.session.request(method, self.base + path, headers=headers, **keywords)

    async def status(self, method, path, **keywords):
        async with self.request(method, path, **keywords) as reply:
            return reply.status

    async def call(self, path, body=None):
        """The JSON of a success, or the text of a refusal."""
        async with self.request("GET" if body is None else "POST", path, json=body) as reply:
            return await reply.json() if reply.ok else await reply.text()


async def next_update(reply):
    return json.loads((await reply.content.readuntil(b"\n\n")).removeprefix(b"data: "))


@asynccontextmanager
async def served(rig, **web):
    if rig.service is None:
        await rig.start(Board(), web={"port": 0} | web, link_timeout=300)
    connector = aiohttp.TCPConnector(limit=0)
    async with (
        http_server(Controls(rig.service)),
        aiohttp.ClientSession(connector=connector) as session,
    ):
        yield Client(session, (await rig.do("page"))["links"][0])
