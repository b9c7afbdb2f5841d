"""What the trainers that value every seat share."""

from collections.abc import Callable

import torch
from torch import Tensor

from pandaspin_env.constants import MAX_PLAYERS


def clockwise(seats: Tensor, players: Tensor) -> Tensor:
    """[games, 5]: the seats, from the one to move. The empty ones stay in their places."""
    steps = torch.arange(MAX_PLAYERS, device=seats.device)
    return torch.where(steps < players[:, None], (seats[:, None] + steps) % players[:, None], steps)


def values_by_seat(own: Tensor, players: Tensor, joint: Callable[[Tensor], Tensor]) -> Tensor:
    """[positions, 5]: `joint` rates each seat's row of `own` beside its position's mean row."""
    games = torch.repeat_interleave(players)
    total = own.new_zeros(len(players), own.shape[1]).index_add(0, games, own)
    mean = (total / players[:, None]).index_select(0, games)
    scores = joint(torch.cat([own, mean], 1))[:, 0].float()
    seated = torch.arange(MAX_PLAYERS, device=own.device) < players[:, None]
    values = scores.new_zeros(seated.shape).masked_scatter(seated, scores)
    return (values - values.sum(1, keepdim=True) / players[:, None]) * seated  # zero-sum
