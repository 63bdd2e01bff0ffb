"""What keeps other sites, open in the same browser, away from the service. It holds whatever the authentication."""

import re
from collections.abc import Sequence
from ipaddress import ip_address

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from .keys import RULE

HEADERS = {
    "content-security-policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
    ),
    "x-frame-options": "DENY",
    "x-content-type-options": "nosniff",
    "cross-origin-opener-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
    "referrer-policy": "same-origin",
    "cache-control": "no-store",
}


class Guard:
    """ASGI middleware that refuses unknown host names and requests from other origins, and adds `HEADERS`."""

    def __init__(self, app: ASGIApp, hosts: Sequence[str], origins: Sequence[str]) -> None:
        self.app, self.hosts, self.origins = app, {"localhost", *map(_name, hosts)}, set(origins)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)

        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS)
            await send(message)

        return await (self._refusal(scope) or self.app)(scope, receive, with_headers)

    def _refusal(self, scope: Scope) -> JSONResponse | None:
        headers = Headers(scope=scope)
        # A site can point its own name at this address (DNS rebinding), but cannot make its name an address.
        name, own = _name(headers.get("host", "")), (scope.get("server") or [None])[0]
        if name not in self.hosts and name != own and not _is_address(name):
            fix = "If it is this server's, add it with create_service(hosts=[...]) or `agency serve --allow-host`."
            return JSONResponse({"detail": f"The host name {name[:100]!r} is not allowed. {fix}"}, 403)
        if not self._from_here(scope, headers):
            fix = "To let a site of yours in, name it in create_service(origins=[...])."
            return JSONResponse({"detail": f"Requests from other sites are refused. {fix}"}, 403)
        # The router would split at it, and so read the id "a/result" as the result of the task "a".
        if b"%2f" in (scope.get("raw_path") or b"").lower():
            return JSONResponse({"detail": f"The path holds an encoded slash. {RULE}"}, 404)
        return None

    def _from_here(self, scope: Scope, headers: Headers) -> bool:
        origin, site = headers.get("origin"), headers.get("sec-fetch-site")
        if origin in self.origins:
            return True
        if site is None:  # Not a browser, or plain HTTP, where a browser names the origin of all but harmless requests.
            return origin is None or origin.partition("://")[2] == headers.get("host")
        follows_a_link = scope["method"] == "GET" and headers.get("sec-fetch-dest") == "document"
        return site in ("same-origin", "none") or follows_a_link


def _name(host: str) -> str:
    return re.sub(r":\d*$", "", host).strip("[]").lower()


def _is_address(name: str) -> bool:
    try:
        ip_address(name)
    except ValueError:
        return False
    return True
