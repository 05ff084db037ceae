"""Rejects cross-site requests. Clients such as curl send no Origin header, and are accepted."""

import re

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_REQUEST_BYTES = 2**20
REQUEST_TOO_LARGE_MESSAGE = (
    "The request body exceeds 1 MiB. For a long text, use `kinsense tag FILE`."
)

# Any port, so that an SSH tunnel works.
_LOOPBACK_HOST_PATTERN = re.compile(r"(localhost|127\.0\.0\.1|\[::1\])(:\d{1,5})?", re.IGNORECASE)
_SECURITY_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
    "Cache-Control": "no-cache",
}


class SecurityMiddleware:
    """Rejects cross-site and oversized requests, and adds security headers to every response."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_SECURITY_HEADERS)
            await send(message)

        rejection = _build_rejection(Headers(scope=scope)) if scope["type"] == "http" else None
        await (rejection or self._app)(scope, receive, send_with_headers)


def _build_rejection(headers: Headers) -> JSONResponse | None:
    host = headers.get("host", "")
    # Blocks DNS rebinding: the browser sends the other site's name as the Host.
    if not _LOOPBACK_HOST_PATTERN.fullmatch(host):
        return JSONResponse({"detail": "The Host header must be 127.0.0.1 or localhost."}, 403)
    server_origin = f"http://{host}"
    origin, fetch_site = headers.get("origin", server_origin), headers.get("sec-fetch-site", "none")
    if origin != server_origin or fetch_site not in ("none", "same-origin"):
        detail = "Cross-site requests are forbidden. Type the server's URL into the address bar."
        return JSONResponse({"detail": detail}, 403)
    if int(headers.get("content-length", 0)) > MAX_REQUEST_BYTES:
        return JSONResponse({"detail": REQUEST_TOO_LARGE_MESSAGE}, 413)
    return None
