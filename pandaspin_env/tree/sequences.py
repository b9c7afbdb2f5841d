"""CFR+ and best responses in sequence form. Nothing here knows the game.

A *sequence* is one action at one information state, and sequence 0 is the empty one. A seat's
information state `i` follows its sequence `parents[i]`, comes after that one's state, and owns the
sequences from `firsts[i]` up to `firsts[i + 1]`. A *plan* gives each sequence the probability that
the seat plays every action on the way to it.
"""

from ..engine.jit.compiler import entry, kernel
from ..engine.jit.primitives import unsigned
from ..typing import Array


@entry
def realize(parents: Array, firsts: Array, weights: Array, plan: Array) -> None:
    """Fill in the plan that takes actions in proportion to `weights`, or evenly if all are 0."""
    plan[0] = 1.0
    for state in range(len(parents)):
        start, stop = firsts[state], firsts[state + 1]
        total, reach = sum_between(weights, start, stop), plan[parents[state]]
        scale, even = (reach / total, 0.0) if total > 0 else (0.0, reach / (stop - start))
        for sequence in range(start, stop):
            plan[sequence] = weights[sequence] * scale + even


@entry
def add_payoffs(
    own: Array,
    others: tuple[Array, ...],
    chances: Array,
    payoff: float,
    plans: tuple[Array, ...],
    values: Array,
) -> None:
    """Credit each leaf to the seat's last sequence, weighted by chance and the others' plans."""
    for leaf in range(len(chances)):
        share = payoff * chances[leaf]
        for other in range(len(others)):
            share *= plans[other][unsigned(others[other][leaf])]
        values[unsigned(own[leaf])] += share


@entry
def best_value(parents: Array, firsts: Array, values: Array) -> float:
    """What a best response expects. Each of `values` gains the best of what follows it."""
    for state in range(len(parents) - 1, -1, -1):
        start, stop = firsts[unsigned(state)], firsts[unsigned(state + 1)]
        best = max(values[unsigned(start)], values[unsigned(stop - 1)])  # most have two actions
        for sequence in range(start + 1, stop - 1):
            best = max(best, values[unsigned(sequence)])
        values[unsigned(parents[unsigned(state)])] += best
    return values[0]


@entry
def purify(firsts: Array, weights: Array, pure: Array) -> None:
    """Mark the first of each state's heaviest actions, in a zeroed array."""
    for state in range(len(firsts) - 1):
        best = firsts[state]
        for sequence in range(firsts[state] + 1, firsts[state + 1]):
            if weights[sequence] > weights[best]:
                best = sequence
        pure[best] = 1.0


@entry
def add_regrets(
    parents: Array, firsts: Array, weights: Array, values: Array, floor: float, regrets: Array
) -> None:
    """Add the regrets of playing by `weights`, which may be `regrets` itself. Zeroes `values`."""
    for state in range(len(parents) - 1, -1, -1):
        start, stop = firsts[state], firsts[state + 1]
        total = expected = 0.0
        for sequence in range(start, stop):
            total += weights[sequence]
            expected += weights[sequence] * values[sequence]
        expected = (
            expected / total if total > 0 else sum_between(values, start, stop) / (stop - start)
        )
        values[parents[state]] += expected
        for sequence in range(start, stop):
            regrets[sequence] = max(regrets[sequence] + values[sequence] - expected, floor)
            values[sequence] = 0.0
    values[0] = 0.0


@entry
def blend(plan: Array, share: float, average: Array) -> None:
    for sequence in range(len(plan)):
        average[sequence] += share * (plan[sequence] - average[sequence])


@kernel
def sum_between(numbers: Array, start: int, stop: int) -> float:
    total = 0.0
    for index in range(start, stop):
        total += numbers[index]
    return total
