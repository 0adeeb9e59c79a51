"""Listening on loopback, in a thread of its own."""

import errno
import secrets
import socket
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import uvicorn

from ulmus._apps.page.desk import Desk
from ulmus._apps.page.guard import Guard
from ulmus._apps.page.routes import make_app

_HOST = "127.0.0.1"
# A request gives up Python's lock dozens of times, and while a fit runs it waits this long each
# time to get it back. The default is 5 ms.
_SWITCH_SECONDS = 0.0002


@contextmanager
def serving(desk: Desk, port: int = 0) -> Iterator[str]:
    """Yield the page's address. Port 0 is any free one. Requests under way are finished."""
    token = secrets.token_urlsafe(18)
    app = Guard(make_app(desk, token), token)
    server = uvicorn.Server(
        uvicorn.Config(
            app, log_config=None, access_log=False, lifespan="off", ws="none", proxy_headers=False
        )
    )
    with _listening(port) as listener:
        address = f"http://{_HOST}:{listener.getsockname()[1]}/{token}/"
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        usual = sys.getswitchinterval()
        sys.setswitchinterval(_SWITCH_SECONDS)
        thread.start()
        try:
            yield address
        finally:
            server.should_exit = True
            sys.setswitchinterval(usual)
            thread.join()


def _listening(port: int) -> socket.socket:
    try:
        listener = socket.create_server((_HOST, port))
    except OSError as error:
        why = "is in use" if error.errno == errno.EADDRINUSE else "is not open to this user"
        raise ValueError(f"port {port} {why}. Choose another, or leave out --port.") from None
    # Otherwise a reply's body waits 40 ms for the browser to acknowledge its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
