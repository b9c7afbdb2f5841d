"""Distributions over the legal choices alone. They are few of all there are, so this is quick."""

import torch
from torch import Tensor


class RaggedCategorical:
    """A softmax within each group of a flat list of scores. `groups` gives each score's group."""

    def __init__(self, scores: Tensor, groups: Tensor, count: int) -> None:
        self.groups, self.count, scores = groups, count, scores.float()
        scores = scores - self._most(scores.detach())
        self.logs = scores - self.totals(scores.exp()).log().index_select(0, groups)

    def sample(self, generator: torch.Generator) -> Tensor:
        """A place in the list for each group, by the Gumbel trick: the likeliest after noise."""
        return self._highest(self._noisy(generator))

    def several(self, draws: int, generator: torch.Generator) -> Tensor:
        """A flag for each place in the list: so many draws in each group, without replacement."""
        noisy = self._noisy(generator)
        for _ in range(draws):
            noisy = noisy.masked_fill(noisy == self._most(noisy), -torch.inf)
        return noisy == -torch.inf

    def best(self) -> Tensor:
        return self._highest(self.logs)

    def entropy(self) -> Tensor:
        return -self.totals(self.logs.exp() * self.logs)

    def totals(self, values: Tensor) -> Tensor:
        """The sum in each group."""
        return values.new_zeros(self.count).index_add(0, self.groups, values)

    def _noisy(self, generator: torch.Generator) -> Tensor:
        return self.logs - torch.empty_like(self.logs).exponential_(generator=generator).log()

    def _most(self, values: Tensor) -> Tensor:
        most = values.new_full((self.count,), -torch.inf)
        return most.scatter_reduce(0, self.groups, values, "amax").index_select(0, self.groups)

    def _highest(self, values: Tensor) -> Tensor:
        places = torch.arange(len(values), device=values.device) * (values == self._most(values))
        return places.new_zeros(self.count).scatter_reduce(0, self.groups, places, "amax")


class MaskedCategorical(RaggedCategorical):
    """Over the actions that each row's mask allows. Its samples are actions."""

    def __init__(self, scores: Tensor, masks: Tensor) -> None:
        self.width, self.places = scores.shape[1], masks.flatten().nonzero()[:, 0]
        legal = scores.flatten().index_select(0, self.places)
        super().__init__(legal, self.places // self.width, len(scores))

    def log_prob(self, actions: Tensor) -> Tensor:
        wanted = torch.arange(self.count, device=actions.device) * self.width + actions
        return self.logs.index_select(0, torch.searchsorted(self.places, wanted))

    def _highest(self, values: Tensor) -> Tensor:
        return self.places[super()._highest(values)] % self.width
