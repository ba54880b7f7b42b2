"""The daemon's HTTP server. Whatever goes wrong in it, the dryer is still controlled."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

from aiohttp import web
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest

from dryd.api import Failed, Json
from dryd.config import Listener
from dryd.daemon.actions import action
from dryd.daemon.service import Service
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

_sites: dict[Service, "Site"] = {}


class _Refusal(asyncio.Protocol):
    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        transport.close()


class Site:
    def __init__(self, service: Service) -> None:
        self.token = Token(service.folder)
        self.metrics_port: int | None = None
        self._service = service
        self._registry = metrics_registry(service)
        self._scraping = asyncio.Lock()
        self._child = Child()
        self._feed = Feed(service)
        self._downloads = Downloads(service.folder)

    async def open(self, stack: AsyncExitStack) -> None:
        service, settings = self._service, self._service.config.web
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
                *Api(service, self._feed, self._child).routes(),
            ]
        )
        stack.callback(self._child.close)
        stack.callback(self._downloads.close)
        service.web_port = await self._listen(stack, app, settings, "web")
        stack.callback(asyncio.create_task(self._feed.broadcast()).cancel)
        stack.callback(self._feed.dismiss_viewers)

    async def sign_out_all(self) -> None:
        await asyncio.to_thread(self.token.renew)
        self._feed.dismiss_viewers()
        self._downloads.withdraw()

    def _app(self) -> web.Application:
        service = self._service
        app = web.Application(
            middlewares=[access.plain_errors(service), access.same_site(service.config.web.hosts)],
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
            self._service.warn(
                alarm,
                f"{what} off: cannot listen on {where.listen} port {where.port} "
                f"({error.strerror}). Choose another under `web:` in the config.",
            )
            return None
        stack.callback(listener.close)
        return int(listener.sockets[0].getsockname()[1])


@asynccontextmanager
async def http_server(service: Service) -> AsyncIterator[None]:
    async with AsyncExitStack() as stack:
        try:
            _sites[service] = Site(service)
            stack.callback(_sites.pop, service)
            await _sites[service].open(stack)
        except Exception as error:
            service.warn("web", f"The page is off: {error!r}. Reinstalling dryd may mend it.")
        yield


@action
async def _page(service: Service, renew: bool = False) -> Json:
    """The sign-in links. Only the daemon's Unix socket offers this action."""
    site, settings = _sites.get(service), service.config.web
    if site is None or service.web_port is None:
        raise Failed("the page is off: `dryd status` says why")
    if renew:
        await site.sign_out_all()
    address = settings.listen
    hosts = [f"[{address}]" if address.version == 6 else str(address)]
    if address.is_unspecified:
        loopback = "[::1]" if address.version == 6 else "127.0.0.1"
        hosts = [*(settings.hosts or [access.local_name()]), loopback]
    elif not address.is_loopback:
        hosts = [*settings.hosts, *hosts]
    return {
        "links": [f"http://{host}:{service.web_port}/#token={site.token.text}" for host in hosts],
        "port": service.web_port,
        "metrics_port": site.metrics_port,
        "loopback_only": address.is_loopback,
        "kept": site.token.kept,
    }
