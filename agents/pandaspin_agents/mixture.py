"""A population of agents, of which one is drawn for each game."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pandaspin_env import Edition, SettingError
from pandaspin_env.errors import shown
from pandaspin_env.formats.arguments import as_edition
from pandaspin_env.typing import Array, FilePath

from .mixing import MixedAgent
from .registry import make

ROUNDING = 1e-9  # a solver's weights may be this far below 0


class Mixture(MixedAgent):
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
        shares = _shares(np.ones(len(given)) if weights is None else weights, len(given))
        cards = None if edition is None else as_edition(edition)
        super().__init__([make(member, None, cards) for member in given], shares, seed)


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
