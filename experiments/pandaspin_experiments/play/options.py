"""The options that `play` and `serve` share, and the session that they describe."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from pandaspin_agents.registry import is_built_in
from pandaspin_env import Game, Move, SettingError
from pandaspin_env.errors import shown
from pandaspin_env.formats.arguments import whole

from ..options import GameOptions, as_flags, flags_given
from .recorded import pick_record, rewound, saved_sources, seat_names, stand_ins
from .roster import PERSON, STRONGEST, Roster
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
    """The agent that gives hints. A review names its moves as the better ones."""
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
        return Session(game, seat, opponents, agents, moves, roster.sources, stand_ins(record))

    def refuse_unused(self, argv: Sequence[str]) -> None:
        """Raise `SettingError` if the command line has an option that would do nothing."""
        given = flags_given(argv)
        settings = given & {field.name for field in fields(GameOptions)} - {"edition"}
        if self.resume and settings:
            raise SettingError(f"a resumed game keeps its settings; leave out {as_flags(settings)}")
        if "game" in given and not self.resume:
            raise SettingError("--game chooses among the games of --resume FILE; give that too")
        if self.mandate and not (self.abilities or self.variant):
            raise SettingError("there is no --mandate with --no-abilities, unless --variant is on")


def _saved_agent(name: str, record: Mapping[str, Any]) -> tuple[str, str]:
    """A name and its source."""
    if name in ("", PERSON):
        return STRONGEST, STRONGEST
    if not is_built_in(source := saved_sources(record, [name])[name]):
        raise SettingError(
            f"the game was saved against {shown(source)}, which is not a built-in agent; "
            "name the opponents with --opponents"
        )
    return name, source
