"""A population of agents, of which one is drawn for each game."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pandaspin_env import Edition, SettingError
from pandaspin_env.constants import ACTIONS
from pandaspin_env.envs.seating.memory import ask, fresh_memory, history_wanted
from pandaspin_env.errors import shown
from pandaspin_env.formats.arguments import SEEDS, as_edition
from pandaspin_env.typing import Array, Bytes, FilePath

from .base import Agent, Assessment
from .observations import as_rows
from .registry import make

MEMBER, OWN_MEMORY = range(2)  # the columns of a mixture's memory
ROUNDING = 1e-9  # a solver's weights may be this far below 0


class Mixture(Agent):
    """Draws one member for each game and seat, and lets it play that whole game.

    The draw is kept in memory, so to call `act` yourself, pass it `new_memory`.

    Args:
        members: A dict from agents to their weights, or a list of agents. An agent is anything
            that `make` takes.
        seed: Seeds the draws and the members.
        edition: The edition that they will play. None is that of the first member.
        weights: For a list, a weight for each member. None gives all the same.

    Attributes:
        members: The members, as agents.
        weights: The probability of each.

    Raises:
        SettingError: There is no member, or a weight is negative, or all are 0.

    Example:
        >>> Mixture({"greedy": 3, "random": 1}).weights.tolist()
        [0.75, 0.25]
    """

    def __init__(
        self,
        members: Mapping[Any, float] | Iterable[Any],
        seed: int | None = None,
        edition: Edition | FilePath | None = None,
        *,
        weights: ArrayLike | None = None,
    ) -> None:
        if isinstance(members, str) or not isinstance(members, Iterable):
            raise SettingError(f"members must be a dict or a list of agents, not {shown(members)}")
        if isinstance(members, Mapping):
            if weights is not None:
                raise SettingError("a dict of members has its own weights; leave out weights=")
            weights = list(members.values())
        given = list(members)
        self.weights = _shares(np.ones(len(given)) if weights is None else weights, len(given))
        cards = None if edition is None else as_edition(edition)
        self.members = tuple(make(member, None, cards) for member in given)
        self.history = max(map(history_wanted, self.members))
        self.batched = all(member.batched for member in self.members)
        super().__init__(seed, self.members[0].edition)

    def __repr__(self) -> str:
        return f"<Mixture of {len(self.members)}>"

    @property
    def edition(self) -> Edition:
        """The edition that every member plays."""
        return self._edition

    @edition.setter
    def edition(self, edition: Edition) -> None:
        self._edition = edition
        for member in self.members:
            member.edition = edition

    def reseed(self, seed: int | None) -> None:
        """Seed the draw of members, and each member."""
        super().reseed(seed)
        for member in self.members:
            member.reseed(int(self.rng.integers(SEEDS)))

    def new_memory(self, count: int) -> Array:
        """Draw a member for each of `count` seats, with that member's own new memory."""
        memory = np.empty((count, 2), object)
        memory[:, MEMBER] = drawn = self.rng.choice(len(self.members), count, p=self.weights)
        for index in np.unique(drawn):
            rows = np.flatnonzero(drawn == index)
            _put(memory, rows, fresh_memory(self.members[index], len(rows)))
        return memory

    def decide(self, observations: Bytes, masks: Bytes, **extras: Any) -> Array:
        """Each row's action, from the member that its memory names."""
        answers = self._ask_members(ask, observations, masks, **extras)
        actions = np.zeros(len(masks), np.result_type(np.int64, *(own for _, own in answers)))
        for rows, own in answers:
            if own.shape != rows.shape:
                raise SettingError(f"a member gave {own.shape} actions for {len(rows)} rows")
            actions[rows] = own
        return actions

    def assess(self, observation: Mapping[str, Any], memory: Any = None) -> Assessment:
        """The opinion of the member that was drawn. In a batch, one with no value gives NaN."""
        observations, masks = as_rows(observation)
        extras = self._extras(observation, memory, len(masks))
        shares, values = np.zeros((len(masks), ACTIONS)), np.full(len(masks), np.nan)
        for rows, own in self._ask_members(_method("assess"), observations, masks, **extras):
            shares[rows], values[rows] = own
        return Assessment(shares, None if np.isnan(values).all() else values).like(observation)

    def replay_decision(self, observation: Mapping[str, Any], memory: Array) -> None:
        """Show a past decision to a memory of one row. A member with no memory is not asked."""
        if memory[0, OWN_MEMORY] is not None:
            self.act(observation, memory)

    def weighted_members(self) -> list[tuple[float, Agent]]:
        """Its members that have a weight, and in place of a mixture its own members."""
        return [
            (float(weight) * share, inner)
            for weight, member in zip(self.weights, self.members, strict=True)
            for share, inner in member.weighted_members()
            if weight > 0
        ]

    def _probabilities(self, observations: Bytes, masks: Bytes, **extras: Any) -> Array:
        shares = np.zeros((len(masks), ACTIONS))
        for rows, own in self._ask_members(_method("probabilities"), observations, masks, **extras):
            shares[rows] = own
        return shares

    def _ask_members(
        self,
        question: Callable[[Agent, dict[str, Bytes], Any], Any],
        observations: Bytes,
        masks: Bytes,
        memory: Array,
        history: Bytes | None = None,
    ) -> list[tuple[Array, Any]]:
        """Each member's rows, and its answer about them."""
        drawn, answers = memory[:, MEMBER].astype(int), []
        for index in np.unique(drawn):
            member, rows = self.members[index], np.flatnonzero(drawn == index)
            seen = {"observation": observations[rows], "action_mask": masks[rows]}
            if history is not None and (events := history_wanted(member)):
                seen["history"] = history[rows, -events:]
            own, before = _take(memory, rows), member.tallies.copy()
            try:
                answers.append((rows, question(member, seen, own)))
            finally:
                self.tallies.update(member.tallies - before)
            _put(memory, rows, own)
        return answers


def _method(name: str) -> Callable[[Agent, dict[str, Bytes], Any], Any]:
    return lambda agent, seen, own: getattr(agent, name)(*([seen] if own is None else [seen, own]))


def _take(memory: Array, rows: Array) -> Any:
    """One member's memory of these rows, as a new array of its own kind."""
    parts = memory[rows, OWN_MEMORY]
    if parts[0] is None:
        return None
    own = parts[0][np.zeros(len(rows), np.int64)]
    for row, part in enumerate(parts):
        own[row : row + 1] = part
    return own


def _put(memory: Array, rows: Array, own: Any) -> None:
    if own is not None:
        for index, row in enumerate(rows):
            memory[row, OWN_MEMORY] = own[[index]]


def _shares(weights: Any, members: int) -> Array:
    if not members:
        raise SettingError("a mixture needs at least one member")
    numbers = np.asarray(weights)
    fits = numbers.dtype.kind in "iuf" and numbers.shape == (members,)
    if not (fits and numbers.min() >= -ROUNDING and 0 < numbers.sum() < np.inf):
        raise SettingError(
            f"the weights must be {members} numbers, none negative and not all 0, "
            f"not {shown(weights)}"
        )
    shares = numbers.clip(0).astype(float)
    return shares / shares.sum()
