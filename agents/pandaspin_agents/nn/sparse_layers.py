"""Dense layers over the ramps of int8 rows. On a CPU they skip the inputs that are zero."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import linear

from ..compiled.layers.sparse import Groups
from ..neural.network import Layer, Ramps
from ..neural.sparse_inputs import SparseInputs
from ..neural.sparse_network import SparseNetwork
from .layers import alike, as_layer, from_numpy, hidden_layers, linears_of

GAIN = 0.6  # of the first weights. Larger ones are noise that takes long to unlearn.
Grouping = tuple[Tensor, Tensor, Tensor]
"""The counts, bases and starts of `Groups`."""


class SparseLayers(nn.Module):
    """`SparseNetwork` as a torch module."""

    def __init__(self, inputs: SparseInputs, widths: Sequence[int]) -> None:
        super().__init__()
        self.inputs = inputs
        self.layers = nn.Sequential(
            *list(hidden_layers(len(inputs.ramps.index), widths, GAIN))[:-1]
        )
        self._packed: tuple[list[Tensor], SparseNetwork] | None = None

    @property
    def head(self) -> nn.Linear:
        return linears_of(self.layers)[-1]

    def forward(self, rows: Tensor, groups: Grouping | None = None) -> Tensor:
        weights = self._weights()
        if not (rows.is_cpu and weights[0].dtype == torch.float32):
            return self.densely(rows, groups, weights)
        if not torch.is_grad_enabled():
            return torch.from_numpy(self.packed(weights)(rows.numpy(), _arrays(groups)))
        return _Sparse.apply(self, rows, groups, groups and groups[2], *weights)

    def densely(
        self, rows: Tensor, groups: Grouping | None = None, weights: Sequence[Tensor] = ()
    ) -> Tensor:
        """As `forward`, in the way that suits a GPU."""
        first, bias, *rest = weights or self._weights()
        index, start, slope = (torch.tensor(part, device=rows.device) for part in self.inputs.ramps)
        ramps = ((rows[:, index] - start) * slope).clamp(0, 1) - (-start * slope).clamp(0, 1)
        signal = linear(ramps.to(first.dtype), first, bias)
        if groups:
            signal = signal + groups[2].repeat_interleave(groups[0], 0)
        for weight, bias in zip(rest[::2], rest[1::2], strict=True):
            signal = linear(signal.relu(), weight, bias)
        return signal

    def export(self) -> tuple[Ramps, tuple[Layer, ...]]:
        layers = (as_layer(each.weight, each.bias) for each in linears_of(self.layers))
        return self.inputs.ramps, tuple(layers)

    def fits(self, ramps: Ramps, layers: Sequence[Layer]) -> bool:
        return all(map(np.array_equal, ramps, self.inputs.ramps)) and alike(layers, self.layers)

    def take(self, layers: Sequence[Layer]) -> None:
        from_numpy(layers, self.layers)

    def packed(self, weights: Sequence[Tensor]) -> SparseNetwork:
        """Kept while the weights are equal. torch does not count a change made through `data`."""
        if self._packed is None or not all(map(torch.equal, weights, self._packed[0])):
            copies = [weight.detach().clone() for weight in weights]
            pairs = zip(copies[::2], copies[1::2], strict=True)
            layers = [Layer(weight.numpy().T, bias.numpy()) for weight, bias in pairs]
            self._packed = copies, SparseNetwork(self.inputs, layers)
        return self._packed[1]

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"_packed": None}

    def _weights(self) -> list[Tensor]:
        return [part for each in linears_of(self.layers) for part in (each.weight, each.bias)]


class _Sparse(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any, layers: SparseLayers, rows: Tensor, groups: Any, starts: Any, *weights: Tensor
    ) -> Tensor:
        ctx.layers, ctx.groups, ctx.network = layers, groups, layers.packed(weights)
        ctx.save_for_backward(rows, starts, *weights)
        ctx.signals = ctx.network.new_signals(len(rows))
        return torch.from_numpy(ctx.network(rows.numpy(), _arrays(groups), ctx.signals))

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        rows, *inputs = ctx.saved_tensors
        wanted = ctx.needs_input_grad[3:]
        if torch.is_grad_enabled():  # for a second derivative, which the kernels do not have
            outputs = ctx.layers.densely(rows, ctx.groups, inputs[1:])
            leaves = [each for each, needed in zip(inputs, wanted, strict=True) if needed]
            found = iter(torch.autograd.grad(outputs, leaves, gradients, create_graph=True))
            return None, None, None, *(next(found) if needed else None for needed in wanted)
        given = rows.numpy(), _arrays(ctx.groups), ctx.signals, gradients[0].numpy()
        layers, of_starts = ctx.network.gradients(*given)
        weights = (torch.from_numpy(part.T) for layer in layers for part in layer)
        return None, None, None, torch.from_numpy(of_starts) if wanted[0] else None, *weights


def _arrays(groups: Grouping | None) -> Groups | None:
    return groups and Groups(*(part.detach().numpy() for part in groups))
