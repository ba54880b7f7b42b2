"""A client for the live page's server."""

import json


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
