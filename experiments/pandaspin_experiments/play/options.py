"""The options that `play` and `serve` share, and the session that they describe."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from pandaspin_env import Game, Move, SettingError
from pandaspin_env.errors import shown
from pandaspin_env.formats.arguments import whole

from ..options import GameOptions
from .recorded import pick_record, rewound, seat_names
from .roster import PERSON, STRONGEST, Roster, is_built_in
from .session import Session


@dataclass(frozen=True, kw_only=True)
class SessionOptions(GameOptions):
    """Whom a person plays, and from which position."""

    opponents: tuple[str, ...] = ()
    """One agent for all the other seats, or one for each: a level, or any AGENT or NAME=AGENT.
    By default, the strongest built-in agent."""
    seat: int | None = None
    """Your seat, from 0. By default, seat 0."""
    adviser: str = STRONGEST
    """The agent that gives hints."""
    seed: int | None = None
    """Fixes the deals and the agents' choices. By default, every game is new."""
    resume: Path | None = None
    """Go on from a saved game, or any record, with its settings, seat and opponents."""
    game: int = 1
    """Which game to resume, if the file holds several."""

    def session(self) -> Session:
        """Deal or resume the game, and make its agents.

        Raises:
            PandaSpinError: An option is wrong, or the record cannot be played.
        """
        moves: list[Move] = []
        record: dict[str, Any] = {}
        if self.resume is None:
            game = Game(seed=self.seed, **self.game_settings())
        else:
            self._refuse_settings()
            record = pick_record(self.resume, self.game)
            game, moves = rewound(record, self.edition, self.seed)
        names, seat = seat_names(record, game.players), self.seat
        if seat is None:
            seat = names.index(PERSON) if PERSON in names else 0
        del names[whole("seat", seat, 0, game.players - 1)]
        roster = Roster()
        opponents = [roster.enter(entry) for entry in self.opponents]
        opponents = opponents or [roster.add(*_saved_agent(name, record)) for name in names]
        agents = roster.make(opponents, self.seed, game.edition)
        return Session(game, seat, opponents, agents, moves, roster.sources)

    def _refuse_settings(self) -> None:
        for field in fields(GameOptions):
            if field.name != "edition" and getattr(self, field.name) != field.default:
                raise SettingError(f"a resumed game keeps its settings; leave out --{field.name}")


def _saved_agent(name: str, record: Mapping[str, Any]) -> tuple[str, str]:
    """A name and its source. A file may ask for a built-in agent only: a class would run code."""
    if name in ("", PERSON):
        return STRONGEST, STRONGEST
    sources = record.get("agent_sources")
    source = str(sources.get(name, name)) if isinstance(sources, dict) else name
    if not is_built_in(source):
        raise SettingError(
            f"the game was saved against {shown(source)}, which is not a built-in agent; "
            "name the opponents with --opponents"
        )
    return name, source
