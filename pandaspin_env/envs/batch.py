"""Thousands of games, stepped in one compiled call."""

import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import wraps
from typing import Any, NamedTuple, TypeVar, Unpack, cast

import numpy as np
from numpy.typing import ArrayLike

from ..engine import batched
from ..engine.batched import Menu, Outcome, Plan, Slot
from ..engine.encoding.history import EVENT_SIZE
from ..engine.encoding.observation import OBSERVATION_SIZE, POSITION_SIZE
from ..engine.encoding.rewards import win_rewards
from ..engine.jit.primitives import opened
from ..engine.rules.actions import ACTIONS
from ..engine.rules.cards import NONE
from ..engine.rules.state import Settings, State
from ..errors import IllegalMoveError, SettingError, shown
from ..formats.arguments import SEEDS, as_seed, whole
from ..formats.editions import Edition
from ..formats.names import as_action, refusal
from ..game.settings import DEFAULT_PLAYERS, EnvSettings, check_env
from ..typing import Array, Bytes, FilePath
from . import spaces
from .editions import Blocks, by_edition, shared_out
from .moves import Moves, moves_of
from .threads import MIN_ROWS, cores, spread

Method = TypeVar("Method", bound=Callable[..., Any])


class _Fields(NamedTuple):
    observation: Bytes
    """[games, observation size], of the seat to move."""
    action_mask: Bytes
    seat: Array
    rewards: Array
    """[games, players], by seat."""
    terminated: Array
    truncated: Array
    scores: Array
    """[games, players]."""
    winner: Array
    """The seat that has just won, or -1."""
    round_over: Array
    """The step ended a round."""


class Step(_Fields):
    """Every game after a step. The next `step` or `reset` overwrites these arrays: copy to keep.

    Where a game has just ended, the observation, mask, seat and history are of the next game, and
    the rest are of the old one. As a tuple it holds the first nine.
    """

    history: Bytes | None = None
    """[games, events, fields], of the seat to move; None unless the batch keeps a history."""
    editions: Blocks | None = None
    """As `BatchEnv.editions`; None unless the batch has several."""
    _edition: Edition | None = None  # of every game, for a `Lineup` to tell its agents

    @property
    def win_rewards(self) -> Array:
        """[games, players]: the `win` reward, whichever reward the batch pays."""
        return win_rewards(self.winner, self.scores.shape[1])

    def _asdict(self) -> dict[str, Any]:
        return super()._asdict() | ({} if self.history is None else {"history": self.history})


def _locked(method: Method) -> Method:
    """A kernel runs without the GIL, so a second thread could break the games under it."""

    @wraps(method)
    def call(batch: "BatchEnv", *args: Any, **kwargs: Any) -> Any:
        with batch._lock:
            return method(batch, *args, **kwargs)

    return cast(Method, call)


