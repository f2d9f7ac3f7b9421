"""What every request must pass, since the data are often confidential.

The token is the first part of every address, so pages, the WebSocket, uploads and downloads all
carry it. A cookie would also be sent to any other program on 127.0.0.1.
"""

import secrets
from dataclasses import dataclass

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from glmreport.app.files import MOST_BYTES, TOO_LARGE

_REFUSED = "Open the whole address that glmreport app printed in the terminal."


@dataclass(frozen=True)
class Guard:
    app: ASGIApp
    port: int
    token: str

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self.app(scope, receive, send)
        headers = Headers(scope=scope)
        if refusal := self._refusal(scope, headers):
            if scope["type"] == "websocket":
                return await send({"type": "websocket.close", "code": 1008})
            return await PlainTextResponse(*refusal)(scope, receive, send)

        async def with_policies(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_policies(headers["host"]))
            await send(message)

        return await self.app({**scope, "root_path": f"/{self.token}"}, receive, with_policies)

    def _refusal(self, scope: Scope, headers: Headers) -> tuple[str, int] | None:
        host, token = headers.get("host"), scope["path"][1:].partition("/")[0]
        reading = scope["type"] == "http" and scope["method"] in ("GET", "HEAD")
        origin = f"http://{host}"
        if (
            host not in (f"127.0.0.1:{self.port}", f"localhost:{self.port}")
            or headers.get("origin", origin if reading else None) != origin
            or not secrets.compare_digest(token.encode(), self.token.encode())
        ):
            return _REFUSED, 403
        if scope["type"] == "http" and not reading:  # an upload, refused before any of it is read
            size = headers.get("content-length", "")
            if "transfer-encoding" in headers or not size.isdecimal() or int(size) > MOST_BYTES:
                return TOO_LARGE, 413
        return None


def _policies(host: str) -> dict[str, str]:
    """The browser loads nothing from elsewhere, runs no inline script, and keeps no copy."""
    return {
        "content-security-policy": (
            f"default-src 'self'; connect-src 'self' ws://{host}; img-src 'self' data:; "
            "style-src 'self' 'unsafe-inline'; frame-ancestors 'none'; form-action 'none'; "
            "base-uri 'none'"
        ),
        "referrer-policy": "same-origin",
        "x-content-type-options": "nosniff",
        "cache-control": "no-store",
    }
