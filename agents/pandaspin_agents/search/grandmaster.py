"""`grandmaster`: `master`'s best whole moves race each other over the same likely redeals."""

from math import ceil
from typing import cast

import numpy as np

from pandaspin_env import Edition, describe_moves
from pandaspin_env.constants import Observation
from pandaspin_env.formats.arguments import whole
from pandaspin_env.typing import Array, Bytes, FilePath

from ..base import wrong_edition
from ..neural.critic import HoldingCritic
from ..neural.move_network import MoveNetwork
from ..neural.trained import MasterAgent
from .beliefs import shipped_beliefs
from .move_rollouts import MoveRollouts
from .network_search import MAX_SIMULATIONS, NetworkSearch

# A move that `master` all but rules out is often the best, so breadth gains more than redeals do.
CANDIDATES = 12
MARGIN = 16.0  # a move whose log-probability is this far below the best is not tried
STAGES = 3
DEPTHS = (4, 8, 12)  # whole moves after the one tried. The critic's values there are averaged.
PRIOR_WEIGHT = 0.1  # the total reward, over all rollouts, that a unit of log-probability stands for
BEHIND = 1.5  # standard errors. A move that is this far behind the leader drops out.
SHARES = {2: 1.0, 3: 0.9, 4: 0.8, 5: 0.7}  # of the rollouts, which cost more with more players


class GrandmasterAgent(NetworkSearch, MasterAgent):
    """`master` plays every seat of each rollout, and its critic values it along the way.

    Args:
        seed: Seeds the redeals.
        edition: The edition that it will play.
        simulations: The most rollouts for one decision, shared among the moves that it tries.
    """

    def __init__(
        self,
        seed: int | None = None,
        edition: Edition | FilePath | None = None,
        simulations: int = 240,
    ) -> None:
        super().__init__(seed, edition)
        self.simulations = whole("simulations", simulations, 1, MAX_SIMULATIONS)

    def _search_all(
        self, observations: Bytes, masks: Bytes, rng: np.random.Generator
    ) -> tuple[Array, Array]:
        moves = describe_moves(observations, self.edition)
        if not (moves.counts.all() and masks[moves.games, moves.actions[:, 0]].all()):
            raise wrong_edition(self.edition)
        scores = cast(MoveNetwork, self.checkpoint.policy)(moves)
        actions, values = np.empty(len(masks), np.int64), np.full(len(masks), np.nan)
        for row, (start, count) in enumerate(zip(moves.starts, moves.counts, strict=True)):
            tried = start + np.argsort(-scores[start : start + count], kind="stable")
            tried = tried[scores[tried] >= scores[tried[0]] - MARGIN][:CANDIDATES]
            seen = observations[row], masks[row]
            actions[row], values[row] = self._race(*seen, moves.actions[tried], scores[tried], rng)
        return actions, values

    def _race(
        self, observation: Bytes, mask: Bytes, moves: Array, scores: Array, rng: np.random.Generator
    ) -> tuple[int, float]:
        """The best move's first action, and its mean value. It stops once that is settled."""
        results, value = np.zeros((len(moves), 0)), np.nan
        players = int(observation[Observation.place("seated")].sum())
        rollouts = self.simulations * SHARES[players] / STAGES
        for _ in range(STAGES):
            if (moves[:, 0] == moves[0, 0]).all():
                break
            count = ceil(rollouts / len(moves))
            deals = shipped_beliefs().deals(observation, mask, count, self.edition, rng)
            results = np.hstack([results, self._roll_out(deals, moves)])
            totals = results.sum(axis=1) + PRIOR_WEIGHT * scores
            order = np.argsort(-totals, kind="stable")
            errors = (results - results[order[0]]).std(axis=1) * results.shape[1] ** 0.5
            close = (totals + BEHIND * errors >= totals.max())[order]
            kept = order[close][: max(2, -(-len(moves) // 2))]
            moves, scores, results = moves[kept], scores[kept], results[kept]
            value = results[0].mean()
        return int(moves[0, 0]), float(value)

    def _roll_out(self, deals: Bytes, moves: Array) -> Array:
        """[moves, deals]: each move's value in each game."""
        rollouts = MoveRollouts(deals, moves, self.edition)
        values = []
        for depth in range(1, DEPTHS[-1] + 1):
            if rollouts.going.any():
                rollouts.follow(cast(MoveNetwork, self.checkpoint.policy))
            if depth in DEPTHS:
                values.append(rollouts.values(cast(HoldingCritic, self.checkpoint.critic)))
        return np.mean(values, axis=0).reshape(len(moves), -1)
