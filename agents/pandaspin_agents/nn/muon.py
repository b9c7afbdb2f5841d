"""Muon (Jordan et al., 2024).

torch's own takes matrices alone, and computes in bfloat16, which most CPUs only emulate.
"""

import math
from collections.abc import Callable
from functools import reduce
from typing import Any

import torch
from torch import Tensor
from torch.optim.optimizer import ParamsT

from pandaspin_env import SettingError

MOMENTUM = 0.9
ADAM_DECAY, ADAM_EPSILON = 0.99, 1e-6  # of its second moment
NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)
ADAM_SIZE = 0.2  # the root mean square of Adam's steps, so that one learning rate suits both
# What a dead unit leaves decays into subnormal numbers, which make a step 20 times slower.
NEGLIGIBLE = 1e-15


class Muon(torch.optim.Optimizer):
    """Momentum whose step is made orthogonal, for matrices, and Adam for every other weight.

    Args:
        params: As for any optimiser. A group with `"orthogonal": False` is stepped by Adam alone.
            A weight with no gradient is left as it is.
        lr: The learning rate, on Adam's scale.
        weight_decay: Of the matrices, for each unit of learning rate. It is large since a card
            game's returns are mostly luck, which a network should soon forget.
    """

    def __init__(self, params: ParamsT, lr: float = 3e-3, weight_decay: float = 0.3) -> None:
        for name, value in {"lr": lr, "weight_decay": weight_decay}.items():
            if not 0 <= value < math.inf:
                raise SettingError(f"{name} must be a number from 0 up, not {value}")
        super().__init__(params, {"lr": lr, "weight_decay": weight_decay, "orthogonal": True})

    def step(self, closure: Callable[[], Any] | None = None) -> Any:
        """Take one step, and return what the closure does."""
        with torch.enable_grad():
            loss = closure and closure()
        with torch.no_grad():
            for group in self.param_groups:
                for weight in group["params"]:
                    if weight.grad is not None:
                        matrix = group["orthogonal"] and weight.ndim == 2 and len(weight) > 1
                        (_muon if matrix else _adam)(weight, weight.grad, self.state[weight], group)
        return loss


def _muon(weight: Tensor, gradient: Tensor, state: dict[str, Any], group: dict[str, Any]) -> None:
    if not state:
        state["momentum"] = torch.zeros_like(weight)
    _flush(state["momentum"].lerp_(gradient, 1 - MOMENTUM))
    step = orthogonal(gradient.lerp(state["momentum"], MOMENTUM))
    _flush(weight.mul_(1 - group["lr"] * group["weight_decay"]))
    weight.sub_(step, alpha=group["lr"] * ADAM_SIZE * max(weight.shape) ** 0.5)


def _adam(weight: Tensor, gradient: Tensor, state: dict[str, Any], group: dict[str, Any]) -> None:
    if not state:
        state.update(step=0, exp_avg=torch.zeros_like(weight), exp_avg_sq=torch.zeros_like(weight))
    steps = state["step"] = int(state["step"]) + 1
    _flush(state["exp_avg"].lerp_(gradient, 1 - MOMENTUM))
    _flush(state["exp_avg_sq"].lerp_(gradient.square(), 1 - ADAM_DECAY), NEGLIGIBLE**2)
    size = (state["exp_avg_sq"] / (1 - ADAM_DECAY**steps)).sqrt_().add_(ADAM_EPSILON)
    weight.addcdiv_(state["exp_avg"], size, value=-group["lr"] / (1 - MOMENTUM**steps))


def _flush(numbers: Tensor, least: float = NEGLIGIBLE) -> None:
    torch.hardshrink(numbers, least, out=numbers)


def orthogonal(matrix: Tensor) -> Tensor:
    """The matrix with all its singular values brought near 1, by five Newton-Schulz steps.

    The steps work on its small square, so the wide matrix itself is multiplied only twice.
    """
    if len(matrix) > matrix.shape[1]:
        return orthogonal(matrix.T).T
    first, third, fifth = NEWTON_SCHULZ
    matrix = matrix / matrix.norm().clamp(min=1e-12)
    square, factors = matrix @ matrix.T, []
    for left in reversed(range(5)):
        factor = torch.addmm(square, square, square, beta=third, alpha=fifth)
        factor.diagonal().add_(first)
        factors.append(factor)
        if left:
            square = factor @ square @ factor
    return reduce(torch.matmul, reversed(factors)) @ matrix
