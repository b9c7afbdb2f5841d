"""A store of samples that outlives an update."""

from collections.abc import Iterator
from typing import Any

import torch
from torch import Tensor, nn

from pandaspin_agents.nn import Categorical, Choices
from pandaspin_agents.nn.ragged import Ragged
from pandaspin_env import SettingError
from pandaspin_env.formats.arguments import whole

from .samples import Column, Samples


class Buffer(nn.Module):
    """Samples that are kept between updates. Attach it, and it is saved and resumed with the run.

    Args:
        capacity: The most samples that it holds.
        reservoir: When it is full, keep a uniform draw of all that were ever added, as NFSP does.
            Otherwise the oldest go.
    """

    def __init__(self, capacity: int, reservoir: bool = False) -> None:
        super().__init__()
        self.capacity, self.reservoir = whole("capacity", capacity, 1), reservoir
        # To copy them all for each addition would be slow. So they lie in a few parts, beside
        # some that were dropped, and `_held` has their places among all the parts' samples.
        self._parts: list[Samples] = []
        self._held: Tensor = nn.Buffer(torch.zeros(0, dtype=torch.long), persistent=False)
        self._added = 0

    def __len__(self) -> int:
        return len(self._held)

    @property
    def samples(self) -> Samples | None:
        """All that it holds, or None while it is empty."""
        self._drop_the_rest()
        return self._parts[0] if len(self) else None

    def add(self, samples: Samples, generator: torch.Generator) -> None:
        """Put samples in. The generator decides which a full reservoir keeps."""
        stored, device = sum(map(len, self._parts)), generator.device
        new = torch.arange(stored, stored + len(samples), device=device)
        held = torch.cat([self._held.to(device), new])
        if self.reservoir and len(held) > self.capacity:
            # Each new sample takes a random place with the chance capacity / (samples so far).
            held, new = held[: self.capacity], held[self.capacity :]
            draws = torch.rand(len(new), generator=generator, device=device, dtype=torch.double)
            places = (draws * (self._added + new - stored + 1)).long()
            held.scatter_reduce_(0, places[places < len(held)], new[places < len(held)], "amax")
        self._held, self._added = held[-self.capacity :], self._added + len(samples)
        taken, parts = self._held >= stored, self._parts
        parts.append(samples[self._held[taken] - stored])
        self._held[taken] = torch.arange(stored, stored + len(parts[-1]), device=device)
        while len(parts) > 1 and len(parts[-2]) <= len(parts[-1]):
            parts[-2:] = [Samples.joined(parts[-2:])]
        if stored > 1.25 * self.capacity:
            self._drop_the_rest()

    def draw(self, count: int, generator: torch.Generator) -> Samples:
        """Some of its samples, drawn with replacement.

        Raises:
            SettingError: It is empty.
        """
        if not len(self):
            raise SettingError("the buffer is empty")
        rows = torch.randint(len(self), (count,), generator=generator, device=generator.device)
        places, order = self._held[rows].sort()
        return Samples.joined(_picked(list(self._parts), places))[order.argsort()]

    def get_extra_state(self) -> dict[str, Any]:
        """Its part of `state_dict`."""
        columns = vars(samples) if (samples := self.samples) else {}
        return {"added": self._added, "columns": {k: _plain(v) for k, v in columns.items()}}

    def set_extra_state(self, state: dict[str, Any]) -> None:
        """Restore that part."""
        device = self._held.device
        columns = {name: _restored(each, device) for name, each in state["columns"].items()}
        self._added, self._parts = state["added"], [Samples(**columns)] if columns else []
        self._held = torch.arange(sum(map(len, self._parts)), device=device)

    def _drop_the_rest(self) -> None:
        if len(self):
            self._parts = [Samples.joined(_picked(self._parts, self._held.sort().values))]
            self._held = torch.arange(len(self), device=self._held.device)


def _picked(parts: list[Samples], places: Tensor) -> Iterator[Samples]:
    """Those at some rising places. It empties the list, so that each part can be freed in turn."""
    while parts:
        size = len(parts[0])
        yield parts.pop(0)[places[places < size]]
        places = places[places >= size] - size


def _plain(column: Column) -> Tensor | dict[str, Tensor]:
    if isinstance(column, Categorical):
        return {"scores": column.scores, "counts": column.counts}
    return vars(column) if isinstance(column, Ragged) else column


def _restored(column: Tensor | dict[str, Tensor], device: torch.device) -> Column:
    if isinstance(column, Tensor):
        return column.to(device)
    parts = {name: part.to(device) for name, part in column.items()}
    kind: Any = Categorical if "scores" in parts else Choices if "context" in parts else Ragged
    return kind(**parts)
