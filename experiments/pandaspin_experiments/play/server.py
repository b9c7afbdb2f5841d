"""The routes behind the page of `pandaspin serve`.

A game's state is made from the person's view alone, so it holds no card that they may not know.
The handlers run one at a time, on the event loop: the games share their agents.
"""

from collections.abc import Collection
from typing import Any

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from pandaspin_agents import Agent
from pandaspin_env import Move, PandaSpinError
from pandaspin_env.render.drawing import table_svg
from pandaspin_env.render.phrases import bet_words, printable

from . import PAGES
from .guard import SameOrigin, read_object
from .lobby import Lobby
from .prompts import answer_words, question_words
from .rules import rules_in_brief
from .session import PERSON, Sitting


def make_app(lobby: Lobby, adviser: Agent, pause: float, names: Collection[str]) -> Starlette:
    """`names` are the host names that the server answers to, besides addresses."""

    async def page(request: Request) -> Response:
        return FileResponse(PAGES / "play.html")

    async def setup(request: Request) -> Response:
        first = lobby.first
        view = first.game.view(first.seat)
        return JSONResponse(
            {
                "agents": list(lobby.agents),
                "opponents": first.opponents,
                "abilities": view.ability is not None,
                "variant": view.variant,
                "mandates": list(first.game.edition.to_dict()["animals"]),
                "rules": rules_in_brief(first.game.edition),
                "pause": pause,
            }
        )

    async def begin(request: Request) -> Response:
        return JSONResponse({"key": lobby.open(await read_object(request))}, 201)

    async def game(request: Request) -> Response:
        if request.method == "DELETE":
            lobby.close(request.path_params["key"])
            return JSONResponse({})
        return _state(lobby.find(request.path_params["key"]), request)

    async def move(request: Request) -> Response:
        data = await read_object(request)
        sitting = lobby.find(request.path_params["key"])
        if data.get("made", sitting.moves_made) != sitting.moves_made:
            raise HTTPException(409, "the game has moved on, perhaps in another tab")
        sitting.play(Move.parse(data.get("move", "")))
        return _state(sitting, request)

    async def advance(request: Request) -> Response:
        await read_object(request)
        sitting = lobby.find(request.path_params["key"])
        sitting.advance()
        return _state(sitting, request)

    async def hint(request: Request) -> Response:
        return JSONResponse({"move": str(lobby.find(request.path_params["key"]).hint(adviser))})

    async def record(request: Request) -> Response:
        sitting = lobby.find(request.path_params["key"])
        if sitting.game.to_move is not None:
            raise HTTPException(403, "a record shows every card, so it waits for the game's end")
        download = {"content-disposition": 'attachment; filename="pandaspin-game.json"'}
        return JSONResponse(sitting.record(), headers=download)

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
            Mount("/pages", StaticFiles(directory=PAGES)),
        ],
        middleware=[Middleware(SameOrigin, names)],
        exception_handlers={HTTPException: _refuse, PandaSpinError: _refuse},
    )


def _state(sitting: Sitting, request: Request) -> Response:
    game, legal = sitting.game, sitting.legal_moves()
    view = game.view(sitting.seat)
    hand = {card.name for card in view.seats[sitting.seat].hand}
    names = ["" if name == PERSON else name for name in sitting.names]

    def offer(move: Move) -> dict[str, Any]:
        return {
            "move": str(move),
            "words": answer_words(move, view, game.edition),
            "cards": [card for card in move.cards if card in hand],
            "kind": _kind(move),
        }

    return JSONResponse(
        {
            "picture": table_svg(view, names=names, narrow="narrow" in request.query_params),
            "seat": sitting.seat,
            "to_move": game.to_move,
            "made": sitting.moves_made,
            "question": question_words(view, legal) if legal else None,
            "moves": [offer(move) for move in legal],
            "log": sitting.log,
            "seen": sitting.seen,
        }
    )


def _kind(move: Move) -> str | None:
    """What the page suggests that the cards can make."""
    if move.symbols:
        return "heralds as water" if move.bet else "a herald as a symbol"
    if move.verb == "play":
        return move.cards[0]
    return bet_words(move.bet) if move.bet else None


async def _refuse(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return JSONResponse({"error": error.detail}, error.status_code, error.headers)
    return JSONResponse({"error": printable(str(error))}, 400)
