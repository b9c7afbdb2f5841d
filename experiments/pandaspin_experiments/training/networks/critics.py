"""The critics of self-play. Each gives [positions, 5]: a value for each seat, from the mover."""

import warnings
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from pandaspin_agents.compiled.features.seat_features import SeatRow, seat_rows
from pandaspin_agents.compiled.features.seat_holdings import (
    SeatHolding,
    before_the_deal,
    seat_holdings,
)
from pandaspin_agents.neural import critic as saved
from pandaspin_agents.neural.architecture import Critic as SavedCritic
from pandaspin_agents.neural.inputs import ramps
from pandaspin_agents.neural.move_inputs import seat_inputs
from pandaspin_agents.neural.network import Layer, Network, Ramps
from pandaspin_agents.nn.layers import (
    Inputs,
    alike,
    from_numpy,
    half_precision,
    hidden_layers,
    perceptron,
)
from pandaspin_agents.nn.ragged import Ragged
from pandaspin_agents.nn.sparse_layers import GAIN, SparseLayers
from pandaspin_env.constants import MAX_PLAYERS
from pandaspin_env.envs.editions import Blocks
from pandaspin_env.typing import Array, Bytes

from .export import layers_of


class Critic(nn.Module):
    head: nn.Linear

    def read(self, positions: Bytes, editions: Blocks) -> Ragged:
        """Rows of `state()` as the input of `forward`."""
        device = self.head.weight.device
        return Ragged(
            *(torch.from_numpy(each).to(device) for each in self.rows(positions, editions))
        )

    def undealt(self, positions: Ragged) -> tuple[Tensor, Ragged]:
        """The positions that begin a round, and each as it was before its deal, if it can tell."""
        none = positions.counts[:0]
        return none, positions[none]

    def rows(self, positions: Bytes, editions: Blocks) -> tuple[Bytes, Array]:
        raise NotImplementedError

    def export(self) -> SavedCritic:
        raise NotImplementedError

    def take(self, critic: object, players: int) -> bool:
        """Begin from a checkpoint's critic, and say whether it was of this kind."""
        raise NotImplementedError


class PlainCritic(Critic):
    """A perceptron over the observation. With `secrets` it also sees the hidden values."""

    def __init__(self, hidden: Sequence[int], secrets: bool) -> None:
        super().__init__()
        self.inputs, self.head = Inputs(ramps(secrets)), nn.Linear(hidden[-1], MAX_PLAYERS)
        self.layers = perceptron(self.inputs.width, hidden, self.head)

    def rows(self, positions: Bytes, editions: Blocks) -> tuple[Bytes, Array]:
        return positions, np.ones(len(positions), np.int64)

    def forward(self, positions: Ragged) -> Tensor:
        with half_precision(positions.rows.device):
            return self.layers(self.inputs(positions.rows)).float()

    def export(self) -> Network:
        return Network(self.inputs.ramps, layers_of(self.layers))

    def take(self, critic: object, players: int) -> bool:
        return take_perceptron(critic, self.inputs.ramps, self.layers, players)


