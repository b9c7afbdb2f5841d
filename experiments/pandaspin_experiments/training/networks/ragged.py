"""Samples that each have their own number of rows."""

from collections.abc import Iterable
from typing import NamedTuple

import torch
from torch import Tensor


class Ragged(NamedTuple):
    """The first sample's rows, then the second's, and so on."""

    rows: Tensor
    counts: Tensor

    @classmethod
    def joined(cls, parts: Iterable["Ragged"]) -> "Ragged":
        return cls(*map(torch.cat, zip(*parts, strict=True)))

    @property
    def starts(self) -> Tensor:
        """Each sample's first row."""
        return self.counts.cumsum(0) - self.counts

    def of(self, samples: Tensor) -> "Ragged":
        """A copy of these samples' rows."""
        counts = self.counts[samples]
        shifts = (self.starts[samples] - counts.cumsum(0) + counts).repeat_interleave(counts)
        places = shifts + torch.arange(len(shifts), device=shifts.device)
        return Ragged(self.rows.index_select(0, places), counts)
