"""Hints. A review names the same moves, so a position must always get the same one."""

import zlib

from pandaspin_agents.registry import is_built_in
from pandaspin_env import Edition, Game, IllegalMoveError, Move

from ..errors import blaming
from ..options import named_agent
from .roster import made

REMEMBERED = 2000  # hints: those of several games


class Adviser:
    """An agent that gives hints, from a command's `AGENT` or `NAME=AGENT`."""

    def __init__(self, entry: str, seed: int | None, edition: Edition | None) -> None:
        self.name, self.agent = made(entry, seed, edition)
        self.source = named_agent(entry)[1]
        self._given: dict[tuple[str, bytes, tuple[int, ...]], Move] = {}

    def hint(self, game: Game) -> Move:
        """The agent's move for the seat to move.

        Raises:
            IllegalMoveError: The game is over.
            AgentError: The agent failed.
        """
        if game.to_move is None:
            raise IllegalMoveError("the game is over, so there is no move to choose")
        seen = game.observe(game.to_move)["observation"].tobytes()
        position = game.edition.fingerprint, seen, game.decisions
        if position not in self._given:
            with blaming(self.name):
                if is_built_in(self.source):  # so another process gives this hint too
                    self.agent.reseed(zlib.crc32(seen))
                move = Move.parse(str(self.agent.choose(game)))
                game.actions(move)  # a subclass may have a `choose` of its own
            if len(self._given) == REMEMBERED:
                del self._given[next(iter(self._given))]
            self._given[position] = move
        return self._given[position]
