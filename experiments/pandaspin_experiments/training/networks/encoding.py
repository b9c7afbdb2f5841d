"""How the networks see observations and actions."""

from itertools import pairwise

import numpy as np

from pandaspin_agents.neural.network import Ramps
from pandaspin_env.constants import (
    ACTIONS,
    CARDS,
    FIRST_BET,
    KIND,
    LENGTH,
    LOW,
    RANK_OF,
    SUIT_OF,
    TOP,
    VALUES,
    WIDTH,
    Position,
    Summary,
)
from pandaspin_env.typing import Array

# A count gets a ramp between each two of its edges, so that a pair or a last card stands out.
# Any other field gets one ramp over its whole range.
EDGES = {
    "values": (0, 1, 2, 3, 4, 7),
    "water": (0, 1, 2, 3, 6),
    "laid_values": (0, 3),
    "laid_water": (0, 1, 3),
    "heralds": (0, 1, 2, 5),
    "unseen": (0, 4),
    "public_values": (0, 3),
    "public_water": (0, 1, 4),
    "standing_length": (0, 1, 2, 3, 4, 6),
    "standing_width": (0, 1, 2, 3, 4, 8),
    "scores": (0, 4, 8, 11, 13, 14, 15, 20),
    "hand_sizes": (0, 1, 2, 3, 5, 7, 10, 16),
    "hidden_sizes": (0, 1, 4, 12),
    "laid_sizes": (0, 1, 3, 8),
    "declared_values": (0, 2),
    "due": (0, 1, 2, 6),
    "symbols": (0, 2),
    "pile": (0, 20),
    "hidden_values": (0, 2),
}


def ramps(secrets: bool = False) -> Ramps:
    """The inputs for an observation's summary. `secrets` appends the opponents' hidden cards."""
    names = [*Summary.fields, *(["hidden_values"] if secrets else [])]
    index, start, stop = np.array(
        [
            (index, start, stop)
            for name in names
            for index in range(Position.nbytes)[Position.place(name)]
            for start, stop in pairwise(EDGES.get(name, (0, Position.fields[name].high)))
        ]
    ).T
    return Ramps(index.copy(), start.astype(np.float32), (1 / (stop - start)).astype(np.float32))


def action_traits() -> Array:
    """[actions, traits]: what actions have in common, so that learning one teaches its like."""

    def one_hot(*columns: Array) -> Array:
        _, kinds = np.unique(np.stack(columns, axis=1), axis=0, return_inverse=True)
        return np.eye(kinds.max() + 1)[kinds.ravel()]

    values = np.arange(VALUES)
    covered = (LOW[:, None] <= values) & (values <= TOP[:, None])
    bets = np.hstack([one_hot(KIND), one_hot(KIND, LENGTH, WIDTH), one_hot(TOP), covered])
    cards = np.hstack([one_hot(RANK_OF), one_hot(SUIT_OF)])
    traits = np.zeros((ACTIONS, cards.shape[1] + bets.shape[1]), np.float32)
    traits[:CARDS, : cards.shape[1]], traits[FIRST_BET:, cards.shape[1] :] = cards, bets
    return traits
