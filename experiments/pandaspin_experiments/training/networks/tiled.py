"""Dense layers for Intel's matrix instructions (AMX), which multiply tiles of bfloat16.

They do seven times the arithmetic of the same core's vector instructions. So in wide layers it is
quicker to multiply every zero than to skip it.
"""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import linear, pad

from pandaspin_agents.compiled.ramps import look_up
from pandaspin_agents.neural.network import Ramps
from pandaspin_agents.neural.sparse_inputs import inputs_by_value

from .models import cpu_has

ROWS = 256  # torch compiles a product for each new shape, so the rows come in whole blocks
COLUMNS = 32
CHUNK = 1024  # rows, whose outputs fit the core's own cache
NARROWEST = 128


def suits(hidden: Sequence[int]) -> bool:
    return min(hidden) >= NARROWEST and cpu_has("amx-bf16")


class TiledInputs:
    """The inputs of `SparseInputs`, and then zeros up to a whole tile."""

    def __init__(self, ramps: Ramps) -> None:
        spare = 0, -len(ramps.index) % COLUMNS
        table = pad(torch.tensor(inputs_by_value(ramps)), spare).bfloat16()
        self._fields, self._table = np.pad(ramps.index, spare), table.view(torch.int16).numpy()

    def __call__(self, rows: Tensor) -> Tensor:
        inputs = torch.empty(len(rows), len(self._fields), dtype=torch.int16)
        look_up(rows.contiguous().numpy(), self._fields, self._table, inputs.numpy())
        return inputs.view(torch.bfloat16)


def through(
    layers: Sequence[nn.Linear],
    rows: Tensor,
    inputs: Callable[[Tensor], Tensor] = Tensor.bfloat16,
    groups: tuple[Tensor, Tensor] | None = None,
) -> Tensor:
    """Layers with a ReLU between each two. The groups' counts and starts are as in `Groups`."""
    first, *rest = (_cast(layer) for layer in layers)
    weight = pad(first[0], (0, inputs(rows[:0]).shape[1] - layers[0].in_features))
    size = max(1, len(rows)) if torch.is_grad_enabled() else CHUNK
    owners, outputs = groups and torch.repeat_interleave(groups[0]).split(size), []
    for place, chunk in enumerate(rows.split(size)):
        signal = linear(inputs(_in_blocks(chunk)), weight, first[1])
        if groups and owners:
            signal += groups[1].index_select(0, _in_blocks(owners[place]))
        for layer in rest:
            signal = linear(_rectified(signal).to(layer[0].dtype), *layer)
        outputs.append(signal[: len(chunk)])
    return torch.cat(outputs) if outputs[1:] else outputs[0]


def _cast(layer: nn.Linear) -> tuple[Tensor, Tensor]:
    """A score needs more digits than bfloat16 has."""
    kind = torch.float32 if layer.out_features == 1 else torch.bfloat16
    return layer.weight.to(kind), layer.bias.to(kind)


def _rectified(signal: Tensor) -> Tensor:
    if signal.requires_grad:
        return signal.relu_()
    signal.view(torch.int16).clamp_min_(0)  # the same, without converting to float32 and back
    return signal


def _in_blocks(rows: Tensor) -> Tensor:
    spare = -len(rows) % ROWS
    return torch.cat([rows, rows.new_zeros(spare, *rows.shape[1:])]) if spare else rows
