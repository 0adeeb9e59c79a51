"""The page's own few routes. They are no API, and change with the static files."""

import json
from collections.abc import Callable, Iterator
from functools import partial
from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import PurePath
from typing import Any

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Mount, Route

from ulmus._apps.page.desk import Desk
from ulmus._apps.page.refusals import Stale, Unclear
from ulmus._apps.page.views import VIEWS
from ulmus._phrases import capitalized

# Python's own table of types reads Windows's registry, which may call a script plain text.
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
_TYPES |= {".svg": "image/svg+xml"}
_CACHED = {"Cache-Control": "private, max-age=3600"}
# Far more than the page sends: the bytes hold the numbers of 100,000 rows.
MOST_ACTION_BYTES, MOST_ACTION_DEPTH = 2**20, 8


def make_app(desk: Desk, token: str) -> Starlette:
    static = dict(_contents(files(__package__) / "static"))

    async def file(request: Request) -> Response:
        name = request.path_params.get("name", "index.html")
        if name not in static:
            raise HTTPException(404)
        return Response(static[name], media_type=_TYPES.get(PurePath(name).suffix))

    def state(_: Request) -> Response:
        return _reply(desk.poll, "Ulmus cannot go on.")

    def view(request: Request) -> Response:
        if (show := VIEWS.get(request.path_params["name"])) is None:
            raise HTTPException(404)
        return _reply(partial(desk.view, show, request.query_params), "That cannot be shown.")

    async def act(request: Request) -> Response:
        details = await _details(request)
        title = "Not written." if details.get("action") == "write" else "That was not saved."
        return await run_in_threadpool(_reply, partial(desk.act, details), title)

    def picture(request: Request) -> Response:
        try:
            content = desk.screen.cards.picture(**request.path_params)
        except ValueError:
            raise HTTPException(404) from None
        return Response(content, media_type="image/jpeg", headers=_CACHED)

    routes = [
        Route("/", file),
        Route("/state", state),
        Route("/act", act, methods=["POST"]),
        Route("/view/{name}", view),
        Route("/picture/{column:int}/{position:int}/{size}", picture),
        Route("/{name:path}", file),
    ]
    return Starlette(routes=[Mount(f"/{token}", routes=routes)])


def _contents(folder: Traversable, start: str = "") -> Iterator[tuple[str, bytes]]:
    for own in folder.iterdir():
        if own.is_dir():
            yield from _contents(own, f"{start}{own.name}/")
        else:
            yield start + own.name, own.read_bytes()


async def _details(request: Request) -> dict[str, Any]:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MOST_ACTION_BYTES:
            raise HTTPException(413)
    try:
        details = json.loads(body)
    except (ValueError, RecursionError):
        raise HTTPException(400) from None
    if not isinstance(details, dict) or _is_too_deep(details):
        raise HTTPException(400)
    return details


def _is_too_deep(details: dict[str, Any]) -> bool:
    level: list[Any] = [details]
    for _ in range(MOST_ACTION_DEPTH):
        parts = (own.values() if isinstance(own, dict) else own for own in level)
        level = [own for part in parts for own in part if isinstance(own, dict | list)]
    return bool(level)


def _reply(work: Callable[[], Any], failure: str) -> Response:
    try:
        return _json(work())
    except Stale as stale:
        detail = "Another tab or window had moved on, so this one has caught up. Answer again."
        return _json({"title": failure, "detail": detail, "state": stale.state}, 409)
    except Unclear as unclear:
        return _json({"unclear": unclear.question}, 422)
    except (ValueError, OSError) as error:
        status = 507 if isinstance(error, OSError) else 400
        return _json({"title": failure, "detail": _sentence(error)}, status)


def _json(content: Any, status: int = 200) -> Response:
    """In ASCII, which can also spell a file's name that is not Unicode."""
    return Response(json.dumps(content, allow_nan=False), status, media_type="application/json")


def _sentence(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        return f"{error.strerror}. Mend that, and try again."
    return capitalized(str(error))
