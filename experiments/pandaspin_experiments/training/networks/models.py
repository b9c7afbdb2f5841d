"""The parts of the trainers' networks."""

from collections.abc import Sequence
from functools import cache
from itertools import pairwise

import torch
from llvmlite.binding import get_host_cpu_features
from torch import Tensor, nn

from pandaspin_agents.neural.network import Ramps
from pandaspin_env.constants import ACTIONS

from .encoding import action_traits


class Inputs(nn.Module):
    """Observations as the numbers from 0 to 1 that the first layer takes."""

    def __init__(self, ramps: Ramps) -> None:
        super().__init__()
        self.ramps, self.width = ramps, len(ramps.index)
        self.index, self.start, self.slope = (nn.Buffer(torch.tensor(part)) for part in ramps)

    def forward(self, rows: Tensor) -> Tensor:
        numbers = rows.gather(1, self.index.expand(len(rows), -1)).float()
        return numbers.sub_(self.start).mul_(self.slope).clamp_(0, 1)


class ActionLayer(nn.Linear):
    """A score for each action, from weights of its own and those of its traits."""

    def __init__(self, inputs: int) -> None:
        super().__init__(inputs, ACTIONS)
        self.traits = nn.Buffer(torch.tensor(action_traits()))
        self.shared = nn.Parameter(torch.zeros(self.traits.shape[1], inputs))

    def whole_weight(self) -> Tensor:
        return self.weight + self.traits @ self.shared

    def forward(self, input: Tensor) -> Tensor:
        return nn.functional.linear(input, self.whole_weight(), self.bias)


def hidden_layers(inputs: int, widths: Sequence[int]) -> nn.Sequential:
    layers: list[nn.Module] = []
    for before, after in pairwise([inputs, *widths]):
        layer = nn.Linear(before, after)
        nn.init.kaiming_normal_(layer.weight)
        layers += [layer, nn.ReLU(inplace=True)]
    return nn.Sequential(*layers)


def perceptron(inputs: int, widths: Sequence[int], head: nn.Linear) -> nn.Sequential:
    nn.init.zeros_(head.weight)
    nn.init.zeros_(head.bias)
    return hidden_layers(inputs, widths).append(head)


def linears_of(model: nn.Module) -> list[nn.Linear]:
    return [layer for layer in model.modules() if isinstance(layer, nn.Linear)]


def half_precision(device: torch.device) -> torch.autocast:
    """Compute in bfloat16 where the hardware does. Where it is emulated, it is far slower."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = device.type == "cpu" and cpu_has("avx512bf16")
    return torch.autocast(device.type, torch.bfloat16, enabled=native)


@cache
def cpu_has(feature: str) -> bool:
    """Not every release of torch can tell this by a public function. numba's compiler can."""
    try:
        return bool(get_host_cpu_features().get(feature))
    except RuntimeError:  # it cannot read every processor
        return False
