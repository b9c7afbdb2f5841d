"""The games of a server: it begins them, and finds them again."""

import secrets
from collections.abc import Mapping
from dataclasses import replace
from itertools import count, islice
from typing import Any

from starlette.exceptions import HTTPException

import pandaspin_agents
from pandaspin_agents.registry import is_built_in
from pandaspin_env import Game, Move, SettingError
from pandaspin_env.errors import unknown

from ..options import SessionOptions
from ..recorded import rewound, saved_sources, seat_names, stand_ins
from ..roster import PERSON, Roster
from ..session import Session
from .games import OpenGame
from .kept import GameFolder
from .threads import result_of, started

MAX_OPEN = 64  # games in memory. Any other is read from its file when it is asked for.
LISTED = 50
_CHOICES = ("players", "opponents", "abilities", "variant", "mandate")


class Lobby:
    """Opens and finds games.

    Args:
        options: What the server was started with.
        first: The game that they describe.
        roster: The only agents that a page may choose.
        reviewer: The agent that reviews a finished game.
        folder: Where the games are kept.
    """

    def __init__(
        self,
        options: SessionOptions,
        first: Session,
        roster: Roster,
        reviewer: str,
        folder: GameFolder,
    ) -> None:
        self.options, self.first, self.roster, self.reviewer = options, first, roster, reviewer
        self.folder = folder
        self._open: dict[str, OpenGame] = {}  # the one that was used last comes last
        self._dealt = count()

    async def begin(self, choices: Mapping[str, Any], owner: str) -> str:
        """Begin a game, and return its key. With no choices, it is as the server was started."""
        return self._hold(await result_of(started(lambda: self._deal(choices, owner)))).key

    async def find(self, key: str) -> OpenGame:
        """The game with this key, or an error 404."""
        if key in self._open and self._open[key].file.changed:
            del self._open[key]
        if key in self._open:
            return self._hold(self._open[key])
        return self._hold(await result_of(started(lambda: self._load(key))))

    def listed(self, owner: str | None) -> list[dict[str, str]]:
        """The latest games that this browser has played in, or with None anybody."""
        games = (each for each in self.folder.played() if owner in (None, each.get("owner")))
        return [{n: str(each.get(n)) for n in ("key", "words")} for each in islice(games, LISTED)]

    def _hold(self, opened: OpenGame) -> OpenGame:
        opened = self._open[opened.key] = self._open.pop(opened.key, opened)
        if len(self._open) > MAX_OPEN:
            del self._open[next(iter(self._open))]
        return opened

    def _deal(self, choices: Mapping[str, Any], owner: str) -> OpenGame:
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
            seed = None if seed is None else seed + next(self._dealt)
            game = Game(seed=seed, **settings)
        if opponents is None:
            opponents = first.opponents[: None if game.players == first.game.players else 1]
        agents = self.roster.make(opponents, seed, game.edition)
        seat, key = min(first.seat, game.players - 1), secrets.token_urlsafe(12)
        notes = first.now.stand_ins if moves else ()
        session = Session(game, seat, opponents, agents, moves, self.roster.sources, notes)
        file = self.folder.new(key)
        opened = OpenGame(key, owner, session, file, options.adviser, self.reviewer, seed)
        opened.go_to(session.now, session.now)
        return opened

    def _check(self, opponents: object) -> None:
        if not isinstance(opponents, list):
            raise SettingError("opponents must be a list of names")
        for name in opponents:
            if not isinstance(name, str) or name not in self.roster:
                raise SettingError(unknown("agent", name, self.roster))

    def _load(self, key: str) -> OpenGame:
        if (found := self.folder.find(key)) is None:
            raise HTTPException(404, "this server does not have that game")
        file, record = found
        served = record["served"]
        seed = served.get("seed")
        game, moves = rewound(record, None, seed)
        opponents = seat_names(record, game.players)
        seat = opponents.index(PERSON) if PERSON in opponents else 0
        del opponents[seat]
        sources = saved_sources(record, opponents)
        agents = {  # a file must not be able to run code that the command line has not named
            name: pandaspin_agents.make(source, seed, game.edition)
            for name, source in sources.items()
            if is_built_in(source) or source in self.roster.sources.values()
        }
        session = Session(game, seat, opponents, agents, moves, sources, stand_ins(record))
        if not served.get("result_shown"):
            session.now = replace(session.now, round_end=None)
        owner = str(served.get("owner"))
        return OpenGame(key, owner, session, file, self.options.adviser, self.reviewer, seed)
