"""The games that a server has open."""

import secrets
import time
from collections.abc import Mapping
from itertools import count
from typing import Any

from starlette.exceptions import HTTPException

from pandaspin_agents import Agent
from pandaspin_env import Game, SettingError
from pandaspin_env.errors import unknown

from .session import Sitting, SittingOptions

MAX_GAMES = 64
IDLE_SECONDS = 3600  # after this long, a game may give way to a new one
_CHOICES = ("players", "opponents", "abilities", "variant", "mandate")


class Lobby:
    def __init__(
        self, options: SittingOptions, first: Sitting, agents: Mapping[str, Agent]
    ) -> None:
        """`first` is the game that the options describe. A page may choose among `agents` only."""
        self.options, self.first, self.agents = options, first, agents
        self._games: dict[str, tuple[Sitting, float]] = {}
        self._opened = count()

    def open(self, choices: Mapping[str, Any]) -> str:
        """Begin a game, and return its key. With no choices, it is as the server was started."""
        sitting = self._sit(choices)
        if len(self._games) >= MAX_GAMES:
            self._make_room()
        key = secrets.token_urlsafe(12)
        self._games[key] = sitting, time.monotonic()
        return key

    def find(self, key: str) -> Sitting:
        if key not in self._games:
            raise HTTPException(404, "this game is no longer open")
        sitting, _ = self._games[key]
        self._games[key] = sitting, time.monotonic()
        return sitting

    def close(self, key: str) -> None:
        self._games.pop(key, None)

    def _sit(self, choices: Mapping[str, Any]) -> Sitting:
        for name in choices.keys() - set(_CHOICES):
            raise SettingError(unknown("setting", name, _CHOICES))
        options, first = self.options, self.first
        if options.resume and not choices:
            return first.copy()
        settings = options.game_settings()
        settings.update(choices, edition=first.game.edition)
        if settings["players"] != options.players:
            settings["suits"] = None
        opponents = settings.pop("opponents", None)
        if opponents is None:
            opponents = first.opponents[: None if settings["players"] == first.game.players else 1]
        if not isinstance(opponents, list):
            raise SettingError("opponents must be a list of names")
        for name in opponents:
            if not isinstance(name, str) or name not in self.agents:
                raise SettingError(unknown("agent", name, self.agents))
        seed = None if options.seed is None else options.seed + next(self._opened)
        game = Game(seed=seed, **settings)
        return Sitting(game, min(first.seat, game.players - 1), opponents, self.agents)

    def _make_room(self) -> None:
        """Close the oldest game that nobody would miss."""
        stale = time.monotonic() - IDLE_SECONDS
        spare = [
            (used, key)
            for key, (sitting, used) in self._games.items()
            if used < stale or not sitting.moves_made or sitting.game.to_move is None
        ]
        if not spare:
            raise HTTPException(429, f"{MAX_GAMES} games are in play here; try again later")
        self.close(min(spare)[1])
