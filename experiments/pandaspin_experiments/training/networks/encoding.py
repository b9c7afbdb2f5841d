"""How the networks see actions."""

import numpy as np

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
)
from pandaspin_env.typing import Array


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
