"""A search for the least exploitable policy that sees only the observation.

States with the same observation must be played alike, so they share their regrets. The opponent
keeps its whole history. No such method is sure to find the best policy, so the best seen is kept.
"""

import numpy as np

from pandaspin_env.tree.sequences import add_regrets
from pandaspin_env.tree.trees import Tree
from pandaspin_env.typing import Array

from .policies import PolicyArrays, spans, state_keys
from .threads import Check

MEASURED_EVERY = 10


def search(tree: Tree, seat: int, iterations: int, check: Check) -> PolicyArrays:
    """One seat's part of a table: keys, where their probabilities start, and probabilities."""
    side, other = tree.sides[seat], tree.sides[1 - seat]
    keys, examples, kinds = np.unique(state_keys(tree, seat, 0, check), True, True)
    counts = np.diff(side.firsts)
    firsts = np.cumsum([1, *counts[examples]], dtype=np.int32)
    shared = np.append(0, spans(firsts[kinds], firsts[kinds] + counts)[0])  # by sequence

    def pooled(numbers: Array) -> Array:
        return np.bincount(shared, numbers, firsts[-1]).astype(float, copy=False)

    regrets, other_regrets = np.zeros(firsts[-1]), np.zeros(other.sequences)
    values, total = np.zeros(max(side.sequences, other.sequences)), np.zeros(side.sequences)
    least, best, weights = np.inf, regrets, regrets[shared]
    for iteration in range(1, iterations + 1):
        check()
        tree.add_payoffs(seat, [other.plan(other_regrets)] * 2, values)
        add_regrets(side.parents, side.firsts, weights, values, -np.inf, new := 0 * weights)
        regrets = np.maximum(regrets + pooled(new), 0)
        plan = side.plan(weights := regrets[shared])
        total += iteration**2 * plan
        tree.add_payoffs(1 - seat, [plan] * 2, values)
        add_regrets(other.parents, other.firsts, other_regrets, values, 0.0, other_regrets)
        if iteration % MEASURED_EVERY == 0 or iteration == iterations:
            for policy in (regrets, pooled(total)):
                response = tree.best_response(1 - seat, [side.plan(policy[shared])] * 2)
                if response < least:
                    least, best = response, policy
    merged = side._replace(parents=side.parents[examples], firsts=firsts)
    return keys, firsts[:-1], merged.probabilities(best).astype(np.float32)
