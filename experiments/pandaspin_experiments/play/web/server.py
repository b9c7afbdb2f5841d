"""The routes behind the page of `pandaspin serve`.

Agents think in threads. All else runs on the event loop, and never waits for an agent.
"""

import json
import logging
import re
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import FileResponse, HTMLResponse, Response
from starlette.routing import Route

import pandaspin_agents
from pandaspin_env import Move, PandaSpinError
from pandaspin_env.formats.names import CARD_NAMES
from pandaspin_env.render.phrases import printable

from ...errors import ILLEGAL, AgentError
from .. import SHARED_PAGES
from ..rules import rules_in_brief
from ..session import Moment
from .guard import SameOrigin, read_object
from .lobby import Lobby, OpenGame, choices_of
from .state import state_of

STAND_IN = "heuristic"
"""The agent that may take a turn for an opponent that has failed."""
AGENT_FAILED = 424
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


def make_app(lobby: Lobby, pause: float, names: Collection[str]) -> Starlette:
    """Make the web application.

    Args:
        lobby: The games.
        pause: Seconds that the page waits before each opponent's turn.
        names: The host names that the server answers to, besides addresses.
    """

    def find(request: Request) -> OpenGame:
        return lobby.find(request.path_params["key"])

    def finished(request: Request, what: str) -> OpenGame:
        if (opened := find(request)).session.game.to_move is not None:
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
            "levels": [name for name in pandaspin_agents.LEVELS if name in lobby.roster],
            "stand_in": STAND_IN,
            "mandates": list(edition.to_dict()["animals"]),
            "rules": rules_in_brief(edition),
            "pause": pause,
        }
        return _json(choices_of(lobby.first) | offers)

    async def begin(request: Request) -> Response:
        return _json({"key": await lobby.open(await read_object(request))}, 201)

    async def game(request: Request) -> Response:
        if request.method == "DELETE":
            lobby.close(request.path_params["key"])
            return _json({})
        return _state(find(request), request)

    async def move(request: Request) -> Response:
        data, opened = await read_object(request), find(request)
        _check_fresh(opened.session.now, data)
        opened.session.play(Move.parse(data.get("move", "")))
        return _state(opened, request)

    async def advance(request: Request) -> Response:
        data, opened = await read_object(request), find(request)
        session = opened.session
        asked_at = data.get("told", len(session.now.log))

        def take_turn() -> None:
            # A reload or a second tab asks for the same turn again, and must not skip the next.
            if len(session.now.log) == asked_at:
                session.advance(opened.agent(STAND_IN) if data.get("stand_in") else None)

        await opened.in_thread(take_turn)
        return _state(opened, request)

    async def hint(request: Request) -> Response:
        opened = find(request)
        _check_fresh(now := opened.session.now, request.query_params)

        def advise() -> Move:
            return now.hint(*opened.adviser)

        return _json({"move": str(await opened.in_thread(advise))})

    async def record(request: Request) -> Response:
        download = {"content-disposition": 'attachment; filename="pandaspin-game.json"'}
        return _json(finished(request, "record").session.record(), headers=download)

    async def review(request: Request) -> Response:
        opened = finished(request, "review")
        html = await opened.in_thread(opened.review, f"../../../#{request.path_params['key']}")
        # The page's script is inline, and the page states the rest of its policy itself.
        return HTMLResponse(html, headers={"content-security-policy": "frame-ancestors 'none'"})

    return Starlette(
        routes=[
            Route("/", page),
            Route("/api/setup", setup),
            Route("/api/games", begin, methods=["POST"]),
            Route("/api/games/{key}", game, methods=["GET", "DELETE"]),
            Route("/api/games/{key}/move", move, methods=["POST"]),
            Route("/api/games/{key}/advance", advance, methods=["POST"]),
            Route("/api/games/{key}/hint", hint),
            Route("/api/games/{key}/record", record),
            Route("/api/games/{key}/review", review),
            Route("/pages/{name}", page),
        ],
        middleware=[Middleware(SameOrigin, names)],
        exception_handlers={HTTPException: _refuse, PandaSpinError: _refuse},
    )


def _check_fresh(now: Moment, data: Mapping[str, Any]) -> None:
    if str(data.get("made", now.moves_made)) != str(now.moves_made):
        raise HTTPException(409, "the game has moved on, perhaps in another tab")


def _state(opened: OpenGame, request: Request) -> Response:
    state = state_of(opened.session, "narrow" in request.query_params)
    return _json(state | {"choices": opened.choices})


def _json(data: Any, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    """In ASCII, as a name from the command line may hold a byte that is not UTF-8."""
    return Response(json.dumps(data), status, headers, "application/json")


async def _refuse(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return _json({"error": error.detail}, error.status_code, error.headers)
    message = printable(str(error))
    if not isinstance(error, AgentError):
        return _json({"error": message}, 400)
    logging.getLogger(__name__).warning("pandaspin serve: %s", message)
    # An agent's error may tell its cards, and the refusal of its move lists its legal ones.
    masked = _CARD.sub("a card", "".join(message.partition(ILLEGAL)[:2]))
    return _json({"error": masked}, AGENT_FAILED)
