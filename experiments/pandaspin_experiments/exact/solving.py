"""Running CFR+ on one tree until it is near enough to an equilibrium."""

from statistics import fmean
from typing import NamedTuple

import numpy as np

from pandaspin_env.tree.cfr import CFRPlus
from pandaspin_env.tree.sequences import purify
from pandaspin_env.tree.trees import Side, Tree
from pandaspin_env.typing import Array

from .threads import Check


class Solved(NamedTuple):
    plans: list[Array]
    value: float
    """The starter's. With two seats, midway between the bounds that the best responses give."""
    curve: list[tuple[int, float]]
    """The exploitability after some numbers of iterations. The last is that of `plans`."""
    purified: float


def solve_tree(tree: Tree, check: Check, tolerance: float, iterations: int) -> Solved:
    solver, curve = CFRPlus(tree), list[tuple[int, float]]()
    while not curve or (curve[-1][1] > tolerance and solver.iterations < iterations):
        # Measuring costs half an iteration, so it is done less and less often.
        for _ in range(min(2 + solver.iterations // 16, iterations - solver.iterations)):
            check()
            solver.iterate()
        responses = solver.best_responses()
        curve.append((solver.iterations, max(fmean(responses), 0.0)))
    plans, seats = solver.averages, range(len(tree.sides))
    value = (responses[0] - responses[1]) / 2 if len(seats) == 2 else tree.value(0, plans)
    likeliest = list(map(_likeliest, tree.sides, plans))
    return Solved(plans, value, curve, fmean(tree.best_response(seat, likeliest) for seat in seats))


def _likeliest(side: Side, plan: Array) -> Array:
    purify(side.firsts, plan, pure := np.zeros(len(plan)))
    return side.plan(pure)
