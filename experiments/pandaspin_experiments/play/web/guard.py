"""What a server checks before it looks at a request, and the headers that go with every answer."""

import ipaddress
import json
from collections.abc import Collection
from typing import Any
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_BODY = 4096
_HEADERS = {
    "content-security-policy": "default-src 'self'; base-uri 'none'; frame-ancestors 'none'",
    "x-content-type-options": "nosniff",
    "cache-control": "no-store",
}


class SameOrigin:
    """Refuse a request that a page from elsewhere has made."""

    def __init__(self, app: ASGIApp, names: Collection[str]) -> None:
        self.app, self.names = app, {name.lower() for name in names}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        app = self.app
        if scope["type"] == "http" and (reason := self.refusal(scope)):
            app = JSONResponse({"error": reason}, 403)
        await app(scope, receive, send_with_headers)

    def refusal(self, scope: Scope) -> str | None:
        """Why the request is refused, or None."""
        headers = Headers(scope=scope)
        host = headers.get("host", "")
        if not self.answers_to(host):
            return "this server does not answer to that host name"
        own = (f"http://{host}", f"https://{host}")
        foreign = headers.get("sec-fetch-site") in ("cross-site", "same-site")
        # A link from elsewhere may open the page, and no more.
        if headers.get("origin", own[0]) not in own or (foreign and scope["path"] != "/"):
            return "requests from other origins are refused"
        return None

    def answers_to(self, host: str) -> bool:
        """A stranger can point a name of theirs at this machine, so only our own are known."""
        try:
            name = urlsplit(f"//{host}").hostname or ""
            return name in self.names or bool(ipaddress.ip_address(name))
        except ValueError:
            return False


async def read_object(request: Request) -> dict[str, Any]:
    """The request's JSON object. A form on another page cannot send that type."""
    if request.headers.get("content-type", "").partition(";")[0].strip() != "application/json":
        raise HTTPException(415, "the request must be application/json")
    body = b""
    try:
        async for chunk in request.stream():
            body += chunk
            if len(body) > MAX_BODY:
                raise HTTPException(413, f"a request may hold {MAX_BODY:,} bytes")
        data = json.loads(body)
    except (ValueError, RecursionError, ClientDisconnect):
        data = None
    if not isinstance(data, dict):
        raise HTTPException(400, "the request must be a JSON object")
    return data
