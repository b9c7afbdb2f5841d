"""One person's game against agents, with its log and a way back."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from pandaspin_agents import Agent
from pandaspin_env import Game, IllegalMoveError, Move, SettingError
from pandaspin_env.formats.arguments import whole
from pandaspin_env.game.telling import opening, play_and_tell
from pandaspin_env.render.phrases import counted
from pandaspin_env.render.views import View

from ..errors import blaming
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

    def legal_moves(self) -> list[Move]:
        """The person's moves, with `pass` first and the variant last. An opponent's are secret."""
        legal = self.game.legal_moves() if self.game.to_move == self.seat else []
        return sorted(
            legal, key=lambda move: (move.verb == "skip", bool(move.cards), bool(move.symbols))
        )

    def after(self, move: Move) -> "Moment":
        """The moment that follows a move by the seat to move."""
        game, own = self.game.copy(), self.game.to_move == self.seat
        told = play_and_tell(game, move, self.seat)
        return Moment(
            game,
            self.seat,
            (*self.log, *told.sentences),
            self.moves_made + own,
            len(self.log) if own else self.seen,
            told.round_end,
        )

    def check_turn(self) -> None:
        """Raise `IllegalMoveError` unless the person is to move."""
        if self.game.to_move != self.seat:
            over = self.game.to_move is None
            raise IllegalMoveError("the game is over" if over else "it is not your turn")

    def hint(self, name: str, adviser: Agent) -> Move:
        """The move that an agent would make for the person.

        Raises:
            IllegalMoveError: The person is not to move.
            AgentError: The agent failed.
        """
        self.check_turn()
        with blaming(name):
            move = Move.parse(str(adviser.choose(self.game)))
            self.game.actions(move)  # a subclass may have a `choose` of its own
        return move


class Session:
    """A person's game against agents. An error or Ctrl-C never leaves it in the middle of a move.

    Args:
        game: The game before its first move.
        seat: The person's seat.
        opponents: One name for all the other seats, or one for each, in order.
        agents: The agents, by name.
        moves: Moves that have been made already.
        sources: What each agent was made from, by name, for the record.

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
        for move in moves:
            self._go_to(self.now.after(move))

    @property
    def game(self) -> Game:
        """The position now. Each move replaces it with a copy."""
        return self.now.game

    @property
    def waiting(self) -> bool:
        """An opponent is to move."""
        return self.game.to_move not in (None, self.seat)

    def play(self, move: Move) -> None:
        """Make the person's move, or raise `IllegalMoveError`."""
        self.now.check_turn()
        self._go_to(self.now.after(move))

    def advance(self, stand_in: tuple[str, Agent] | None = None) -> None:
        """Let an opponent take a whole turn. A pause at one of its questions would betray a herald.

        Args:
            stand_in: The name and the agent that takes this turn in place of the seat's own.

        Raises:
            AgentError: The agent failed. None of its turn is played.
        """
        now, seat = self.now, self.game.to_move
        if seat is None or seat == self.seat:
            return
        name, agent = stand_in or (self.names[seat], self.agents[self.names[seat]])
        if stand_in:
            now = replace(now, log=(*now.log, f"The agent {name} took this turn for seat {seat}."))
        while now.game.to_move == seat:
            with blaming(name):
                now = now.after(agent.choose(now.game))
            if now.game.view().question == "turn":
                break
        self.now = now

    def undo(self) -> bool:
        """Go back to before the person's last move. Return False if there is none."""
        if not self._undo:
            return False
        self.now = replace(self._undo.pop(), round_end=None)
        return True

    def record(self) -> dict[str, Any]:
        """The game's record, with who sat where."""
        renamed = {name: source for name, source in self.sources.items() if name != source}
        sources = {"agent_sources": renamed} if renamed else {}
        return self.game.record() | {"agents": self.names} | sources

    def _go_to(self, moment: Moment) -> None:
        if moment.moves_made > self.now.moves_made:
            self._undo.append(self.now)
        self.now = moment