class SeatsCritic(Critic):
    """The same layers for every seat, over all of its cards. See `SeatCritic`."""

    def __init__(self, hidden: Sequence[int]) -> None:
        super().__init__()
        width = max(hidden[-1] // 2, 1)  # it runs once for each seat
        self.head = nn.Linear(width, 1)
        self.own = hidden_layers(SeatRow.nbytes, [width, width])
        self.joint = perceptron(2 * width, [width, width], self.head)

    def rows(self, positions: Bytes, editions: Blocks) -> tuple[Bytes, Array]:
        ((_, edition),) = editions
        return seat_rows(positions, edition.packed)

    def forward(self, seats: Ragged) -> Tensor:
        with half_precision(seats.rows.device):
            return _by_seat(self.own(seats.rows.float()), seats.counts, self.joint)

    def export(self) -> saved.SeatCritic:
        return saved.SeatCritic(layers_of(list(self.own)[:-1]), layers_of(self.joint))

    def take(self, critic: object, players: int) -> bool:
        modules = [*self.own, *self.joint]
        if isinstance(critic, saved.SeatCritic) and alike(critic.own + critic.joint, modules):
            from_numpy(critic.own + critic.joint, modules)
            return True
        return False


class HoldingsCritic(Critic):
    """The same layers for every seat, over its values and symbols. See `HoldingCritic`."""

    def __init__(self, hidden: Sequence[int]) -> None:
        super().__init__()
        self.own = SparseLayers(seat_inputs(), [hidden[0], hidden[-1]])
        self.head = nn.Linear(hidden[-1], 1)
        self.joint = perceptron(2 * hidden[-1], hidden[1:] or hidden, self.head, GAIN)

    def rows(self, positions: Bytes, editions: Blocks) -> tuple[Bytes, Array]:
        return seat_holdings(positions, editions)

    def forward(self, seats: Ragged) -> Tensor:
        return _by_seat(self.own(seats.rows).relu(), seats.counts, self.joint)

    def undealt(self, positions: Ragged) -> tuple[Tensor, Ragged]:
        leads = positions.rows[positions.starts, SeatHolding.place("first_lead").start]
        firsts = leads.nonzero()[:, 0]
        before = positions[firsts]
        before.rows.mul_(torch.from_numpy(before_the_deal()).to(firsts.device))
        return firsts, before

    def export(self) -> saved.HoldingCritic:
        return saved.HoldingCritic(*self.own.export(), layers_of(self.joint))

    def take(self, critic: object, players: int) -> bool:
        if (
            isinstance(critic, saved.HoldingCritic)
            and self.own.fits(critic.ramps, critic.own)
            and alike(critic.joint, self.joint)
        ):
            self.own.take(critic.own)
            from_numpy(critic.joint, self.joint)
            return True
        return False


def new_critic(kind: str, hidden: Sequence[int]) -> Critic:
    if kind in ("observation", "state"):
        return PlainCritic(hidden, kind == "state")
    return SeatsCritic(hidden) if kind == "seats" else HoldingsCritic(hidden)


def take_perceptron(
    critic: object, inputs: Ramps, modules: Sequence[nn.Module] | nn.Sequential, players: int
) -> bool:
    if not (isinstance(critic, Network) and all(map(np.array_equal, critic.ramps, inputs))):
        return False
    last, outputs = critic.layers[-1], len(layers_of(modules)[-1].bias)
    if len(last.bias) == 1:  # only the mover's value; the others share its opposite
        shares = np.zeros(MAX_PLAYERS, np.float32)
        shares[:players], shares[0] = -1 / (players - 1), 1
        last = Layer(last.weight * shares, last.bias * shares)
    layers = (*critic.layers[:-1], Layer(last.weight[:, :outputs], last.bias[:outputs]))
    if fits := alike(layers, modules):
        from_numpy(layers, modules)
    return fits


def warn_of_new_critic(unused: object) -> None:
    if unused is not None:
        warnings.warn(
            "the checkpoint's critic is of another kind than this run's, so a new one starts from "
            "nothing, and learning is slow at first",
            stacklevel=2,
        )


def _by_seat(own: Tensor, players: Tensor, joint: nn.Module) -> Tensor:
    """[positions, 5]: `joint` rates each seat's row of `own` beside its position's mean row."""
    games = torch.repeat_interleave(players)
    total = own.new_zeros(len(players), own.shape[1]).index_add(0, games, own)
    mean = (total / players[:, None]).index_select(0, games)
    scores = joint(torch.cat([own, mean], 1))[:, 0].float()
    seated = torch.arange(MAX_PLAYERS, device=own.device) < players[:, None]
    values = scores.new_zeros(seated.shape).masked_scatter(seated, scores)
    return (values - values.sum(1, keepdim=True) / players[:, None]) * seated  # zero-sum
