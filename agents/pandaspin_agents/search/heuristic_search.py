"""`search`, which plays the heuristic's best actions out."""

from pandaspin_env import Edition
from pandaspin_env.formats.arguments import whole
from pandaspin_env.typing import FilePath

from ..scripted.heuristic import HeuristicAgent

MAX_SIMULATIONS = 10**7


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
