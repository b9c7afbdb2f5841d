"""Samples that each have their own number of rows."""

from collections.abc import Iterable
from dataclasses import dataclass, fields, replace
from typing import Self

import torch
from torch import Tensor


@dataclass(frozen=True, eq=False)
class Ragged:
    """The first sample's rows, then the second's, and so on."""

    rows: Tensor
    counts: Tensor

    @classmethod
    def joined(cls, parts: Iterable[Self]) -> Self:
        """Several as one."""
        parts = list(parts)
        return cls(*(torch.cat([getattr(part, f.name) for part in parts]) for f in fields(cls)))

    def __len__(self) -> int:
        return len(self.counts)

    def __getitem__(self, samples: Tensor) -> Self:
        """A copy of the samples at these indices."""
        counts = self.counts[samples]
        shifts = (self.starts[samples] - counts.cumsum(0) + counts).repeat_interleave(counts)
        places = shifts + torch.arange(len(shifts), device=shifts.device)
        return replace(self, rows=self.rows.index_select(0, places), counts=counts)

    @property
    def starts(self) -> Tensor:
        """Each sample's first row."""
        return self.counts.cumsum(0) - self.counts

    @property
    def owners(self) -> Tensor:
        """Each row's sample."""
        return torch.repeat_interleave(self.counts)


@dataclass(frozen=True, eq=False)
class Choices(Ragged):
    """The legal choices of some decisions, as a network reads them. Index it to pick decisions.

    Attributes:
        rows: A row for each choice: the first decision's, then the second's, and so on.
        counts: How many choices each decision has.
        context: A row for each decision.
    """

    context: Tensor

    def __getitem__(self, samples: Tensor) -> Self:
        return replace(super().__getitem__(samples), context=self.context.index_select(0, samples))

    def only(self, chosen: Tensor) -> Self:
        """Each decision with one choice left: the one at this place among its own."""
        rows = self.rows.index_select(0, self.starts + chosen)
        return replace(self, rows=rows, counts=torch.ones_like(self.counts))
