"""A table of samples."""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

from pandaspin_agents.nn import Categorical
from pandaspin_agents.nn.ragged import Ragged
from pandaspin_env import SettingError

Column = Tensor | Ragged | Categorical


class Samples:
    """Named columns, each with an entry for every sample: tensors, `Choices` or `Categorical`.

    Read a column as an attribute. `samples[rows]` picks some, by indices or by flags.

    Example:
        >>> samples = Samples(returns=torch.tensor([1.0, -1.0, 0.5]))
        >>> len(samples[samples.returns > 0])
        2
    """

    def __init__(self, **columns: Column) -> None:
        if len({len(column) for column in columns.values()}) != 1:
            lengths = {name: len(column) for name, column in columns.items()}
            raise SettingError(f"samples need columns that are equally long, not {lengths}")
        vars(self).update(columns)

    @classmethod
    def joined(cls, parts: Iterable["Samples"]) -> "Samples":
        """Several with the same columns, as one."""
        parts, columns = list(parts), {}
        for name, first in vars(parts[0]).items():
            join = torch.cat if isinstance(first, Tensor) else first.joined
            columns[name] = join([getattr(part, name) for part in parts])
        return cls(**columns)

    def having(self, **columns: Column) -> "Samples":
        """The same samples, with these columns added or replaced."""
        return Samples(**vars(self) | columns)

    def __len__(self) -> int:
        return len(next(iter(vars(self).values())))

    def __getitem__(self, rows: Tensor) -> "Samples":
        rows = rows.nonzero()[:, 0] if rows.dtype == torch.bool else rows
        return Samples(**{name: column[rows] for name, column in vars(self).items()})

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f"the samples have no column {name!r}, only {', '.join(vars(self))}")
