"""Thousands of games, stepped in one compiled call."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple, Unpack

import numpy as np
from numpy.typing import ArrayLike

from ..engine import batched
from ..engine.batched import Menu, Outcome, Plan, Slot
from ..engine.encoding.observation import OBSERVATION_SIZE, POSITION_SIZE
from ..engine.jit.primitives import opened
from ..engine.rules.actions import ACTIONS
from ..engine.rules.cards import NONE
from ..engine.rules.state import Settings, State
from ..errors import IllegalMoveError, SettingError, shown
from ..formats.arguments import SEEDS, as_seed, whole
from ..formats.names import as_action, refusal
from ..game.settings import DEFAULT_PLAYERS, EnvSettings, check_env
from ..typing import Array, Bytes
from . import spaces
from .threads import MIN_ROWS, cores, spread


class Step(NamedTuple):
    """Every game after a step. The next `step` or `reset` overwrites these arrays: copy to keep.

    Where a game has just ended, the first three are of the next game, and the rest of the old one.
    """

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


class BatchEnv:
    """Independent games with the same settings. A finished game restarts by itself.

    `threads=None` uses every core that the batch is large enough for. It never changes a result.
    """

    def __init__(
        self,
        games: int = 1024,
        players: int = DEFAULT_PLAYERS,
        seed: int | None = None,
        threads: int | None = None,
        **settings: Unpack[EnvSettings],
    ) -> None:
        self._episodes = episodes = check_env(players, settings)
        self.games = games = whole("games", games, 1)
        self.players, self.edition = episodes.setup.players, episodes.setup.edition
        if threads is None:
            threads = max(1, min(cores(), games // MIN_ROWS))
        self.threads = min(whole("threads", threads, 1), games)
        self.single_observation_space = spaces.observation_space()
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
        self._seeds()[:] = seeds_from(seed, games)
        self._step: Step | None = None

    @property
    def seeds(self) -> Array:
        """Each game's seed: `Game(seed=...)` with the same settings deals the same cards."""
        return self._seeds().copy()

    def reset(
        self, seed: int | Sequence[int] | None = None, where: ArrayLike | None = None
    ) -> Step:
        """Begin new games: from one seed, from a seed each, or the next of each series.

        `where`, a flag for each game, restarts only some.
        """
        chosen = as_flags("where", where if self._step else None, self.games)
        if seed is not None:
            self._seeds()[chosen] = seeds_from(seed, self.games)[chosen]
        elif self._step is not None:
            batched.next_seeds(self._slots, chosen)
        return self._run(np.where(chosen, batched.RESTART, batched.WAIT), self.threads)

    def step(self, actions: ArrayLike, where: ArrayLike | None = None) -> Step:
        """Take one action in each game, for its seat to move. If any is refused, no game moves.

        `where`, a flag for each game, moves only some; the others' actions are ignored.
        """
        self._latest()
        moving, numbers = as_flags("where", where, self.games), self._numbers(actions)
        row = batched.first_illegal(self._menus, numbers, self._episodes.strict, moving)
        if row != NONE:
            try:
                action = as_action(np.asarray(actions)[row])
            except IllegalMoveError as error:
                raise IllegalMoveError(f"game {row}: {error}") from None
            raise IllegalMoveError(f"game {row}: {refusal(action, self._masks[row])}")
        if where is None:
            return self._run(numbers, self.threads)
        few = np.count_nonzero(moving) < MIN_ROWS
        return self._run(np.where(moving, numbers, batched.WAIT), 1 if few else self.threads)

    def sample(self) -> Array:
        """A uniformly random legal action for each game. It changes no deal."""
        self._latest()
        actions = np.empty(self.games, np.int64)
        batched.sample_actions(self._menus, actions)
        return actions

    def observe(
        self, seat: ArrayLike, where: ArrayLike | None = None, final: bool = False
    ) -> dict[str, Bytes]:
        """New arrays with one seat's observation of each game, or of those flagged by `where`.

        `seat` is one number, or one for each game. With `final`, the observation is of the last
        game to end in that place, as it ended, and its mask is empty.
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
        batched.look_at_games(games, self.edition.packed, rows, seats, observations, masks)
        if final:
            masks[:] = 0
        return {"observation": observations, "action_mask": masks}

    def state(self) -> Bytes:
        """A new array with each game's whole position, for central critics."""
        self._latest()
        positions = np.zeros((self.games, POSITION_SIZE), np.int8)
        positions[:, :OBSERVATION_SIZE] = self._observations
        batched.add_secrets(self._slots, self.edition.packed, positions)
        return positions

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        if self._step is not None:  # a copy of a view no longer follows its array
            self._step = self._views()

    def _run(self, orders: Array, threads: int) -> Step:
        games, packed = (self._slots, self._menus, self._finished), self.edition.packed
        outputs = (self._outcomes, self._observations, self._masks)
        spread(
            batched.step_games, self.games, threads, *games, packed, self._plan, orders, *outputs
        )
        self._step = self._step or self._views()
        return self._step

    def _views(self) -> Step:
        outcomes = self._outcomes.view(Outcome.dtype)[:, 0]
        fields = {name: outcomes[name] for name in Outcome.fields}
        for by_seat in ("rewards", "scores"):
            fields[by_seat] = fields[by_seat][:, : self.players]
        return Step(self._observations, self._masks, **fields)

    def _seeds(self) -> Array:
        return self._slots.view(Slot.dtype)[:, 0]["seed"]

    def _latest(self) -> Step:
        if self._step is None:
            raise SettingError("call reset() first")
        return self._step

    def _numbers(self, actions: ArrayLike) -> Array:
        try:
            numbers = np.asarray(actions)
        except ValueError:
            raise IllegalMoveError(f"actions must be integers, not {shown(actions)}") from None
        if numbers.shape != (self.games,):
            raise IllegalMoveError(
                f"expected one action for each of {self.games} games, not shape {numbers.shape}"
            )
        if numbers.dtype.kind not in "iu":
            raise IllegalMoveError(f"actions must be integers, not {numbers.dtype}")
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
