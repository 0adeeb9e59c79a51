"""Who may talk to the server, and what a browser may do with its replies.

Other users of the machine lack the token. Other sites in the user's browser lack it too, and are
also refused by their origin, or by their host name if they point it at this machine.
"""

import re
import secrets

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

# Any port: a tunnel may forward another one.
_LOOPBACK = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d+)?")
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",  # the address holds the token
    "X-Content-Type-Options": "nosniff",
}
_REFUSAL = "Open the whole address that ulmus annotate printed. It changes with every start."


class Guard:
    def __init__(self, app: ASGIApp, token: str) -> None:
        self._app, self._token = app, token.encode()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_HEADERS)
                headers.setdefault("Cache-Control", "no-store")
            await send(message)

        app = self._app if self._admits(scope) else PlainTextResponse(_REFUSAL, 403)
        await app(scope, receive, send_guarded)

    def _admits(self, scope: Scope) -> bool:
        headers = Headers(scope=scope)
        host = headers.get("host", "")
        token = scope["raw_path"][1:].partition(b"/")[0]
        return (
            _LOOPBACK.fullmatch(host) is not None
            and headers.get("origin", f"http://{host}") == f"http://{host}"
            and secrets.compare_digest(token, self._token)
        )
