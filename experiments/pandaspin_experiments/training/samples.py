"""Tables of samples, and a store of them that outlives an update."""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor, nn

from pandaspin_agents.nn.ragged import Choices, Ragged
from pandaspin_env import SettingError
from pandaspin_env.formats.arguments import whole


class Samples:
    """Named columns, each with an entry for every sample: tensors, or `Choices`.

    Read a column as an attribute. `samples[rows]` picks some, by indices or by flags.

    Example:
        >>> samples = Samples(returns=torch.tensor([1.0, -1.0, 0.5]))
        >>> len(samples[samples.returns > 0])
        2
    """

    def __init__(self, **columns: Tensor | Ragged) -> None:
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

    def having(self, **columns: Tensor | Ragged) -> "Samples":
        """The same samples, with these columns added or replaced."""
        return Samples(**vars(self) | columns)

    def __len__(self) -> int:
        return len(next(iter(vars(self).values())))

    def __getitem__(self, rows: Tensor) -> "Samples":
        rows = rows.nonzero()[:, 0] if rows.dtype == torch.bool else rows
        return Samples(**{name: column[rows] for name, column in vars(self).items()})

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f"the samples have no column {name!r}, only {', '.join(vars(self))}")


class Buffer(nn.Module):
    """Samples that are kept between updates. Attach it, and it is saved and resumed with the run.

    Args:
        capacity: The most samples that it holds.
        reservoir: When it is full, keep a uniform draw of all that were ever added, as NFSP does.
            Otherwise the oldest go.

    Attributes:
        samples: All that it holds, or None while it is empty.
    """

    def __init__(self, capacity: int, reservoir: bool = False) -> None:
        super().__init__()
        self.capacity, self.reservoir = whole("capacity", capacity, 1), reservoir
        self.samples: Samples | None = None
        self._added = 0
        self._device = nn.Buffer(torch.zeros(0), persistent=False)  # it follows `to`

    def __len__(self) -> int:
        return 0 if self.samples is None else len(self.samples)

    def add(self, samples: Samples, generator: torch.Generator) -> None:
        """Put samples in. The generator decides which a full reservoir keeps."""
        held, before = len(self), self._added
        both = samples if self.samples is None else Samples.joined([self.samples, samples])
        self._added += len(samples)
        kept = torch.arange(len(both), device=generator.device)
        if self.reservoir and len(both) > self.capacity:
            # Each new sample takes a random place with the chance capacity / (samples so far).
            new, kept = kept[self.capacity :], kept[: self.capacity].clone()
            draws = torch.rand(len(new), generator=generator, device=new.device, dtype=torch.double)
            places = (draws * (before + new - held + 1)).long()
            kept.scatter_reduce_(0, places[places < len(kept)], new[places < len(kept)], "amax")
        self.samples = both[kept[-self.capacity :]] if len(both) > self.capacity else both

    def draw(self, count: int, generator: torch.Generator) -> Samples:
        """Some of its samples, drawn with replacement.

        Raises:
            SettingError: It is empty.
        """
        if not self.samples:
            raise SettingError("the buffer is empty")
        rows = torch.randint(len(self), (count,), generator=generator, device=generator.device)
        return self.samples[rows]

    def get_extra_state(self) -> dict[str, Any]:
        """Its part of `state_dict`."""
        columns = {} if self.samples is None else vars(self.samples)
        parts = {k: vars(v) if isinstance(v, Ragged) else v for k, v in columns.items()}
        return {"added": self._added, "columns": parts}

    def set_extra_state(self, state: dict[str, Any]) -> None:
        """Restore that part."""
        columns = {name: self._restored(each) for name, each in state["columns"].items()}
        self._added, self.samples = state["added"], Samples(**columns) if columns else None

    def _restored(self, column: Tensor | dict[str, Tensor]) -> Tensor | Ragged:
        if isinstance(column, Tensor):
            return column.to(self._device.device)
        parts = {name: part.to(self._device.device) for name, part in column.items()}
        return (Choices if "context" in parts else Ragged)(**parts)