class BatchEnv:
    """Independent games with the same settings. A finished game restarts by itself.

    Calls from several threads take turns.

    Args:
        games: How many.
        players: Seats in each game, 2 to 5.
        seed: Decides every game. None takes one from the operating system at the first reset.
        threads: None uses every core that the batch is large enough for. It changes no result.
        editions: In place of `edition`, several. The games are shared among them, in order.
        **settings: As for `pandaspin_v0.env`.

    Attributes:
        editions: For each edition, the slice of the games that play it, and the edition.

    Raises:
        SettingError: A setting is not one of those allowed.

    Example:
        >>> batch = BatchEnv(games=64, players=2, seed=0)
        >>> step = batch.reset()
        >>> step = batch.step(batch.sample())  # by actions
        >>> step = batch.play(batch.moves().counts - 1)  # by whole moves: each game's last
        >>> step.observation.shape
        (64, 687)
    """

    # What a batch stored before these existed has.
    history, _unseeded = 0, False
    _listed: tuple[Array, Array] | None  # the counts and actions of `moves`, until the next step

    def __init__(
        self,
        games: int = 1024,
        players: int = DEFAULT_PLAYERS,
        seed: int | None = None,
        threads: int | None = None,
        editions: Sequence[Edition | FilePath] | None = None,
        **settings: Unpack[EnvSettings],
    ) -> None:
        self._episodes = episodes = check_env(players, settings)
        self.games = games = whole("games", games, 1)
        self.players = episodes.setup.players
        self.editions: Blocks = [(slice(0, games), episodes.setup.edition)]
        if editions is not None:
            self.editions = shared_out(editions, games, players, settings)
        if threads is None:
            threads = max(1, min(cores(), games // MIN_ROWS))
        self.threads = min(whole("threads", threads, 1), games)
        self.history = episodes.history
        self.single_observation_space = spaces.observation_space(self.history)
        self.single_action_space = spaces.action_space()
        self.state_space = spaces.state_space()

        self._plan = Plan.zeros()
        self._plan[: Settings.nbytes] = episodes.setup.data
        plan = opened(self._plan, Plan)
        plan.points, plan.max_cycles = episodes.points, episodes.max_cycles
        self._slots, self._finished = Slot.zeros(games), State.zeros(games)
        self._menus, self._outcomes = Menu.zeros(games), Outcome.zeros(games)
        self._observations = np.zeros((games, OBSERVATION_SIZE), np.int8)
        self._masks = np.zeros((games, ACTIONS), np.int8)
        if seed is not None:
            self._seeds()[:] = seeds_from(seed, games)
        self._unseeded = seed is None
        self._step: Step | None = None
        self._make_histories()
        self._make_transients()

    @property
    def edition(self) -> Edition:
        """The edition of every game.

        Raises:
            SettingError: The batch has several.
        """
        if len(self.editions) > 1:
            raise SettingError("this batch has several editions: read batch.editions")
        return self.editions[0][1]

    @property
    def seeds(self) -> Array:
        """Each game's seed: `Game(seed=...)` with the same settings deals the same cards."""
        self._draw_seeds()
        return self._seeds().copy()

    @_locked
    def reset(
        self, seed: int | Sequence[int] | None = None, where: ArrayLike | None = None
    ) -> Step:
        """Begin new games: from one seed, from a seed each, or the next of each series.

        Args:
            seed: One seed, or one for each game.
            where: A flag for each game, to restart only some.
        """
        chosen = as_flags("where", where if self._step else None, self.games)
        if seed is not None:
            self._seeds()[chosen], self._unseeded = seeds_from(seed, self.games)[chosen], False
        elif self._step is None:
            self._draw_seeds()
        else:
            batched.next_seeds(self._slots, chosen)
        return self._run(np.where(chosen, batched.RESTART, batched.WAIT)[:, None], self.threads)

    @_locked
    def step(self, actions: ArrayLike, where: ArrayLike | None = None) -> Step:
        """Take one action in each game, for its seat to move.

        Args:
            actions: One id for each game.
            where: A flag for each game, to move only some. The others' actions are ignored.

        Raises:
            IllegalMoveError: An action is refused. Then no game moves.
        """
        self._latest()
        moving, numbers = as_flags("where", where, self.games), self._numbers("action", actions)
        row = batched.first_illegal(self._menus, numbers, self._episodes.strict, moving)
        if row != NONE:
            try:
                action = as_action(np.asarray(actions)[row])
            except IllegalMoveError as error:
                raise IllegalMoveError(f"game {row}: {error}") from None
            raise IllegalMoveError(f"game {row}: {refusal(action, self._masks[row])}")
        return self._move(numbers[:, None], None if where is None else moving)

    @_locked
    def moves(self) -> Moves:
        """Every legal whole move of each game, in new arrays, as `describe_moves` gives them."""
        self._latest()
        moves = moves_of(self._slots, self._observations.copy(), self.editions, self.threads)
        self._listed = moves.counts.copy(), moves.actions.copy()  # the caller may change its own
        return moves

    @_locked
    def play(self, indices: ArrayLike, where: ArrayLike | None = None) -> Step:
        """Make one whole move in each game. It counts as one decision towards `max_cycles`.

        Args:
            indices: For each game, the move's place among that game's rows of `moves()`, from 0.
            where: A flag for each game, to move only some. The others' indices are ignored.

        Raises:
            IllegalMoveError: An index is out of range. Then no game moves.
        """
        moving = as_flags("where", where, self.games)
        numbers = self._numbers("index", indices) * moving
        if self._listed is None:
            self.moves()
        counts, actions = cast(tuple[Array, Array], self._listed)
        if (wrong := (numbers < 0) | (numbers >= counts)).any():
            row = wrong.argmax()
            raise IllegalMoveError(
                f"game {row} has the moves 0 to {counts[row] - 1}, not {np.asarray(indices)[row]}"
            )
        chosen = actions.take(counts.cumsum() - counts + numbers, axis=0).astype(np.int64)
        return self._move(chosen, None if where is None else moving)

    @_locked
    def sample(self) -> Array:
        """A uniformly random legal action for each game. It changes no deal."""
        self._latest()
        actions = np.empty(self.games, np.int64)
        batched.sample_actions(self._menus, actions)
        return actions

    @_locked
    def observe(
        self, seat: ArrayLike, where: ArrayLike | None = None, final: bool = False
    ) -> dict[str, Bytes]:
        """New arrays with one seat's observation of each game, or of those flagged by `where`.

        Args:
            seat: One number, or one for each game.
            where: A flag for each game.
            final: Observe the last game to end in each place, as it ended. Its mask is empty.
        """
        self._latest()
        rows = np.flatnonzero(as_flags("where", where, self.games))
        seats = np.asarray(seat)
        fits = seats.dtype.kind in "iu" and seats.shape in ((), (self.games,))
        if not fits or seats.min() < 0 or seats.max() >= self.players:
            raise SettingError(f"seat must be from 0 to {self.players - 1}, not {shown(seat)}")
        if final and not self._finished[rows].any(axis=1).all():
            raise SettingError("a final observation was asked for where no game has ended yet")
        observations = np.zeros((len(rows), OBSERVATION_SIZE), np.int8)
        masks = np.zeros((len(rows), ACTIONS), np.int8)
        seats = np.broadcast_to(seats, self.games)[rows].astype(np.int64)
        games = self._finished if final else self._slots
        for block, edition in self.editions:
            own = slice(*rows.searchsorted([block.start, block.stop]))
            places = rows[own], seats[own]
            batched.look_at_games(games, edition.packed, *places, observations[own], masks[own])
        if final:
            masks[:] = 0
        seen: dict[str, Bytes] = {"observation": observations, "action_mask": masks}
        if self.history:
            part = batched.FINISHED if final else batched.LIVE
            seen["history"] = rings = np.empty((len(rows), self.history, EVENT_SIZE), np.int8)
            batched.look_at_histories(self._events[part], self._totals[part], rows, seats, rings)
        return seen

    @_locked
    def state(self) -> Bytes:
        """A new array with each game's whole position, for central critics."""
        self._latest()
        positions = np.zeros((self.games, POSITION_SIZE), np.int8)
        positions[:, :OBSERVATION_SIZE] = self._observations
        for block, edition in self.editions:
            batched.add_secrets(self._slots[block], edition.packed, positions[block])
        return positions

    @_locked
    def keep_history(self, events: int) -> None:
        """Keep at least this much history from now on. A game in play lacks what was not kept."""
        if events <= self.history:
            return
        rings, totals, latest = self._events, self._totals, self._histories
        kept, self.history = self.history, events
        self._make_histories()
        for age in range(1, kept + 1):
            places = (totals - age)[..., None, None]
            event = np.take_along_axis(rings, places % kept, axis=3)
            np.put_along_axis(self._events, places % events, event, axis=3)
        self._totals[:], self._histories[:, events - kept :] = totals, latest
        if self._step is not None:
            self._step.history = self._histories

    @_locked
    def __getstate__(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key not in ("_lock", "_listed")}

    def __setstate__(self, state: dict[str, Any]) -> None:
        # Some ways of sending an object leave its arrays read-only, or shared with the original.
        arrays = {key: each.copy() for key, each in state.items() if isinstance(each, np.ndarray)}
        self.__dict__.update(state | arrays)
        if "edition" in state:
            self.editions = [(slice(0, self.games), vars(self).pop("edition"))]
        if "_events" not in state:
            self._make_histories()
        self._make_transients()
        if self._step is not None:  # a copy of a view no longer follows its array
            self._step = self._views()

    def _make_histories(self) -> None:
        """Each seat's ring, in the game in play and in the finished one; and the mover's copy."""
        self._events = np.zeros((2, self.games, self.players, self.history, EVENT_SIZE), np.int8)
        self._totals = np.zeros((2, self.games, self.players), np.int64)
        self._histories = np.zeros((self.games, self.history, EVENT_SIZE), np.int8)

    def _make_transients(self) -> None:
        self._lock = threading.RLock()
        self._listed = None

    def _draw_seeds(self) -> None:
        """As late as can be, so that copies of an unseeded batch deal different games."""
        if self._unseeded:
            self._seeds()[:], self._unseeded = seeds_from(None, self.games), False

    def _move(self, actions: Array, moving: Array | None) -> Step:
        if moving is None:
            return self._run(actions, self.threads)
        actions[~moving, 0] = batched.WAIT
        return self._run(actions, 1 if np.count_nonzero(moving) < MIN_ROWS else self.threads)

    def _run(self, orders: Array, threads: int) -> Step:
        self._listed = None
        games = (self._slots, self._menus, self._finished)
        outputs = (self._outcomes, self._observations, self._masks)
        histories = (self._events, self._totals, self._histories)

        def step(start: int, stop: int, packed: Bytes) -> None:
            batched.step_games(
                start, stop, *games, packed, self._plan, orders, *outputs, *histories
            )

        spread(by_edition(step, self.editions), self.games, threads)
        self._step = self._step or self._views()
        return self._step

    def _views(self) -> Step:
        outcomes = self._outcomes.view(Outcome.dtype)[:, 0]
        fields = {name: outcomes[name] for name in Outcome.fields}
        for by_seat in ("rewards", "scores"):
            fields[by_seat] = fields[by_seat][:, : self.players]
        step = Step(self._observations, self._masks, **fields)
        step.history = self._histories if self.history else None
        step.editions = self.editions if len(self.editions) > 1 else None
        step._edition = self.editions[0][1]
        return step

    def _seeds(self) -> Array:
        return self._slots.view(Slot.dtype)[:, 0]["seed"]

    def _latest(self) -> Step:
        if self._step is None:
            raise SettingError("call reset() first")
        return self._step

    def _numbers(self, what: str, actions: ArrayLike) -> Array:
        plural = "indices" if what == "index" else "actions"
        try:
            numbers = np.asarray(actions)
        except ValueError:
            raise IllegalMoveError(f"{plural} must be integers, not {shown(actions)}") from None
        if numbers.shape != (self.games,):
            raise IllegalMoveError(
                f"expected one {what} for each of {self.games} games, not shape {numbers.shape}"
            )
        if numbers.dtype.kind not in "iu":
            raise IllegalMoveError(f"{plural} must be integers, not {numbers.dtype}")
        return np.array(numbers, np.int64)  # a copy, so it cannot change once it is checked


def as_flags(name: str, where: ArrayLike | None, games: int) -> Array:
    """A flag for each game, in a new array. None flags them all."""
    if where is None:
        return np.ones(games, bool)
    with suppress(ValueError):  # a ragged list
        flags = np.array(where)
        if flags.dtype == bool and flags.shape == (games,):
            return flags
    raise SettingError(f"{name} must be {games} booleans, not {shown(where)}")


def seeds_from(seed: int | Sequence[int] | None, games: int) -> Array:
    """A seed for each game. The first game's is the one given, so it is `Game(seed=seed)`."""
    if isinstance(seed, Sequence | np.ndarray) and not isinstance(seed, str) and np.ndim(seed):
        if len(seed) != games:
            raise SettingError(f"expected one seed, or one for each of {games}, not {len(seed)}")
        return np.array([as_seed(each) for each in seed], np.int64)
    first = as_seed(seed)  # type: ignore[arg-type]
    seeds = (np.random.SeedSequence(first).generate_state(games, np.uint64) % SEEDS).astype(
        np.int64
    )
    seeds[0] = first
    return seeds
