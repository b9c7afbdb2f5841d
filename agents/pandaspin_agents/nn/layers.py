"""Dense layers, and their passage to and from a checkpoint's arrays."""

from collections.abc import Iterable, Sequence
from functools import cache
from itertools import pairwise

import torch
from llvmlite.binding import get_host_cpu_features
from torch import Tensor, nn

from ..neural.network import Layer, Ramps


class Inputs(nn.Module):
    """Observations as the numbers from 0 to 1 that the first layer takes."""

    def __init__(self, ramps: Ramps) -> None:
        super().__init__()
        self.ramps, self.width = ramps, len(ramps.index)
        self.index, self.start, self.slope = (nn.Buffer(torch.tensor(part)) for part in ramps)

    def forward(self, rows: Tensor) -> Tensor:
        numbers = rows.gather(1, self.index.expand(len(rows), -1)).float()
        return numbers.sub_(self.start).mul_(self.slope).clamp_(0, 1)


def hidden_layers(inputs: int, widths: Sequence[int], gain: float = 2**0.5) -> nn.Sequential:
    layers: list[nn.Module] = []
    for before, after in pairwise([inputs, *widths]):
        layer = nn.Linear(before, after)
        nn.init.normal_(layer.weight, std=gain / before**0.5)
        layers += [layer, nn.ReLU(inplace=True)]
    return nn.Sequential(*layers)


def perceptron(
    inputs: int, widths: Sequence[int], head: nn.Linear, gain: float = 2**0.5
) -> nn.Sequential:
    nn.init.zeros_(head.weight)
    nn.init.zeros_(head.bias)
    return hidden_layers(inputs, widths, gain).append(head)


def linears_of(modules: Iterable[nn.Module]) -> list[nn.Linear]:
    return [each for module in modules for each in module.modules() if isinstance(each, nn.Linear)]


def as_layer(weight: Tensor, bias: Tensor) -> Layer:
    """A copy of a `Linear`'s weights."""
    return Layer(*(part.detach().float().cpu().numpy().copy() for part in (weight.T, bias)))


def alike(layers: Sequence[Layer], modules: Iterable[nn.Module]) -> bool:
    """Whether `from_numpy` can copy the layers into the modules."""
    shapes = [(layer.in_features, layer.out_features) for layer in linears_of(modules)]
    return shapes == [layer.weight.shape for layer in layers]


@torch.no_grad()
def from_numpy(layers: Sequence[Layer], modules: Iterable[nn.Module]) -> None:
    """Copy a checkpoint's weights into new layers of the same widths."""
    for layer, (weight, bias) in zip(linears_of(modules), layers, strict=True):
        layer.weight.copy_(torch.tensor(weight.T))
        layer.bias.copy_(torch.tensor(bias))


def half_precision(device: torch.device) -> torch.autocast:
    """Compute in bfloat16 where the hardware does. Where it is emulated, it is far slower."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = device.type == "cpu" and _cpu_has_bfloat16()
    return torch.autocast(device.type, torch.bfloat16, enabled=native)


@cache
def _cpu_has_bfloat16() -> bool:
    """Not every release of torch can tell this by a public function. numba's compiler can."""
    try:
        return bool(get_host_cpu_features().get("avx512bf16"))
    except RuntimeError:  # it cannot read every processor
        return False
