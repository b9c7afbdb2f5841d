"""A game in a person's terms: whole moves, card names and records."""

from array import array
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from ..engine import single_game
from ..engine.encoding.history import EVENT_SIZE
from ..engine.encoding.observation import OBSERVATION_SIZE, POSITION_SIZE
from ..engine.encoding.verbs import is_mid_move
from ..engine.jit.primitives import opened
from ..engine.rules.actions import ACTIONS
from ..engine.rules.cards import NONE
from ..engine.rules.state import Question, State
from ..engine.single_game import ILLEGAL, ROUND_OVER
from ..errors import IllegalMoveError, MalformedMoveError, RecordError
from ..formats.arguments import as_seed, whole
from ..formats.editions import Edition
from ..formats.names import as_action, refusal
from ..formats.notation import Move
from ..render.decoding import view_of
from ..render.drawing import table_svg
from ..render.views import View, table_text
from ..typing import Bytes, FilePath
from . import spelling
from .prompting import make_prompt
from .reasons import why_illegal
from .records import Deal, Script, read_record
from .replaying import Histories, Past, deal_round, record_of
from .settings import DEFAULT_PLAYERS, Setup, as_history, check_game

# These are quicker than `np.zeros` and an opened State, which matters in an environment's loop.
_NOTHING_SEEN, _NO_ACTIONS = np.zeros(OBSERVATION_SIZE, np.int8), np.zeros(ACTIONS, np.int8)
_seat_and_question, _choices = State.reader("seat", "question"), State.reader("choices")
_OVER, _PLAIN = int(Question.OVER), (int, np.int64)


# What a determinized game keeps, to work out its seat's history if asked: the seat, the redealt
# State, and the source game's opening, deals, decisions and histories. A class would cost more.
_Redeal = tuple[int, Bytes, Bytes | None, tuple[Deal, ...], Sequence[int], Any]


