"""A distribution over the legal choices alone. They are few of all there are, so this is quick."""

from collections.abc import Iterable

import torch
from torch import Tensor

from .ragged import Ragged

NEVER = 1e-30  # in place of a probability of 0, so that entropies stay finite


class Categorical:
    """A softmax over each decision's choices. A choice is named by its place among its decision's.

    `policy[indices]` picks some decisions, so it can be a column of `Samples`.

    Args:
        scores: One for each choice: the first decision's, then the second's, and so on.
        counts: How many choices each decision has.

    Attributes:
        log_probs: One for each choice.
        log_totals: The log-sum-exp of each decision's scores.

    Example:
        >>> policy = Categorical(torch.tensor([0.0, 9.0, 5.0]), torch.tensor([2, 1]))
        >>> policy.best().tolist()
        [1, 0]
    """

    def __init__(self, scores: Tensor, counts: Tensor) -> None:
        self.scores, self.counts = scores, counts
        self.starts, self.owners = counts.cumsum(0) - counts, torch.repeat_interleave(counts)
        most = self.most(scores.detach())
        shifted = scores - self.spread(most)
        logs = self.totals(shifted.exp()).log()
        self.log_probs, self.log_totals = shifted - self.spread(logs), most + logs

    @classmethod
    def joined(cls, parts: Iterable["Categorical"]) -> "Categorical":
        """Several as one."""
        whole = Ragged.joined(Ragged(part.scores, part.counts) for part in parts)
        return cls(whole.rows, whole.counts)

    def __len__(self) -> int:
        return len(self.counts)

    def __getitem__(self, decisions: Tensor) -> "Categorical":
        picked = Ragged(self.scores, self.counts)[decisions]
        return Categorical(picked.rows, picked.counts)

    def greedy(self, exploration: float = 0.0) -> "Categorical":
        """The epsilon-greedy policy: the best choice, or in a share of the draws any choice."""
        shares = self.spread(exploration / self.counts).clamp(min=NEVER)
        shares[self.starts + self.best()] += 1 - exploration
        return Categorical(shares.log(), self.counts)

    def sample(self, generator: torch.Generator | None = None) -> Tensor:
        """A draw for each decision."""
        return self._highest(self._noisy(generator))

    def best(self) -> Tensor:
        """The likeliest choice of each decision. A tie goes to the first."""
        return self._highest(self.scores)

    def log_prob(self, chosen: Tensor) -> Tensor:
        """That of one choice for each decision."""
        return self.log_probs.index_select(0, self.starts + chosen)

    def entropy(self) -> Tensor:
        """Each decision's, in nats."""
        return -self.mean(self.log_probs)

    def kl(self, other: "Categorical") -> Tensor:
        """Each decision's KL divergence from another distribution over the same choices."""
        return self.mean(self.log_probs - other.log_probs)

    def mean(self, values: Tensor) -> Tensor:
        """Each decision's expectation of a value that is given for each choice."""
        return self.totals(self.log_probs.exp() * values)

    def several(self, draws: int, generator: torch.Generator | None = None) -> Tensor:
        """A flag for each choice: so many draws for each decision, without replacement."""
        noisy = self._noisy(generator)
        for _ in range(draws):
            noisy = noisy.masked_fill(noisy == self.spread(self.most(noisy)), -torch.inf)
        return noisy == -torch.inf

    def totals(self, values: Tensor) -> Tensor:
        """Each decision's sum of a value that is given for each choice."""
        return values.new_zeros(len(self.counts)).index_add(0, self.owners, values)

    def most(self, values: Tensor) -> Tensor:
        """Each decision's highest of such a value."""
        lowest = values.new_full((len(self.counts),), -torch.inf)
        return lowest.scatter_reduce(0, self.owners, values, "amax")

    def spread(self, by_decision: Tensor) -> Tensor:
        """For each choice, its decision's value."""
        return by_decision.index_select(0, self.owners)

    def _noisy(self, generator: torch.Generator | None) -> Tensor:
        """The Gumbel trick: the likeliest choice after this noise is a fair draw."""
        noise = torch.empty_like(self.log_probs).exponential_(generator=generator)
        return self.log_probs.detach() - noise.log()

    def _highest(self, values: Tensor) -> Tensor:
        places = torch.arange(len(values), device=values.device)
        places.masked_fill_(values < self.spread(self.most(values.detach())), len(values))
        firsts = self.starts.scatter_reduce(0, self.owners, places, "amin", include_self=False)
        return firsts - self.starts
