"""Muon (Jordan et al., 2024): momentum whose step is made orthogonal, for hidden layers.

torch's own always computes in bfloat16, which most CPUs only emulate.
"""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn

from .models import half_precision, linears_of

MOMENTUM = 0.9
WEIGHT_DECAY = 0.02
NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)
ADAM_SIZE = 0.2  # the root mean square of Adam's steps, so that one learning rate suits both


class Muon(torch.optim.Optimizer):
    def __init__(self, weights: Sequence[Tensor]) -> None:
        super().__init__(weights, {"lr": 0.0})

    @torch.no_grad()
    def step(self, closure: Any = None) -> None:  # type: ignore[override]
        for group in self.param_groups:
            for weight in group["params"]:
                momentum = self.state[weight].setdefault("momentum", torch.zeros_like(weight))
                momentum.lerp_(weight.grad, 1 - MOMENTUM)
                step = orthogonal(weight.grad.lerp(momentum, MOMENTUM))
                weight.mul_(1 - group["lr"] * WEIGHT_DECAY)
                weight.sub_(step, alpha=group["lr"] * ADAM_SIZE * max(weight.shape) ** 0.5)


def orthogonal(matrix: Tensor) -> Tensor:
    """The matrix with all its singular values brought near 1."""
    if len(matrix) > matrix.shape[1]:
        return orthogonal(matrix.T).T
    first, third, fifth = NEWTON_SCHULZ
    matrix = matrix / matrix.norm().clamp(min=1e-12)
    with half_precision(matrix.device):
        for _ in range(5):
            square = matrix @ matrix.T
            powers = torch.addmm(square, square, square, beta=third, alpha=fifth)
            matrix = torch.addmm(matrix, powers, matrix, beta=first)
    return matrix


def optimisers(model: nn.Module, heads: Sequence[nn.Module]) -> list[torch.optim.Optimizer]:
    """Muon for the hidden layers' weights, and Adam for the heads and the biases."""
    hidden = [layer.weight for layer in linears_of(model) if layer not in heads]
    rest = [weight for weight in model.parameters() if not any(weight is each for each in hidden)]
    return [Muon(hidden), torch.optim.Adam(rest, betas=(0.9, 0.99), eps=1e-6)]
