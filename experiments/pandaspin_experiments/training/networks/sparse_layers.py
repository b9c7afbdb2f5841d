"""Dense layers over the ramps of int8 rows. On a CPU they skip the inputs that are zero."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from pandaspin_agents.compiled.layers.sparse import Groups
from pandaspin_agents.neural.network import Layer, Ramps
from pandaspin_agents.neural.sparse_inputs import SparseInputs
from pandaspin_agents.neural.sparse_network import SparseNetwork

from . import tiled
from .export import alike, layers_of
from .models import hidden_layers, linears_of

ACTIVE = 100  # about how many inputs are set in a row, which sizes the first weights
Grouping = tuple[Tensor, Tensor, Tensor]
"""The counts, bases and starts of `Groups`."""


class SparseLayers(nn.Module):
    """`SparseNetwork` as a torch module. With `tiles`, a CPU computes it by `tiled` instead."""

    def __init__(self, ramps: Ramps, fields: int, widths: Sequence[int], tiles: bool) -> None:
        super().__init__()
        self.tiles = tiled.TiledInputs(ramps) if tiles else None
        self.inputs = SparseInputs(ramps, fields)
        self.layers = nn.Sequential(*list(hidden_layers(len(ramps.index), widths))[:-1])
        self.linears = linears_of(self.layers)
        nn.init.normal_(self.linears[0].weight, std=ACTIVE**-0.5)
        self._packed: tuple[list[int], SparseNetwork] | None = None

    def forward(self, rows: Tensor, groups: Grouping | None = None) -> Tensor:
        if not rows.is_cpu:
            return self.densely(rows, groups)
        if self.tiles:
            return tiled.through(self.linears, rows, self.tiles, groups and (groups[0], groups[2]))
        network, arrays = self._network(), groups and Groups(*(_numpy(part) for part in groups))
        if not torch.is_grad_enabled():
            return torch.from_numpy(network(rows.numpy(), arrays))
        return _Sparse.apply(
            network, rows.numpy(), arrays, groups and groups[2], *self.parameters()
        )

    def densely(self, rows: Tensor, groups: Grouping | None = None) -> Tensor:
        """As `forward`, in the way that suits a GPU."""
        index, start, slope = (torch.tensor(part, device=rows.device) for part in self.inputs.ramps)
        ramps = ((rows[:, index] - start) * slope).clamp(0, 1) - (-start * slope).clamp(0, 1)
        first = self.linears[0](ramps)
        if groups:
            first = first + groups[2].repeat_interleave(groups[0], 0)
        return self.layers[1:](first)

    def export(self) -> tuple[Ramps, tuple[Layer, ...]]:
        return self.inputs.ramps, layers_of(self.layers)

    def fits(self, ramps: Ramps, layers: Sequence[Layer]) -> bool:
        return all(map(np.array_equal, ramps, self.inputs.ramps)) and alike(layers, self.layers)

    def __getstate__(self) -> dict[str, Any]:
        """A copy's weights count their changes afresh."""
        return super().__getstate__() | {"_packed": None}

    def _network(self) -> SparseNetwork:
        """It is packed again whenever torch has counted a change to the weights."""
        versions = [weight._version for weight in self.parameters()]
        if self._packed is None or self._packed[0] != versions:
            layers = [Layer(_numpy(each.weight).T, _numpy(each.bias)) for each in self.linears]
            self._packed = versions, SparseNetwork(self.inputs, layers)
        return self._packed[1]


class _Sparse(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, network: SparseNetwork, rows: Any, groups: Any, *_: Tensor) -> Tensor:
        ctx.network, ctx.arguments = network, (rows, groups, network.new_signals(len(rows)))
        return torch.from_numpy(network(*ctx.arguments))

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        layers, of_starts = ctx.network.gradients(*ctx.arguments, gradients[0].numpy())
        starts = torch.from_numpy(of_starts) if ctx.needs_input_grad[3] else None
        weights = (torch.from_numpy(part.T) for layer in layers for part in layer)
        return None, None, None, starts, *weights


def _numpy(tensor: Tensor) -> Any:
    return tensor.detach().numpy()
