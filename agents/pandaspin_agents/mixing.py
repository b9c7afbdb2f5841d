"""How a mixture plays. `Mixture` makes one from anything, and `make` from a checkpoint."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from pandaspin_env import Edition, SettingError
from pandaspin_env.constants import ACTIONS
from pandaspin_env.envs.seating.memory import ask, fresh_memory, history_wanted
from pandaspin_env.formats.arguments import SEEDS
from pandaspin_env.typing import Array, Bytes

from .base import Agent, Assessment
from .observations import as_rows

MEMBER, OWN_MEMORY = range(2)  # the columns of a mixture's memory


class MixedAgent(Agent):
    """Draws one of some agents for each game and seat, with these probabilities."""

    def __init__(self, members: Sequence[Agent], weights: Array, seed: int | None) -> None:
        self.members, self.weights = tuple(members), weights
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
