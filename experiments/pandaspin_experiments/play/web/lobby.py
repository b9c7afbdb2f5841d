"""The games that a server has open."""

import asyncio
import secrets
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from functools import cached_property
from itertools import count
from typing import Any, TypeVar

from starlette.exceptions import HTTPException

from pandaspin_agents import Agent
from pandaspin_env import Game, Move, SettingError
from pandaspin_env.errors import unknown

from ..options import SessionOptions
from ..recorded import rewound
from ..replay.replays import Replay
from ..replay.review import Reviewer
from ..roster import PERSON, Roster, made
from ..session import Session

MAX_GAMES = 64
IDLE_SECONDS = 3600  # after this long, a game may give way to a new one
_CHOICES = ("players", "opponents", "abilities", "variant", "mandate")

Result = TypeVar("Result")


def choices_of(session: Session) -> dict[str, Any]:
    """What a page would choose for another game like this one."""
    record = session.game.record()
    return {
        "players": record["players"],
        "opponents": session.opponents,
        "abilities": record["abilities"],
        "variant": record["variant"],
        "mandate": record.get("mandates"),
    }


async def _in_thread(job: Callable[..., Result], *arguments: Any) -> Result:
    """In a daemon thread. A pool's thread would keep Ctrl-C waiting for an agent that hangs."""
    future: Future[Result] = Future()

    def run() -> None:
        try:
            future.set_result(job(*arguments))
        except BaseException as error:
            future.set_exception(error)

    future.set_running_or_notify_cancel()
    threading.Thread(target=run, daemon=True).start()
    return await asyncio.wrap_future(future)


class OpenGame:
    """A session on a server. It has agents of its own, so a slow one delays no other game."""

    def __init__(self, session: Session, adviser: str, reviewer: str, seed: int | None) -> None:
        self.session, self.choices, self.used = session, choices_of(session), time.monotonic()
        self._adviser, self._reviewer, self._seed = adviser, reviewer, seed
        self._review: str | None = None
        self._locks: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def in_thread(self, job: Callable[..., Result], *arguments: Any) -> Result:
        """Run a job that asks an agent. Calls of the same job wait for each other."""
        try:
            async with self._locks[job.__name__]:
                return await _in_thread(job, *arguments)
        except asyncio.CancelledError:  # by Ctrl-C, where uvicorn would print a traceback
            raise HTTPException(503, "the server has stopped") from None

    @cached_property
    def adviser(self) -> tuple[str, Agent]:
        """The name and the agent that gives hints."""
        return self.agent(self._adviser)

    def agent(self, entry: str) -> tuple[str, Agent]:
        """A new agent for this game, with its name."""
        return made(entry, self._seed, self.session.game.edition)

    def review(self, back: str) -> str:
        """The page that reviews the person's moves, with all hands shown."""
        if self._review is None:
            session = self.session
            game, moves = rewound(session.record(), None)
            names = ["you" if name == PERSON else name for name in session.names]
            reviewer = Reviewer(*self.agent(self._reviewer))
            seat = session.seat
            replay = Replay(game, moves, names, reviewer=reviewer, reviewed=[seat], reader=seat)
            self._review = replay.page(back)
        return self._review


class Lobby:
    """Opens and finds games.

    Args:
        options: What the server was started with.
        first: The game that they describe.
        roster: The only agents that a page may choose.
        reviewer: The agent that reviews a finished game.
    """

    def __init__(
        self, options: SessionOptions, first: Session, roster: Roster, reviewer: str
    ) -> None:
        self.options, self.first, self.roster, self.reviewer = options, first, roster, reviewer
        self._games: dict[str, OpenGame] = {}
        self._opened = count()

    async def open(self, choices: Mapping[str, Any]) -> str:
        """Begin a game, and return its key. With no choices, it is as the server was started."""
        opened = await _in_thread(self._deal, choices)
        if len(self._games) >= MAX_GAMES:
            self._make_room()
        key = secrets.token_urlsafe(12)
        self._games[key] = opened
        return key

    def find(self, key: str) -> OpenGame:
        """The game with this key, or an error 404."""
        if key not in self._games:
            raise HTTPException(404, "this game is no longer open")
        self._games[key].used = time.monotonic()
        return self._games[key]

    def close(self, key: str) -> None:
        """Forget a game, if it is open."""
        self._games.pop(key, None)

    def _deal(self, choices: Mapping[str, Any]) -> OpenGame:
        for name in choices.keys() - set(_CHOICES):
            raise SettingError(unknown("setting", name, _CHOICES))
        options, first, seed = self.options, self.first, self.options.seed
        settings = options.game_settings()
        settings.update(choices, edition=first.game.edition)
        opponents = settings.pop("opponents", None)
        if opponents is not None:
            self._check(opponents)
        moves: list[Move] = []
        if options.resume and not choices:
            game, moves = rewound(first.record(), None, seed)
        else:
            if settings["players"] != options.players:
                settings["suits"] = None
            seed = None if seed is None else seed + next(self._opened)
            game = Game(seed=seed, **settings)
        if opponents is None:
            opponents = first.opponents[: None if game.players == first.game.players else 1]
        agents = self.roster.make(opponents, seed, game.edition)
        seat = min(first.seat, game.players - 1)
        session = Session(game, seat, opponents, agents, moves, self.roster.sources)
        return OpenGame(session, options.adviser, self.reviewer, seed)

    def _check(self, opponents: object) -> None:
        if not isinstance(opponents, list):
            raise SettingError("opponents must be a list of names")
        for name in opponents:
            if not isinstance(name, str) or name not in self.roster:
                raise SettingError(unknown("agent", name, self.roster))

    def _make_room(self) -> None:
        """Close the game that would be missed least: first one that the person never moved in."""
        stale = time.monotonic() - IDLE_SECONDS
        spare = [
            (bool(now.moves_made), opened.used, key)
            for key, opened in self._games.items()
            if not (now := opened.session.now).moves_made
            or now.game.to_move is None
            or opened.used < stale
        ]
        if not spare:
            raise HTTPException(429, f"{MAX_GAMES} games are in play here; try again later")
        self.close(min(spare)[-1])
