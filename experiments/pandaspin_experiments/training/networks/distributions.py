"""A distribution over the legal actions alone. They are about one in fifty, so this is quick."""

import torch
from torch import Tensor


class MaskedCategorical:
    """A softmax of `scores`, [rows, actions], over the actions whose `masks` are not 0."""

    def __init__(self, scores: Tensor, masks: Tensor) -> None:
        self.count, self.width = scores.shape
        self.places = masks.flatten().nonzero()[:, 0]
        self.rows = self.places // self.width
        legal = scores.flatten().index_select(0, self.places).float()
        highest = legal.new_full((self.count,), -torch.inf)
        legal = legal - highest.scatter_reduce(0, self.rows, legal.detach(), "amax")[self.rows]
        self.logs = legal - self._totals(legal.exp()).log().index_select(0, self.rows)

    def sample(self, generator: torch.Generator) -> Tensor:
        """By the Gumbel trick: the likeliest after noise."""
        noise = torch.empty_like(self.logs).exponential_(generator=generator)
        return self._highest(self.logs - noise.log())

    def best(self) -> Tensor:
        return self._highest(self.logs)

    def log_prob(self, actions: Tensor) -> Tensor:
        wanted = torch.arange(self.count, device=actions.device) * self.width + actions
        return self.logs.index_select(0, torch.searchsorted(self.places, wanted))

    def entropy(self) -> Tensor:
        return -self._totals(self.logs.exp() * self.logs)

    def _totals(self, values: Tensor) -> Tensor:
        return values.new_zeros(self.count).index_add(0, self.rows, values)

    def _highest(self, values: Tensor) -> Tensor:
        most = values.new_full((self.count,), -torch.inf).scatter_reduce(
            0, self.rows, values, "amax"
        )
        actions = torch.where(values == most[self.rows], self.places % self.width, 0)
        return actions.new_zeros(self.count).scatter_reduce(0, self.rows, actions, "amax")
