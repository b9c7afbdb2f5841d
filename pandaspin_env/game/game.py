"""A game in a person's terms: whole moves, card names and records."""

from array import array
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from ..engine import single_game
from ..engine.encoding.observation import OBSERVATION_SIZE, POSITION_SIZE
from ..engine.jit.primitives import opened
from ..engine.rules.actions import ACTIONS
from ..engine.rules.cards import NONE
from ..engine.rules.state import Question, State
from ..errors import IllegalMoveError, MalformedMoveError, RecordError
from ..formats.arguments import as_seed, whole
from ..formats.editions import Edition
from ..formats.names import as_action, refusal
from ..formats.notation import Move
from ..render.drawing import table_svg
from ..render.text import table_text
from ..render.views import View, view_of
from ..typing import Bytes, FilePath
from .reasons import why_illegal
from .records import Deal, Script, read_record, write_record
from .settings import DEFAULT_PLAYERS, Setup, check_game
from .spelling import MID_MOVE, move_ended_by, next_action

# Copying these is quicker than `np.zeros`, which matters in an environment's loop.
_NOTHING_SEEN, _NO_ACTIONS = np.zeros(OBSERVATION_SIZE, np.int8), np.zeros(ACTIONS, np.int8)


class Game:
    """One game of Panda Spin. The same settings, seed and moves give the same game."""

    __slots__ = (
        "__weakref__",
        "_data",
        "_deals",
        "_decisions",
        "_opening",
        "_packed",
        "edition",
        "players",
    )

    players: int
    edition: Edition
    _packed: Bytes
    _data: Bytes  # the engine's State
    _opening: Bytes | None  # the same before the first deal; None if there is no true past
    _deals: tuple[Deal, ...]  # stacked ones, by round
    _decisions: "array[int]"  # the actions taken where there was a choice

    def __init__(
        self,
        players: int = DEFAULT_PLAYERS,
        seed: int | None = None,
        *,
        abilities: bool | None = True,
        variant: bool | None = False,
        mandate: str | Sequence[str] | None = None,
        suits: Sequence[str] | None = None,
        panda: str | None = None,
        edition: Edition | FilePath | None = None,
        episode: str = "game",
    ) -> None:
        """Set up and deal. None means "at random", or the house edition.

        `mandate` is one animal for every round, or a list of those in the mandate deck.
        With `episode="round"` the game is one round, won by the largest gain.
        """
        setup = check_game(players, abilities, variant, mandate, suits, panda, edition, episode)
        self._begin(setup, as_seed(seed))

    @classmethod
    def from_record(
        cls, record: Mapping[str, Any], edition: Edition | FilePath | None = None, seed: int = 0
    ) -> "Game":
        """Replay a record. `seed` shuffles any rounds beyond those that it holds."""
        script = read_record(record, edition)
        game = cls._begun(script.setup, as_seed(seed), script)
        for number, moves in enumerate(script.moves, 1):
            for index, move in enumerate(moves, 1):
                place = f"round {number}, move {index}"
                if game.round != number:
                    state = "is already over" if game.round > number else "has not begun"
                    raise RecordError(f"{place}: the round {state}")
                try:
                    game.play(move)
                except (IllegalMoveError, MalformedMoveError) as error:
                    raise type(error)(f"{place}: {error}") from None
        return game

    @property
    def to_move(self) -> int | None:
        """The seat to move, or None once the game is over."""
        state = self._state
        return None if state.question == Question.OVER else int(state.seat)

    @property
    def scores(self) -> list[int]:
        scores: list[int] = self._state.scores[: self.players].tolist()
        return scores

    @property
    def winner(self) -> int | None:
        winner = int(self._state.winner)
        return None if winner == NONE else winner

    @property
    def round(self) -> int:
        """The number of the round in play, from 1."""
        return int(self._state.rounds)

    def legal_moves(self) -> list[Move]:
        """Every legal move. In the middle of an environment's move, those that complete it."""
        return list(self._completions(self._data))

    def play(self, move: Move | str) -> None:
        """Make a move. A malformed or illegal one raises, and changes nothing."""
        move = Move.parse(str(move) if isinstance(move, Move) else move)
        for action in self._spell(move):
            if self._state.choices > 1:
                self._decisions.append(action)
            self._advance(action, False)

    def observe(self, seat: int) -> dict[str, Bytes]:
        """What the seat may know, as the environment gives it."""
        return self._observe(whole("seat", seat, 0, self.players - 1))

    def view(self, seat: int | None = None) -> View:
        """What the seat may know, in words; or, with no seat, the table with all hands shown."""
        if seat is None:
            seen, seat = self._position(), self._state.seat
        else:
            seen = self.observe(seat)["observation"]
        return view_of(seen, self.edition, seat, self.to_move, self.round, self.winner)

    def determinize(self, seat: int, seed: int | None = None) -> "Game":
        """A game that the seat cannot tell from this one, with all that it does not know redealt.

        The deal is uniform among those that agree with the seat's observation and leave an open
        question answerable. The result has no true past, so it has no record.
        """
        seat, seed = whole("seat", seat, 0, self.players - 1), as_seed(seed)
        game = self._alike(None, (), array("H"))
        single_game.redeal_unknown(game._data, self._packed, seat, seed)
        return game

    def copy(self) -> "Game":
        """A game that plays on exactly as this one would."""
        return self._alike(self._opening, self._deals, self._decisions[:])

    def record(self) -> dict[str, Any]:
        """The game so far, as JSON data that `from_record` replays. It shows every hidden card."""
        if self._opening is None:
            raise RecordError("a determinized game has no true past, so it has no record")
        past = self._alike(self._opening, self._deals, array("H"))
        past._data = self._opening.copy()
        past._advance(past._deal(), False)
        deals: list[Deal] = [Deal.of(past._state)]
        moves: list[list[Move]] = [[]]
        decisions = iter(self._decisions)
        for _ in range(self._state.actions):
            legal, before = _legal_actions(past._data), opened(past._data.copy(), State)
            action = next(decisions) if len(legal) > 1 else legal[0]
            past._advance(action, False)
            state = past._state
            if state.question not in MID_MOVE:
                moves[-1].append(move_ended_by(action, before))
            if state.rounds > len(deals):
                deals.append(Deal.of(state))
                moves.append([])
        to_come = self._deals[len(deals) :]
        return write_record(
            opened(self._opening, State),
            self.edition,
            [*deals, *to_come],
            [*moves, *([] for _ in to_come)],
        )

    def svg(self, seat: int | None = None) -> str:
        """A picture of the table as the seat sees it, or with all hands shown."""
        return table_svg(self.view(seat))

    def _repr_svg_(self) -> str:
        return self.svg()

    def __str__(self) -> str:
        return table_text(self.view())

    def __repr__(self) -> str:
        ending = f"seat {self.to_move} to move" if self.winner is None else f"{self.winner} won"
        return f"<Game round {self.round}, scores {self.scores}, {ending}>"

    def __copy__(self) -> "Game":
        return self.copy()

    def __deepcopy__(self, memo: dict[int, Any]) -> "Game":
        return self.copy()

    def __getstate__(self) -> dict[str, Any]:
        return {
            name: getattr(self, name)
            for name in Game.__slots__
            if name not in ("_packed", "__weakref__")
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        for name, value in state.items():
            setattr(self, name, value.copy() if isinstance(value, np.ndarray) else value)
        self._packed = self.edition.packed

    # The rest is for this project's environments and agents.

    @classmethod
    def _begun(cls, setup: Setup, seed: int, script: Script | None = None) -> "Game":
        game = cls.__new__(cls)
        game._begin(setup, seed, script)
        return game

    def _begin(self, setup: Setup, seed: int, script: Script | None = None) -> None:
        self.players, self.edition, self._packed = (
            setup.players,
            setup.edition,
            setup.edition.packed,
        )
        self._data, self._deals, self._decisions = State.zeros(), (), array("H")
        single_game.begin_game(self._data, self._packed, setup.data, seed)
        if script is not None:
            self._state.starter, self._deals = script.starter, script.deals
        self._opening = self._data.copy()
        self._advance(self._deal(), False)

    def _alike(
        self, opening: Bytes | None, deals: tuple[Deal, ...], decisions: "array[int]"
    ) -> "Game":
        game = Game.__new__(Game)
        game.players, game.edition, game._packed = self.players, self.edition, self._packed
        game._data, game._opening = self._data.copy(), opening
        game._deals, game._decisions = deals, decisions
        return game

    @property
    def _state(self) -> State:
        return opened(self._data, State)

    def _deal(self) -> int:
        """Deal the next round, and return the empty action that opens it."""
        stacked = bool(self._deals) and self.round < len(self._deals)
        if stacked:
            self._deals[self.round].put(self._state)
        single_game.begin_round(self._data, self._packed, stacked)
        return NONE

    def _advance(self, action: int, forced_too: bool) -> int:
        """As the engine's `advance`, dealing rounds as needed."""
        seat = single_game.advance(self._data, self._packed, action, forced_too)
        while seat == single_game.ROUND_OVER:
            seat = single_game.advance(self._data, self._packed, self._deal(), forced_too)
        return seat

    def _decide(self, action: int) -> int:
        """Take an action at a decision, and the forced ones after it."""
        return self._decide_and_look(action)[0]

    def _decide_and_look(self, action: int) -> tuple[int, dict[str, Bytes] | None]:
        """As `_decide`, with the next seat's observation if the round goes on."""
        observation, mask = _NOTHING_SEEN.copy(), _NO_ACTIONS.copy()
        seat = single_game.advance_and_look(self._data, self._packed, action, observation, mask)
        if seat != single_game.ILLEGAL:
            self._decisions.append(action)
        if seat >= 0:
            return seat, {"observation": observation, "action_mask": mask}
        return self._advance(self._deal(), True) if seat == single_game.ROUND_OVER else seat, None

    def _reach_decision(self) -> int:
        """Take forced actions up to a decision."""
        if self._state.choices == 1:
            return self._advance(_legal_actions(self._data)[0], True)
        return single_game.GAME_OVER if self.to_move is None else self.to_move

    def _end_with_round(self, one_round: bool) -> None:
        """Set whether the game ends with the round in play. The record then says which it was."""
        self._state.last_round = self.round if one_round else 0
        if self._opening is not None:
            self._opening = self._opening.copy()
            opened(self._opening, State).last_round = self._state.last_round

    def _observe(self, seat: int) -> dict[str, Bytes]:
        observation, mask = _NOTHING_SEEN.copy(), _NO_ACTIONS.copy()
        single_game.look(self._data, self._packed, seat, observation, mask)
        return {"observation": observation, "action_mask": mask}

    def _position(self) -> Bytes:
        position = np.zeros(POSITION_SIZE, np.int8)
        position[:OBSERVATION_SIZE] = self._observe(int(self._state.seat))["observation"]
        single_game.add_secrets(self._data, self._packed, position)
        return position

    def _completions(self, data: Bytes) -> Iterator[Move]:
        state = opened(data, State)
        for action in _legal_actions(data):
            after = data.copy()
            single_game.advance(after, self._packed, action, False)
            if opened(after, State).question in MID_MOVE:
                yield from self._completions(after)
            else:
                yield move_ended_by(action, state)

    def _move_by(self, act: Callable[[dict[str, Bytes]], int]) -> Move:
        """The move that a policy makes, asked at each of its decisions on a copy."""
        game = self.copy()
        while True:
            legal, before = _legal_actions(game._data), opened(game._data.copy(), State)
            seen = game._observe(before.seat)
            action = as_action(act(seen)) if len(legal) > 1 else legal[0]
            if single_game.advance(game._data, self._packed, action, False) == single_game.ILLEGAL:
                raise IllegalMoveError(refusal(action, seen["action_mask"]))
            if game._state.question not in MID_MOVE:
                return move_ended_by(action, before)

    def _spell(self, move: Move) -> list[int]:
        """The actions that make the move, tried on a copy."""
        data, actions = self._data.copy(), []
        while self.to_move is not None:
            state = opened(data.copy(), State)
            action = next_action(move, state)
            if (
                action is None
                or single_game.advance(data, self._packed, action, False) == single_game.ILLEGAL
            ):
                break
            actions.append(action)
            if opened(data, State).question not in MID_MOVE:
                if move_ended_by(action, state) == move:
                    return actions
                break
        reason = why_illegal(move, self.view(self.to_move), self.legal_moves())
        raise IllegalMoveError(f"{str(move)!r} is illegal: {reason}")


def _legal_actions(data: Bytes) -> list[int]:
    flags = np.unpackbits(opened(data, State).legal.view(np.uint8), bitorder="little")
    actions: list[int] = flags.nonzero()[0].tolist()
    return actions