class Game:
    """One game of Panda Spin. The same settings, seed and moves give the same game.

    It is played by whole moves, with `legal_moves` and `play`, or by the environments' actions,
    with `legal_actions` and `apply`. The two can be mixed.

    Args:
        players: Seats at the table, 2 to 5.
        seed: Decides the set-up and every deal. None takes one from the operating system.
        abilities: Heralds activate the mandate's ability. None draws the switch at random.
        variant: Heralds may be played as symbols. None draws the switch at random.
        mandate: One animal for every round, or a list of those in the mandate deck. None is all.
        suits: The suits in play. None draws them.
        panda: The panda tile, `hungry` or `spinning`. None draws it.
        edition: An `Edition`, or the path of its file. None is the house edition.
        episode: `game`, or `round` for a single round that the largest gain wins.

    Raises:
        SettingError: A setting is not one of those allowed.
        EditionError: The edition's file cannot be played.

    Example:
        >>> game = Game(players=2, seed=0)
        >>> while game.winner is None:
        ...     game.play(game.legal_moves()[-1])
        >>> max(game.scores) >= 15
        True
    """

    __slots__ = (
        *("__weakref__", "_data", "_deals", "_decisions", "_histories", "_opening", "_packed"),
        *("edition", "players"),
    )

    players: int
    edition: Edition
    _packed: Bytes
    _data: Bytes  # the engine's State
    _opening: Bytes | None  # the same before the first deal; None if there is no true past
    _deals: tuple[Deal, ...]  # stacked ones, by round
    _decisions: "array[int]"  # the actions taken where there was a choice
    _histories: Histories | _Redeal | None  # as far as they have been asked for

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
        setup = check_game(
            players,
            abilities=abilities,
            variant=variant,
            mandate=mandate,
            suits=suits,
            panda=panda,
            edition=edition,
            episode=episode,
        )
        self._begin(setup, as_seed(seed))

    @classmethod
    def from_record(
        cls, record: Mapping[str, Any], edition: Edition | FilePath | None = None, seed: int = 0
    ) -> "Game":
        """Replay a record.

        Args:
            record: One record, as `record` or `load_records` gives it.
            edition: The record's edition, if the record does not carry it.
            seed: Shuffles any rounds beyond those that the record holds.

        Returns:
            The game after the record's last move.

        Raises:
            RecordError: The record describes no game.
            IllegalMoveError: One of its moves is illegal.
            MalformedMoveError: One of its moves cannot be read.
        """
        script, game = read_record(record, edition), cls.__new__(cls)
        game._begin(script.setup, as_seed(seed), script)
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

    @classmethod
    def from_setup(cls, setup: Setup, seed: int | None = None) -> "Game":
        """A new game with settings that are already checked, as an environment begins each."""
        game = cls.__new__(cls)
        game._begin(setup, as_seed(seed))
        return game

    @property
    def to_move(self) -> int | None:
        """The seat to move, or None once the game is over."""
        seat, question = _seat_and_question(self._data)
        return None if question == _OVER else seat

    @property
    def scores(self) -> list[int]:
        """Each seat's points."""
        scores: list[int] = self._state.scores[: self.players].tolist()
        return scores

    @property
    def winner(self) -> int | None:
        """The seat that has won, or None."""
        winner = int(self._state.winner)
        return None if winner == NONE else winner

    @property
    def round(self) -> int:
        """The number of the round in play, from 1."""
        return int(self._state.rounds)

    @property
    def decisions(self) -> tuple[int, ...]:
        """The actions taken so far where there was a choice; if it was determinized, since then."""
        return tuple(self._decisions)

    @property
    def origin(self) -> object | None:
        """A token, to compare with `is`, that the game shares with its copies and with no other.

        A determinized game has None.
        """
        return self._opening

    # By whole moves.

    def legal_moves(self) -> list[Move]:
        """Every legal move. In the middle of a move, those that complete it."""
        return list(spelling.completions(self._data, self._packed))

    def play(self, move: Move | str) -> None:
        """Make a move, given as a `Move` or in the notation.

        Raises:
            MalformedMoveError: The text is not a move.
            IllegalMoveError: The move is illegal here. Nothing is changed.
        """
        for action in self.actions(move):
            self.apply(action)

    def move_by(self, act: Callable[[dict[str, Bytes]], int], history: int | str = 0) -> Move:
        """The whole move that a policy over actions makes here. The game is not changed.

        Args:
            act: From an observation to an action. It is asked only where there is a choice.
            history: How many events of history its observations hold.

        Raises:
            IllegalMoveError: The game is over, or the policy's action is illegal.
        """
        game, seat = self.copy(), self.to_move
        if seat is None:
            raise IllegalMoveError("the game is over, so there is no move to choose")
        if history:
            game._histories = self._caught_up()
        while True:
            legal, before = game.legal_actions(), opened(game._data.copy(), State)
            action = as_action(act(game.observe(seat, history))) if len(legal) > 1 else legal[0]
            game.apply(action)
            if not is_mid_move(game._state.question):
                return spelling.move_ended_by(action, before)

    # By actions.

    def legal_actions(self) -> list[int]:
        """The ids in the mask of the seat to move. There are none once the game is over."""
        return spelling.legal_actions(self._data)

    def apply(self, action: int) -> None:
        """Take exactly one action, forced or not. If it ends a round, the next is dealt.

        Raises:
            IllegalMoveError: The action is illegal here. Nothing is changed.
        """
        action, (choices,) = as_action(action), _choices(self._data)
        seat = single_game.advance(self._data, self._packed, action, False)
        self._took(action, choices, seat)
        if seat == ROUND_OVER:
            self._deal(False)

    def advance(self, action: int | None = None) -> dict[str, Bytes] | None:
        """Take an action, if one is given, and then every forced one, as the environments do.

        Returns:
            The observation of the seat that now has a choice, or None if the game is over.

        Raises:
            IllegalMoveError: The action is illegal here. Nothing is changed.
        """
        (choices,) = _choices(self._data)
        if action is None:
            if choices != 1:
                return self._observe_mover()
            action = self.legal_actions()[0]
        elif type(action) not in _PLAIN or not 0 <= (action := int(action)) < ACTIONS:
            action = as_action(action)
        observation, mask = _NOTHING_SEEN.copy(), _NO_ACTIONS.copy()
        data, packed = self._data, self._packed
        seat = single_game.advance_and_look(data, packed, action, True, observation, mask)
        if seat >= 0 and choices > 1:  # the usual case, spared a call
            self._decisions.append(action)
        else:
            self._took(action, choices, seat)
        if seat >= 0:
            return {"observation": observation, "action_mask": mask}
        if seat == ROUND_OVER:
            self._deal(True)
        return self._observe_mover()

    def actions(self, move: Move | str) -> list[int]:
        """The ids that make a move from here, forced ones too. The game is not changed.

        Raises:
            MalformedMoveError: The text is not a move.
            IllegalMoveError: The move is illegal here.
        """
        move = Move.parse(str(move) if isinstance(move, Move) else move)
        actions = spelling.spell(move, self._data, self._packed)
        if actions is None:
            reason = why_illegal(move, self.view(self.to_move), self.legal_moves())
            raise IllegalMoveError(f"{str(move)!r} is illegal: {reason}")
        return actions

    # What a seat knows.

    def observe(self, seat: int, history: int | str = 0) -> dict[str, Bytes]:
        """What a seat may know, as the environments give it.

        Args:
            seat: Counted from 0.
            history: If not 0, how many events to add under the key `history`, or `"all"`.

        Returns:
            The arrays `observation` and `action_mask`. The mask is empty unless it is to move.
        """
        if type(seat) is not int or not 0 <= seat < self.players:
            seat = whole("seat", seat, 0, self.players - 1)
        observation, mask = _NOTHING_SEEN.copy(), _NO_ACTIONS.copy()
        single_game.look(self._data, self._packed, seat, observation, mask)
        seen = {"observation": observation, "action_mask": mask}
        if history:
            seen["history"] = self.history(seat, history)
        return seen

    def history(self, seat: int, last: int | str | None = None) -> Bytes:
        """All that a seat has seen in this round, oldest first. `decode` names the fields.

        Args:
            seat: Counted from 0.
            last: Give exactly so many rows: the last events, after zero rows if there are too few.

        Returns:
            An int8 array, [events, fields].
        """
        events = self._caught_up().of(whole("seat", seat, 0, self.players - 1))
        size = len(events) if last is None else as_history(last)
        rows, kept = np.zeros((size, EVENT_SIZE), np.int8), min(size, len(events))
        rows[size - kept :] = events[len(events) - kept :]
        return rows

    def view(self, seat: int | None = None) -> View:
        """What the seat may know, in words; or, with no seat, the table with all hands shown."""
        if seat is None:
            seen, seat = self.state(), self._state.seat
        else:
            seen = self.observe(seat)["observation"]
        return view_of(seen, self.edition, seat, self.to_move, self.round, self.winner)

    def prompt(self, seat: int, rules: bool = False) -> str:
        """The position, the round so far and the numbered legal moves, as text.

        It is made from the seat's observation and history alone. Move 1 is `legal_moves()[0]`.

        Args:
            seat: Counted from 0. A seat that is not to move is given no moves.
            rules: Begin with the rules in brief.
        """
        seen = self.observe(seat)["observation"]
        return make_prompt(seen, self.history(seat), self.edition, seat, rules).text

    def svg(self, seat: int | None = None) -> str:
        """A picture of the table as the seat sees it, or with all hands shown."""
        return table_svg(self.view(seat))

    def state(self) -> Bytes:
        """The whole position, hidden cards included, as the environments' `state()` gives it."""
        position = np.zeros(POSITION_SIZE, np.int8)
        position[:OBSERVATION_SIZE] = self.observe(self._state.seat)["observation"]
        single_game.add_secrets(self._data, self._packed, position)
        return position

    # Other games, and the record.

    def determinize(self, seat: int, seed: int | None = None) -> "Game":
        """A game that the seat cannot tell from this one, with all that it does not know redealt.

        The deal is uniform among those that agree with the seat's observation and leave an open
        question answerable. The result has no true past, so it has no record. The seat keeps its
        history, and the others' histories begin there.

        Args:
            seat: Whose knowledge is kept.
            seed: Decides the redeal, and all later deals.
        """
        if type(seat) is not int or not 0 <= seat < self.players:
            seat = whole("seat", seat, 0, self.players - 1)
        data = self._data.copy()
        single_game.redeal_unknown(data, self._packed, seat, as_seed(seed))
        game = Game.__new__(Game)
        game.players, game.edition, game._packed = self.players, self.edition, self._packed
        game._data, game._opening, game._deals, game._decisions = data, None, (), array("H")
        game._histories = (
            seat,
            data.copy(),
            self._opening,
            self._deals,
            self._decisions[:],
            self._histories,
        )
        return game

    def copy(self) -> "Game":
        """A game that plays on exactly as this one would."""
        game = Game.__new__(Game)
        game.players, game.edition, game._packed = self.players, self.edition, self._packed
        game._data, game._opening, game._deals = self._data.copy(), self._opening, self._deals
        game._decisions, game._histories = self._decisions[:], self._histories
        return game

    def rewound(self) -> "Game":
        """A copy at the first deal. `advance` through `decisions` leads from there to here.

        Raises:
            RecordError: The game was determinized.
        """
        game = self.copy()
        game._data, game._decisions, game._histories = self._true_opening().copy(), array("H"), None
        game._deal(False)
        return game

    def record(self) -> dict[str, Any]:
        """The game so far, as JSON data that `from_record` replays. It shows every hidden card.

        Raises:
            RecordError: The game was determinized.
        """
        return record_of(self._true_opening(), self._past())

    def end_with_round(self, end: bool = True) -> None:
        """Set whether the game ends with the round in play, won by that round's largest gain.

        Raises:
            IllegalMoveError: The game is over.
        """
        if self.to_move is None:
            raise IllegalMoveError("the game is over")
        self._state.last_round = self.round if end else 0
        if self._opening is not None:
            self._opening = self._opening.copy()
            opened(self._opening, State).last_round = self._state.last_round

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
        names = ("_data", "_deals", "_decisions", "_opening", "edition", "players")
        state = {name: getattr(self, name) for name in names}
        if self._opening is None:  # its histories, and never the game that it was made from
            state["_histories"] = self._caught_up()
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._histories = None
        for name, value in state.items():
            setattr(self, name, value.copy() if isinstance(value, np.ndarray) else value)
        self._packed = self.edition.packed
        if self._opening is None and self._histories is None:  # stored before there were histories
            self._histories = Histories.lost(self._data.copy(), len(self._decisions))

    @property
    def _state(self) -> State:
        return opened(self._data, State)

    def _begin(self, setup: Setup, seed: int, script: Script | None = None) -> None:
        self.players, self.edition = setup.players, setup.edition
        self._packed, self._data = setup.edition.packed, State.zeros()
        self._deals, self._decisions, self._histories = (), array("H"), None
        single_game.begin_game(self._data, self._packed, setup.data, seed)
        if script is not None:
            self._state.starter, self._deals = script.starter, script.deals
        self._opening = self._data.copy()
        self._deal(False)

    def _deal(self, forced_too: bool) -> None:
        """Deal, and go on dealing if a round passes with only forced actions."""
        # Not by `advance`, which an environment would then wait to compile for this alone.
        data, packed, unused = self._data, self._packed, (_NOTHING_SEEN.copy(), _NO_ACTIONS.copy())
        while True:
            deal_round(data, packed, self._deals)
            if single_game.advance_and_look(data, packed, NONE, forced_too, *unused) != ROUND_OVER:
                return

    def _took(self, action: int, choices: int, seat: int) -> None:
        """Keep an action that the engine has taken, or explain why it has not."""
        if seat == ILLEGAL:
            seen = self._observe_mover()
            raise IllegalMoveError(
                refusal(action, seen["action_mask"]) if seen else "the game is over"
            )
        if choices > 1:
            self._decisions.append(action)

    def _observe_mover(self) -> dict[str, Bytes] | None:
        seat = self.to_move
        return None if seat is None else self.observe(seat)

    def _true_opening(self) -> Bytes:
        if self._opening is None:
            raise RecordError("a determinized game has no true past, so it has no record")
        return self._opening

    def _past(self) -> Past:
        return Past(self.edition, self._deals, self._decisions, self._state)

    def _caught_up(self) -> Histories:
        self._histories = _histories(self._histories, self._opening, self._past())
        return self._histories


def _histories(known: Histories | _Redeal | None, opening: Bytes | None, past: Past) -> Histories:
    """The histories at the end of this past, from what is known of them."""
    if known is None:
        assert opening is not None
        known = Histories.at(opening)
    elif not isinstance(known, Histories):
        seat, data, opening, deals, decisions, earlier = known
        source = Past(past.edition, deals, decisions, opened(data, State))
        known = _histories(earlier, opening, source).only(seat, data)
    return known.caught_up(past)
