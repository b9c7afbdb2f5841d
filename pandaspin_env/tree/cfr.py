"""CFR+ (Tammelin, 2014), with the seats updated in turn and later iterations weighted more."""

import numpy as np

from . import sequences
from .trees import Tree


class CFRPlus:
    """Approaches an equilibrium of one tree, surely so only with two seats.

    `averages` holds each seat's plan.
    """

    def __init__(self, tree: Tree) -> None:
        self.tree, self.iterations, self._weight = tree, 0, 0.0
        self._regrets = [np.zeros(side.sequences) for side in tree.sides]
        self._plans = [side.plan(np.zeros(side.sequences)) for side in tree.sides]
        self._values = np.zeros(max(side.sequences for side in tree.sides))
        self.averages = [plan.copy() for plan in self._plans]

    def iterate(self) -> None:
        self.iterations += 1
        self._weight += (weight := self.iterations**2)
        for seat, (parents, firsts, *_) in enumerate(self.tree.sides):
            regrets, plan = self._regrets[seat], self._plans[seat]
            self.tree.add_payoffs(seat, self._plans, self._values)
            sequences.add_regrets(parents, firsts, regrets, self._values, 0.0, regrets)
            sequences.realize(parents, firsts, regrets, plan)
            sequences.blend(plan, weight / self._weight, self.averages[seat])

    def best_responses(self) -> list[float]:
        """What each seat can expect at best against the others' averages."""
        return [self.tree.best_response(seat, self.averages) for seat in range(len(self.averages))]
