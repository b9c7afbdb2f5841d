"""The network that has an output for each of the 409 actions."""

from collections.abc import Mapping, Sequence

import numpy as np
import torch
from torch import Tensor, nn

from pandaspin_env.constants import (
    ACTIONS,
    CARDS,
    FIRST_BET,
    KIND,
    LENGTH,
    LOW,
    RANK_OF,
    SUIT_OF,
    TOP,
    VALUES,
    WIDTH,
    Summary,
)
from pandaspin_env.typing import Array, Bytes

from ..neural.inputs import ramps
from .layers import Inputs, half_precision, perceptron
from .ragged import Choices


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


class ActionNet(nn.Module):
    """A perceptron from the observation's summary to a score for each action."""

    def __init__(self, hidden: Sequence[int]) -> None:
        super().__init__()
        self.inputs = Inputs(ramps())
        self.layers = perceptron(self.inputs.width, hidden, ActionLayer(hidden[-1]))

    def forward(self, observations: Tensor) -> Tensor:
        with half_precision(observations.device):
            return self.layers(self.inputs(observations)).float()

    def choices(self, observation: Mapping[str, Bytes]) -> Choices:
        """The legal actions of a batch. Each has a row that holds its id."""
        masks, summaries = observation["action_mask"], observation["observation"]
        counts = masks.sum(axis=1, dtype=np.int64)
        parts = np.flatnonzero(masks) % ACTIONS, counts, summaries[:, : Summary.nbytes].copy()
        return Choices(*(torch.from_numpy(part).to(self.inputs.index.device) for part in parts))

    def scores(self, choices: Choices) -> Tensor:
        """A score for each choice."""
        places = choices.owners * ACTIONS + choices.rows
        return self(choices.context).flatten().index_select(0, places)


def action_traits() -> Array:
    """[actions, traits]: what actions have in common, so that learning one teaches its like."""

    def one_hot(*columns: Array) -> Array:
        _, kinds = np.unique(np.stack(columns, axis=1), axis=0, return_inverse=True)
        return np.eye(kinds.max() + 1)[kinds.ravel()]

    values = np.arange(VALUES)
    covered = (LOW[:, None] <= values) & (values <= TOP[:, None])
    bets = np.hstack([one_hot(KIND), one_hot(KIND, LENGTH, WIDTH), one_hot(TOP), covered])
    cards = np.hstack([one_hot(RANK_OF), one_hot(SUIT_OF)])
    traits = np.zeros((ACTIONS, cards.shape[1] + bets.shape[1]), np.float32)
    traits[:CARDS, : cards.shape[1]], traits[FIRST_BET:, cards.shape[1] :] = cards, bets
    return traits
