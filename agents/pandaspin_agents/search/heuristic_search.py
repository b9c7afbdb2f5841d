"""`search`, which plays the heuristic's best actions out."""

from pandaspin_env import Edition
from pandaspin_env.formats.arguments import whole
from pandaspin_env.typing import FilePath

from ..scripted.heuristic import HeuristicAgent

MAX_SIMULATIONS = 10**7


class SearchAgent(HeuristicAgent):
    """Tries the heuristic's best actions on redeals of the unknown, in so many simulations."""

    def __init__(
        self,
        seed: int | None = None,
        edition: Edition | FilePath | None = None,
        simulations: int = 200,
    ) -> None:
        super().__init__(seed, edition)
        self.simulations = whole("simulations", simulations, 1, MAX_SIMULATIONS)
