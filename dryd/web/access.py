"""Who may ask what, and what every answer tells the browser.

The token travels in a header and never in a cookie. A browser sends cookies by itself, and to
every port of a host, where another dryer or another program may listen.
"""

import socket
from ipaddress import ip_address
from urllib.parse import urlsplit

from aiohttp import web
from aiohttp.typedefs import Handler, Middleware

from dryd.api import BadInput, Failed
from dryd.daemon.controls import Controls
from dryd.web.sign_in import Token

MAX_BODY_BYTES = 200_000
EMPTY_STYLE = "'sha256-47DEQpj8HBSa+/TImW+5JCeuQeRkm5NMpJWZG3hSuFU='"  # plotly fills it by script
HEADERS = {
    "Content-Security-Policy": (
        f"default-src 'none'; script-src 'self'; style-src 'self' {EMPTY_STYLE}; img-src 'self'; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def local_name() -> str:
    """What phones on the same network call this machine, through mDNS."""
    return f"{socket.gethostname().lower().partition('.')[0]}.local"


def _host(request: web.Request) -> str:
    try:
        return (urlsplit(f"//{request.headers.get('Host', '')}").hostname or "").removesuffix(".")
    except ValueError:
        return ""


def _is_address(host: str) -> bool:
    try:
        ip_address(host)
    except ValueError:
        return False
    return True


def _is_loopback(host: str) -> bool:
    return host == "localhost" or (_is_address(host) and ip_address(host).is_loopback)


def _from_this_machine(request: web.Request) -> bool:
    """A proxy on this machine connects from loopback too, but on behalf of anyone."""
    proxied = "Forwarded" in request.headers or "X-Forwarded-For" in request.headers
    return _is_loopback(request.remote or "") and _is_loopback(_host(request)) and not proxied


def same_site(hosts: tuple[str, ...]) -> Middleware:
    """Another site can point a name of its own at this machine, but not make it an address."""
    local = local_name()
    names = {"localhost", socket.gethostname().lower(), local, local.removesuffix(".local"), *hosts}

    @web.middleware
    async def check(request: web.Request, handler: Handler) -> web.StreamResponse:
        host = _host(request)
        if host not in names and not _is_address(host):
            raise web.HTTPMisdirectedRequest(
                text="This dryer is not known by that name. Use its IP address, or add the name "
                "to `hosts` under `web:` in its config."
            )
        own = [f"{scheme}://{request.headers['Host']}" for scheme in ("http", "https")]
        if request.headers.get("Origin", own[0]) not in own:
            raise web.HTTPForbidden(text="Another site's page may not use this dryer.")
        return await handler(request)

    return check


def signed_in(token: Token) -> Middleware:
    """Only the page's own code, which holds no data, and the unguessable downloads are open."""

    @web.middleware
    async def check(request: web.Request, handler: Handler) -> web.StreamResponse:
        route = request.match_info.route.name
        is_open = route in ("index", "static", "download") or (
            route == "metrics" and _from_this_machine(request)
        )
        if not is_open and not token.admits(request.headers.get("Authorization", "")):
            raise web.HTTPUnauthorized(
                text="Sign in with the link that `dryd page` prints.",
                headers={"WWW-Authenticate": "Bearer"},
            )
        return await handler(request)

    return check


def plain_errors(controls: Controls) -> Middleware:
    @web.middleware
    async def explain(request: web.Request, handler: Handler) -> web.StreamResponse:
        try:
            return await handler(request)
        except web.HTTPRequestEntityTooLarge:
            text = f"The page takes at most {MAX_BODY_BYTES // 1000} kB at once."
            return web.Response(status=413, text=text)
        except (web.HTTPException, ConnectionError):
            raise
        except (BadInput, Failed) as error:
            return web.Response(status=400 if isinstance(error, BadInput) else 409, text=str(error))
        except Exception as error:
            # No traceback: on a terminal it would show local variables, and so the token.
            controls.log_error("page_failed", repr(error))
            return web.Response(status=500, text=f"the daemon failed: {error!r}")

    return explain


async def add_headers(request: web.Request, response: web.StreamResponse) -> None:
    response.headers["Server"] = "dryd"
    for name, value in HEADERS.items():
        response.headers.setdefault(name, value)
