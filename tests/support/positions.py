"""Positions of random games."""

import random


def by_actions(game, seed, most):
    """The game before each of its next actions, forced ones and those inside a move too."""
    rng = random.Random(seed)
    for _ in range(most):
        if game.to_move is None:
            return
        yield game
        game.apply(rng.choice(game.legal_actions()))
