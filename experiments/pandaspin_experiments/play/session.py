"""One person's game against agents, with its story and a way back."""

import copy
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from pandaspin_agents import LADDER, Agent, make
from pandaspin_env import Game, IllegalMoveError, Move, SettingError
from pandaspin_env.errors import shown
from pandaspin_env.formats.arguments import whole
from pandaspin_env.game.telling import opening, play_and_tell
from pandaspin_env.render.phrases import counted

from ..options import GameOptions
from .recorded import pick_record, rewound, seat_names

PERSON = "person"
"""The person's name among a record's `agents`."""
STRONGEST = LADDER[-1]


class Sitting:
    def __init__(
        self,
        game: Game,
        seat: int,
        opponents: Sequence[str],
        agents: Mapping[str, Agent],
        moves: Iterable[Move] = (),
    ) -> None:
        """`opponents` has one name for all, or one for each other seat, in order. They are keys of
        `agents`. `moves` have been made already."""
        self.game, self.agents = game, agents
        self.seat = whole("seat", seat, 0, game.players - 1)
        others = game.players - 1
        if len(opponents) not in (1, others):
            raise SettingError(
                f"{game.players} players means {counted(others, 'opponent')}, "
                f"but {len(opponents)} are named"
            )
        self.names = list(opponents) * (others // len(opponents))
        self.names.insert(seat, PERSON)
        self.log = [opening(game)]
        self._past: list[tuple[Game, int]] = []  # before each of the person's moves
        for move in moves:
            self._make(move)

    @property
    def waiting(self) -> bool:
        """An opponent is to move."""
        return self.game.to_move not in (None, self.seat)

    @property
    def opponents(self) -> list[str]:
        return [name for seat, name in enumerate(self.names) if seat != self.seat]

    @property
    def moves_made(self) -> int:
        """By the person."""
        return len(self._past)

    @property
    def seen(self) -> int:
        """How much of the log came before the person's last move."""
        return self._past[-1][1] if self._past else 0

    def copy(self) -> "Sitting":
        other = copy.copy(self)
        other.log, other._past = self.log[:], self._past[:]
        return other

    def legal_moves(self) -> list[Move]:
        """The person's moves, with `pass` first and the variant last. An opponent's are secret."""
        legal = self.game.legal_moves() if self.game.to_move == self.seat else []
        return sorted(
            legal, key=lambda move: (move.verb == "skip", bool(move.cards), bool(move.symbols))
        )

    def play(self, move: Move) -> None:
        self._check_turn()
        self._make(move)

    def hint(self, adviser: Agent) -> Move:
        self._check_turn()
        return adviser.choose(self.game)

    def advance(self) -> None:
        """Let an opponent take a turn, whole: a pause at a question betrays a herald."""
        while self.waiting:
            self._make(self.agents[self.names[self.game.to_move or 0]].choose(self.game))
            if self.game.view().question == "turn":
                return

    def undo(self) -> bool:
        """Go back to before the person's last move, if there is one."""
        if not self._past:
            return False
        self.game, told = self._past.pop()
        del self.log[told:]
        return True

    def record(self) -> dict[str, Any]:
        return self.game.record() | {"agents": self.names}

    def _check_turn(self) -> None:
        if self.game.to_move != self.seat:
            raise IllegalMoveError("it is not your turn" if self.waiting else "the game is over")

    def _make(self, move: Move) -> None:
        game = self.game.copy()  # so that Ctrl-C never leaves half a move
        sentences = play_and_tell(game, move, self.seat)
        if self.game.to_move == self.seat:
            self._past.append((self.game, len(self.log)))
        self.game = game
        self.log += sentences


@dataclass(frozen=True, kw_only=True)
class SittingOptions(GameOptions):
    opponents: tuple[str, ...] = ()
    """One agent for all the other seats, or one for each. By default, champion."""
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

    def sit(self) -> Sitting:
        moves: list[Move] = []
        if self.resume is None:
            game = Game(seed=self.seed, **self.game_settings())
            names = [""] * game.players
        else:
            self._refuse_settings()
            record = pick_record(self.resume, self.game)
            game, moves = rewound(record, self.edition, self.seed)
            names = seat_names(record, game.players)
        seat = self.seat
        if seat is None:
            seat = names.index(PERSON) if PERSON in names else 0
        del names[whole("seat", seat, 0, game.players - 1)]
        opponents = self.opponents or [_trusted(name) for name in names]
        agents = {name: make(name, self.seed, game.edition) for name in dict.fromkeys(opponents)}
        return Sitting(game, seat, opponents, agents, moves)

    def _refuse_settings(self) -> None:
        for field in fields(GameOptions):
            if field.name != "edition" and getattr(self, field.name) != field.default:
                raise SettingError(f"a resumed game keeps its settings; leave out --{field.name}")


def _trusted(name: str) -> str:
    """A file may name a built-in agent only: `module:Class` would run code of its choosing."""
    if name in ("", PERSON):
        return STRONGEST
    if re.sub(r"@[0-9]+\Z", "", name) not in LADDER:
        raise SettingError(
            f"the game was saved against {shown(name)}, which is not a built-in agent; "
            "name the opponents with --opponents"
        )
    return name
