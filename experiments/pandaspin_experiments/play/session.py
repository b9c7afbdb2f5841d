"""One person's game against agents, with its log and a way back."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from pandaspin_agents import Agent
from pandaspin_env import Game, IllegalMoveError, Move, SettingError
from pandaspin_env.formats.arguments import whole
from pandaspin_env.game.telling import opening, play_and_tell
from pandaspin_env.render.phrases import counted, seat_words
from pandaspin_env.render.views import View

from ..errors import AgentError, blaming
from .roster import PERSON


@dataclass(frozen=True)
class Moment:
    """A session at one position. It never changes, so any thread may read it."""

    game: Game
    seat: int
    """The person's."""
    log: tuple[str, ...]
    moves_made: int = 0
    """By the person."""
    seen: int = 0
    """How much of the log came before the person's last move."""
    round_end: View | None = None
    """If the last move ended a round, and the game goes on: the table before the new deal."""
    length: int = 0
    """Every seat's moves. It is not for the person, as it counts secret skips."""
    stand_ins: tuple[tuple[int, str], ...] = ()
    """Each turn that another agent took for a seat: the `length` before it, and who."""

    def legal_moves(self) -> list[Move]:
        """The person's moves, with `pass` first and the variant last. An opponent's are secret."""
        legal = self.game.legal_moves() if self.game.to_move == self.seat else []
        return sorted(
            legal, key=lambda move: (move.verb == "skip", bool(move.cards), bool(move.symbols))
        )

    @property
    def waiting(self) -> bool:
        """An opponent is to move."""
        return self.game.to_move not in (None, self.seat)

    def after(self, move: Move) -> "Moment":
        """The moment that follows a move by the seat to move."""
        game, own = self.game.copy(), self.game.to_move == self.seat
        told = play_and_tell(game, move, self.seat)
        return replace(
            self,
            game=game,
            log=(*self.log, *told.sentences),
            moves_made=self.moves_made + own,
            seen=len(self.log) if own else self.seen,
            round_end=told.round_end,
            length=self.length + 1,
        )

    def with_stand_in(self, name: str) -> "Moment":
        """The same position, with the note that this agent takes the next turn."""
        note = f"The agent {name} took this turn for {seat_words(self.game.to_move, self.seat)}."
        return replace(
            self, log=(*self.log, note), stand_ins=(*self.stand_ins, (self.length, name))
        )

    def check_turn(self) -> None:
        """Raise `IllegalMoveError` unless the person is to move."""
        if self.game.to_move != self.seat:
            over = self.game.to_move is None
            raise IllegalMoveError("the game is over" if over else "it is not your turn")


class Session:
    """A person's game against agents. An error or Ctrl-C never leaves it in the middle of a move.

    Args:
        game: The game before its first move.
        seat: The person's seat.
        opponents: One name for all the other seats, or one for each, in order.
        agents: The agents, by name.
        moves: Moves that have been made already.
        sources: What each agent was made from, by name, for the record.
        stand_ins: Those of the moves that have been made, as a `Moment` has them.

    Raises:
        SettingError: There is no such seat, or the number of opponents is wrong.
    """

    def __init__(
        self,
        game: Game,
        seat: int,
        opponents: Sequence[str],
        agents: Mapping[str, Agent],
        moves: Iterable[Move] = (),
        sources: Mapping[str, str] | None = None,
        stand_ins: Iterable[tuple[int, str]] = (),
    ) -> None:
        self.seat, self.agents = whole("seat", seat, 0, game.players - 1), agents
        others = game.players - 1
        if len(opponents) not in (1, others):
            raise SettingError(
                f"{game.players} players means {counted(others, 'opponent')}, "
                f"but {len(opponents)} are named"
            )
        self.opponents = list(opponents) * (others // len(opponents))
        self.names = [*self.opponents[:seat], PERSON, *self.opponents[seat:]]
        self.sources = {name: (sources or {}).get(name, name) for name in opponents}
        self.now = Moment(game, seat, (opening(game.view()),))
        self._undo: list[Moment] = []  # before each of the person's moves
        notes = dict(stand_ins)
        for length, move in enumerate(moves):
            if length in notes:
                self.now = self.now.with_stand_in(notes[length])
            self._go_to(self.now.after(move))

    @property
    def game(self) -> Game:
        """The position now. Each move replaces it with a copy."""
        return self.now.game

    def play(self, move: Move) -> None:
        """Make the person's move, or raise `IllegalMoveError`."""
        self.now.check_turn()
        self._go_to(self.now.after(move))

    def advance(self) -> None:
        """Let the opponent to move take its turn."""
        self.now = self.after_turn(self.now)

    def after_turn(self, now: Moment, stand_in: tuple[str, Agent] | None = None) -> Moment:
        """The moment after an opponent's whole turn. A pause at a question would betray a herald.

        Args:
            now: A moment at which an opponent is to move.
            stand_in: The name and the agent that takes this turn in place of the seat's own.

        Raises:
            AgentError: The agent failed, or is missing.
        """
        seat = now.game.to_move or 0
        name, agent = stand_in or (self.names[seat], self.agents.get(self.names[seat]))
        if agent is None:
            raise AgentError(name, "is not here: name it with --opponents at the start")
        if stand_in:
            now = now.with_stand_in(name)
        while now.game.to_move == seat:
            with blaming(name):
                now = now.after(agent.choose(now.game))
            if now.game.view().question == "turn":
                break
        return now

    def undo(self) -> bool:
        """Go back to before the person's last move. Return False if there is none."""
        if not self._undo:
            return False
        self.now = replace(self._undo.pop(), round_end=None)
        return True

    def record(self, moment: Moment | None = None) -> dict[str, Any]:
        """The game's record up to now, or to that moment, with who sat where."""
        now = moment or self.now
        renamed = {name: source for name, source in self.sources.items() if name != source}
        more = {"agent_sources": renamed, "stand_ins": list(map(list, now.stand_ins))}
        return now.game.record() | {"agents": self.names} | {n: v for n, v in more.items() if v}

    def _go_to(self, moment: Moment) -> None:
        if moment.moves_made > self.now.moves_made:
            self._undo.append(self.now)
        self.now = moment
