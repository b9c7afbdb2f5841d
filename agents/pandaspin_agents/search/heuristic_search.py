"""`search`, which plays the heuristic's best actions out."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from pandaspin_env import Edition
from pandaspin_env.constants import Observation
from pandaspin_env.formats.arguments import whole
from pandaspin_env.typing import FilePath

from ..base import Assessment, one_hot
from ..compiled.rollouts.search import winning_chances
from ..observations import as_rows
from ..scripted.heuristic import HeuristicAgent

MAX_SIMULATIONS = 10**7
REDEALS = 64  # for an assessment's value


class SearchAgent(HeuristicAgent):
    """Tries the heuristic's best actions by rollouts on redeals of the hidden cards.

    Args:
        seed: Seeds the redeals.
        edition: The edition that it will play.
        simulations: The rollouts for one decision, shared among the actions that it tries.
    """

    def __init__(
        self,
        seed: int | None = None,
        edition: Edition | FilePath | None = None,
        simulations: int = 200,
    ) -> None:
        super().__init__(seed, edition)
        self.simulations = whole("simulations", simulations, 1, MAX_SIMULATIONS)

    def assess(self, observation: Mapping[str, Any], memory: Any = None) -> Assessment:
        """The action that its search takes, and as the value what that earns in more rollouts."""
        observations, masks = as_rows(observation)
        actions, chances = np.atleast_1d(self.act(observation)), np.zeros(len(masks))
        winning_chances(observations, masks, self.edition.packed, actions, REDEALS, chances)
        players = observations[:, Observation.place("seated")].sum(axis=1)
        return Assessment(one_hot(actions), (chances * players - 1) / (players - 1)).like(
            observation
        )
