"""From outcomes to estimates. Every table plays the same deals, so a deal is the unit."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import permutations

import numpy as np

from pandaspin_env.typing import Array

from ..reporting.estimates import bounded_mean, mean
from ..reporting.reports import Row
from .ratings import ratings


@dataclass(frozen=True)
class Outcomes:
    """Each array is by deal, table, turn of the table and seat."""

    names: Sequence[str]
    agents: Array
    won: Array
    scores: Array
    forfeited: Array

    def standings(self, seed: int) -> list[Row]:
        """A row for each agent, in the order given."""
        beaten = self._pairs(self.won[..., :, None] & ~self.won[..., None, :])
        rated = ratings(beaten, self._pairs(np.True_)[0] > 0, seed)
        rows = []
        for agent, name in enumerate(self.names):
            own = self.agents == agent
            rows.append(
                {
                    "agent": name,
                    "win_rate": bounded_mean(_by_deal(self.won, own)),
                    "points": mean(_by_deal(self.scores, own)),
                    "rating": rated[agent],
                    "games": int(own.any(axis=-1).sum()),
                    "forfeits": int(self.forfeited[own].sum()),
                }
            )
        return rows

    def head_to_head(self) -> list[Row]:
        """How often one agent finishes ahead of another: the winner, then by points."""
        merit = 2 * self.scores + self.won * (2 * self.scores.max() + 1)
        merit[self.forfeited] = merit.min() - 1
        ahead = self._pairs((1 + np.sign(merit[..., :, None] - merit[..., None, :])) / 2)
        meetings = self._pairs(np.True_)
        return [
            {
                "agent": self.names[one],
                "opponent": self.names[other],
                "ahead": bounded_mean(ahead[:, one, other] / meetings[:, one, other]),
            }
            for one, other in permutations(range(len(self.names)), 2)
            if meetings[:, one, other].all()
        ]

    def by_table(self) -> list[Row]:
        """A row for each agent at each table."""
        rows = []
        for table, agent, own in self._sides():
            seated = sorted(self.agents[0, table, 0])
            rows.append(
                {
                    "table": [self.names[each] for each in seated],
                    "agent": self.names[agent],
                    "win_rate": bounded_mean(_by_deal(self.won[:, table], own)),
                    "points": mean(_by_deal(self.scores[:, table], own)),
                    "duplicate_saving": self.saving(table),
                }
            )
        return rows

    def by_seating(self) -> list[Row]:
        """A row for each order of agents round a table, with the first one's payoff.

        The starter is drawn at random, so the order counts but the seat does not.
        """
        players = self.agents.shape[-1]
        orders = np.concatenate([np.roll(self.agents, -seat, -1) for seat in range(players)])
        # A game that nobody won pays nothing.
        payoffs = (self.won * players - self.won.any(axis=-1, keepdims=True)) / (players - 1)
        shape = (len(self.names),) * players
        cells = np.ravel_multi_index(tuple(orders.reshape(-1, players).T), shape)
        found, which, games = np.unique(cells, return_inverse=True, return_counts=True)
        means = np.bincount(which, np.moveaxis(payoffs, -1, 0).ravel()) / games
        return [
            {
                "seating": [self.names[agent] for agent in np.unravel_index(cell, shape)],
                "payoff": payoff,
                "games": count,
            }
            for cell, payoff, count in zip(found, means.tolist(), games.tolist(), strict=True)
        ]

    def saving(self, only: int | None = None) -> float | None:
        """The share of games that duplicate deals save, for win rates as precise as these.

        It compares the variance of a deal's mean with what that many unrelated games would give,
        over all tables or at `only` one.
        """
        duplicate = unrelated = 0.0
        for table, _, own in self._sides(only):
            games = (self.won[:, table] & own).sum(axis=-1)
            duplicate += games.mean(axis=1).var(ddof=1)
            unrelated += games.var(ddof=1) / games.shape[1]
        return float(1 - duplicate / unrelated) if unrelated else None

    def _sides(self, only: int | None = None) -> list[tuple[int, int, Array]]:
        """Each agent at each table, with the flags of its seats there."""
        return [
            (table, agent, self.agents[:, table] == agent)
            for table in (range(self.agents.shape[1]) if only is None else [only])
            for agent in np.unique(self.agents[0, table])
        ]

    def _pairs(self, values: Array | np.bool_) -> Array:
        """Add up a value for each two seats of a game, by deal and by the two different agents."""
        deals, count = len(self.agents), len(self.names)
        deal = np.arange(deals).reshape(-1, 1, 1, 1, 1)
        cells = (deal * count + self.agents[..., :, None]) * count + self.agents[..., None, :]
        sums = np.bincount(
            cells.ravel(), np.broadcast_to(values, cells.shape).ravel(), deals * count**2
        )
        return sums.reshape(deals, count, count) * (1 - np.eye(count))


def _by_deal(values: Array, own: Array) -> Array:
    """The mean over an agent's seats in each deal."""
    others = tuple(range(1, own.ndim))
    return (values * own).sum(axis=others) / own.sum(axis=others)
