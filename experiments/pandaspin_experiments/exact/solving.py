"""Running CFR+ on one tree until it is near enough to an equilibrium."""

from statistics import fmean
from typing import NamedTuple

import numpy as np

from pandaspin_env.tree.cfr import CFRPlus
from pandaspin_env.tree.sequences import purify
from pandaspin_env.tree.trees import Tree
from pandaspin_env.typing import Array

from .threads import Check


class Solved(NamedTuple):
    plans: list[Array]
    value: float
    """Midway between the bounds that the two best responses give."""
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
    plans, value = solver.averages, (responses[0] - responses[1]) / 2
    purified = fmean(_against_likeliest(tree, seat, plan) for seat, plan in enumerate(plans))
    return Solved(plans, value, curve, purified)


def _against_likeliest(tree: Tree, seat: int, plan: Array) -> float:
    side, pure = tree.sides[seat], np.zeros(len(plan))
    purify(side.firsts, plan, pure)
    return tree.best_response(1 - seat, side.plan(pure))
