"""The routes behind the page of `pandaspin serve`.

Agents think in threads. All else runs on the event loop, and never waits for an agent.
"""

import json
import logging
import re
import secrets
from collections.abc import Collection, Mapping
from html import escape
from pathlib import Path
from string import Template
from typing import Any
from urllib.parse import quote

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import FileResponse, HTMLResponse, Response
from starlette.routing import Route

from pandaspin_env import Move, PandaSpinError
from pandaspin_env.formats.names import CARD_NAMES
from pandaspin_env.render.phrases import capital, printable
from pandaspin_env.render.rules import mandate_words

from ...errors import ILLEGAL, AgentError
from .. import SHARED_PAGES
from ..rules import rules_in_brief
from ..session import Moment
from .games import STAND_IN, OpenGame, choices_of
from .guard import SameOrigin, read_object
from .lobby import Lobby
from .state import state_of
from .threads import result_of, started

AGENT_FAILED = 424
_OWNER, _YEAR = "pandaspin-player", 365 * 24 * 3600  # a cookie, and its seconds
_LEVELS = {
    "easy": "mostly makes the obvious move",
    "medium": "plans, but often slips",
    "hard": "plays well, and rarely slips",
}
_FILES = {
    path.name: path
    for folder in (SHARED_PAGES, Path(__file__).with_name("pages"))
    for path in folder.iterdir()
}
# Not the system's table, which on some Windows machines calls a script text/plain.
_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}
_CARD = re.compile("|".join(CARD_NAMES))


def make_app(lobby: Lobby, pause: float, names: Collection[str], shared: bool) -> Starlette:
    """Make the web application.

    Args:
        lobby: The games.
        pause: Seconds that the page waits before each opponent's turn.
        names: The host names that the server answers to, besides addresses.
        shared: Other machines can reach it, so a browser is told of its own games only.
    """

    async def find(request: Request) -> OpenGame:
        return await lobby.find(request.path_params["key"])

    async def finished(request: Request, what: str) -> OpenGame:
        if (opened := await find(request)).session.game.to_move is not None:
            raise HTTPException(403, f"a {what} shows every card, so it waits for the game's end")
        return opened

    async def page(request: Request) -> Response:
        path = _FILES.get(request.path_params.get("name", "play.html"))
        if path is None or path.suffix not in _TYPES:
            raise HTTPException(404, "there is no such page")
        return FileResponse(path, media_type=_TYPES[path.suffix])

    async def setup(request: Request) -> Response:
        edition = lobby.first.game.edition
        offers = {
            "agents": list(lobby.roster),
            "levels": {n: words for n, words in _LEVELS.items() if lobby.roster.sources[n] == n},
            "stand_in": STAND_IN,
            "mandates": mandate_words(edition),
            "rules": rules_in_brief(edition),
            "pause": pause,
        }
        return _json(choices_of(lobby.first) | offers)

    async def games(request: Request) -> Response:
        owner = request.cookies.get(_OWNER, "")[:40] or secrets.token_urlsafe(12)
        if request.method != "POST":
            listed = started(lambda: lobby.listed(owner if shared else None))
            return _json({"games": await result_of(listed)})
        answer = _json({"key": await lobby.begin(await read_object(request), owner)}, 201)
        answer.set_cookie(_OWNER, owner, _YEAR, httponly=True, samesite="strict")
        return answer

    async def game(request: Request) -> Response:
        return _state(await find(request), request)

    async def move(request: Request) -> Response:
        data, opened = await read_object(request), await find(request)
        _check_fresh(opened.session.now, data)
        opened.play(Move.parse(data.get("move", "")))
        return _state(opened, request)

    async def advance(request: Request) -> Response:
        data, opened = await read_object(request), await find(request)
        told = len(opened.session.now.log)
        # A reload or a second tab asks for the same turn again, and must not skip the next.
        if data.get("told", told) == told:
            await opened.advance(bool(data.get("stand_in")))
        return _state(opened, request)

    async def go_on(request: Request) -> Response:
        data, opened = await read_object(request), await find(request)
        opened.leave_result(data.get("round"))
        return _state(opened, request)

    async def hint(request: Request) -> Response:
        opened = await find(request)
        _check_fresh(now := opened.session.now, request.query_params)
        return _json({"move": str(await result_of(started(lambda: opened.hint(now))))})

    async def record(request: Request) -> Response:
        opened = await finished(request, "record")
        download = {
            "content-disposition": f"attachment; filename*=UTF-8''{quote(opened.file.name)}"
        }
        return _json(opened.session.record(), headers=download)

    async def review(request: Request) -> Response:
        html = await result_of(started((await finished(request, "review")).review))
        # The page's script is inline, and the page states the rest of its policy itself.
        return HTMLResponse(html, headers={"content-security-policy": "frame-ancestors 'none'"})

    return Starlette(
        routes=[
            Route("/", page),
            Route("/pages/{name}", page),
            Route("/api/setup", setup),
            Route("/api/games", games, methods=["GET", "POST"]),
            Route("/api/games/{key}", game),
            Route("/api/games/{key}/move", move, methods=["POST"]),
            Route("/api/games/{key}/advance", advance, methods=["POST"]),
            Route("/api/games/{key}/go-on", go_on, methods=["POST"]),
            Route("/api/games/{key}/hint", hint),
            Route("/api/games/{key}/record", record),
            Route("/api/games/{key}/review", review),
        ],
        middleware=[Middleware(SameOrigin, names)],
        exception_handlers={HTTPException: _refuse, PandaSpinError: _refuse},
    )


def _check_fresh(now: Moment, data: Mapping[str, Any]) -> None:
    if str(data.get("made", now.moves_made)) != str(now.moves_made):
        raise HTTPException(409, "the game has moved on, perhaps in another tab")


def _state(opened: OpenGame, request: Request) -> Response:
    return _json(state_of(opened, "narrow" in request.query_params))


def _json(data: Any, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    """In ASCII, as a name from the command line may hold a byte that is not UTF-8."""
    return Response(json.dumps(data), status, headers, "application/json")


async def _refuse(request: Request, error: Exception) -> Response:
    message, status, headers = printable(str(error)), 400, None
    if isinstance(error, HTTPException):
        message, status, headers = printable(error.detail), error.status_code, error.headers
    elif isinstance(error, AgentError):
        logging.getLogger(__name__).warning("pandaspin serve: %s", message)
        # An agent's error may tell its cards, and the refusal of its move lists its legal ones.
        message, status = _CARD.sub("a card", "".join(message.partition(ILLEGAL)[:2])), AGENT_FAILED
    if "text/html" not in request.headers.get("accept", ""):
        return _json({"error": message}, status, headers)
    page = Template(_FILES["refusal.html"].read_text(encoding="utf-8"))
    key = quote(request.path_params.get("key", ""), errors="replace")
    return HTMLResponse(page.substitute(reason=escape(capital(message)), key=key), status, headers)
