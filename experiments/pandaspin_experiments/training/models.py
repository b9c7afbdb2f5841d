"""The networks in torch, and their passage to and from the agents' numpy ones."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from pandaspin_agents.network import Layer, Network, Ramps
from pandaspin_env import SettingError
from pandaspin_env.engine.actions import ACTIONS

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


def perceptron(inputs: int, hidden: Sequence[int], last: nn.Linear) -> nn.Sequential:
    layers: list[nn.Module] = []
    for before, after in pairwise([inputs, *hidden]):
        layer = nn.Linear(before, after)
        nn.init.kaiming_normal_(layer.weight)
        layers += [layer, nn.ReLU(inplace=True)]
    nn.init.zeros_(last.weight)
    nn.init.zeros_(last.bias)
    return nn.Sequential(*layers, last)


def _dense(modules: Iterable[nn.Module]) -> list[nn.Linear]:
    return [module for module in modules if isinstance(module, nn.Linear)]


def to_numpy(ramps: Ramps, modules: Iterable[nn.Module]) -> Network:
    def array(tensor: Tensor) -> Any:
        return tensor.detach().cpu().numpy().copy()

    def weight(layer: nn.Linear) -> Tensor:
        return layer.whole_weight() if isinstance(layer, ActionLayer) else layer.weight

    layers = (Layer(array(weight(layer).T), array(layer.bias)) for layer in _dense(modules))
    return Network(ramps, tuple(layers))


@torch.no_grad()
def from_numpy(network: Network, ramps: Ramps, modules: Iterable[nn.Module]) -> None:
    """Copy a checkpoint's weights into new layers of the same widths."""
    if not all(map(np.array_equal, network.ramps, ramps)):
        raise SettingError("start_from names a checkpoint with other inputs than this trainer's")
    for layer, (weight, bias) in zip(_dense(modules), network.layers, strict=True):
        layer.weight.copy_(torch.tensor(weight.T))
        layer.bias.copy_(torch.tensor(bias))


def half_precision(device: torch.device) -> torch.autocast:
    """Compute in bfloat16 where the hardware does. Where it is emulated, it is far slower."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()
    return torch.autocast(device.type, torch.bfloat16, enabled=native)
