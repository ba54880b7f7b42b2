"""The daemon's HTTP server. Whatever goes wrong in it, the dryer is still controlled."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from functools import partial

from aiohttp import web
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest

from dryd.api import Json
from dryd.config import Listener
from dryd.daemon.controls import Controls
from dryd.web import access
from dryd.web.api import Api
from dryd.web.assets import Assets
from dryd.web.child import Child
from dryd.web.downloads import Downloads
from dryd.web.feed import Feed
from dryd.web.metrics import metrics_registry
from dryd.web.sign_in import Token

MOST_CONNECTIONS = 256  # so that files are left for the board's port and the log
IDLE_CONNECTION_S = 30.0
# aiohttp's complaints quote the request, which may hold the token.
UNHEARD = logging.Logger("dryd.web", logging.CRITICAL + 1)


class _Refusal(asyncio.Protocol):
    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        transport.close()


class Site:
    def __init__(self, controls: Controls) -> None:
        self.token = Token(controls.folder)
        self.metrics_port: int | None = None
        self._controls = controls
        self._registry = metrics_registry(controls)
        self._scraping = asyncio.Lock()
        self._child = Child()
        self._feed = Feed(controls)
        self._downloads = Downloads(controls.folder)

    async def open(self, stack: AsyncExitStack) -> None:
        controls, settings = self._controls, self._controls.config.web
        if settings.metrics:
            self.metrics_port = await self._listen(stack, self._app(), settings.metrics, "metrics")
        app, assets = self._app(), Assets(self._child)
        app.middlewares.append(access.signed_in(self.token))
        app.add_routes(
            [
                web.get("/", assets.serve, name="index"),
                web.get("/static/{name}", assets.serve, name="static", allow_head=False),
                web.get("/downloads/{ticket}", self._downloads.serve, name="download"),
                web.post("/api/runs/{run_id}/{kind:report|csv|weighings}", self._downloads.order),
                *Api(controls, self._feed, self._child).routes(),
            ]
        )
        stack.callback(self._child.close)
        stack.callback(self._downloads.close)
        if port := await self._listen(stack, app, settings, "web"):
            controls.announce(port, partial(self._links, port))
        stack.callback(asyncio.create_task(self._feed.broadcast()).cancel)
        stack.callback(self._feed.dismiss_viewers)

    async def _links(self, port: int, renew: bool) -> Json:
        if renew:
            await asyncio.to_thread(self.token.renew)
            self._feed.dismiss_viewers()
            self._downloads.withdraw()
        settings = self._controls.config.web
        address = settings.listen
        hosts = [f"[{address}]" if address.version == 6 else str(address)]
        if address.is_unspecified:
            loopback = "[::1]" if address.version == 6 else "127.0.0.1"
            hosts = [*(settings.hosts or [access.local_name()]), loopback]
        elif not address.is_loopback:
            hosts = [*settings.hosts, *hosts]
        return {
            "links": [f"http://{host}:{port}/#token={self.token.text}" for host in hosts],
            "port": port,
            "metrics_port": self.metrics_port,
            "loopback_only": address.is_loopback,
            "kept": self.token.kept,
        }

    def _app(self) -> web.Application:
        controls = self._controls
        app = web.Application(
            middlewares=[
                access.plain_errors(controls),
                access.same_site(controls.config.web.hosts),
            ],
            client_max_size=access.MAX_BODY_BYTES,
        )
        app.on_response_prepare.append(access.add_headers)
        app.router.add_get("/metrics", self._metrics, name="metrics")
        return app

    async def _metrics(self, request: web.Request) -> web.Response:
        async with self._scraping:
            await asyncio.sleep(0)  # a sample waits for one scrape, not for all that came at once
            body = generate_latest(self._registry)
        return web.Response(body=body, headers={"Content-Type": CONTENT_TYPE_PLAIN_0_0_4})

    async def _listen(
        self, stack: AsyncExitStack, app: web.Application, where: Listener, alarm: str
    ) -> int | None:
        runner = web.AppRunner(
            app,
            access_log=None,
            logger=UNHEARD,
            shutdown_timeout=0.5,
            keepalive_timeout=IDLE_CONNECTION_S,
            auto_decompress=False,
        )
        await runner.setup()
        stack.push_async_callback(runner.cleanup)
        server = runner.server
        assert server is not None

        def connect() -> asyncio.Protocol:
            return server() if len(server.connections) < MOST_CONNECTIONS else _Refusal()

        try:
            listener = await asyncio.get_running_loop().create_server(
                connect, str(where.listen), where.port, backlog=64
            )
        except OSError as error:
            what = "The page and the metrics are" if alarm == "web" else "The metrics' own port is"
            self._controls.warn(
                alarm,
                f"{what} off: cannot listen on {where.listen} port {where.port} "
                f"({error.strerror}). Choose another under `web:` in the config.",
            )
            return None
        stack.callback(listener.close)
        return int(listener.sockets[0].getsockname()[1])


@asynccontextmanager
async def http_server(controls: Controls) -> AsyncIterator[None]:
    async with AsyncExitStack() as stack:
        try:
            await Site(controls).open(stack)
        except Exception as error:
            controls.warn("web", f"The page is off: {error!r}. Reinstalling dryd may mend it.")
        yield
