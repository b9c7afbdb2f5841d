"""selfplay-ppo's critics. Each gives [positions, 5]: a value for each seat, from the mover."""

import torch
from torch import Tensor, nn

from pandaspin_agents.compiled.features.seat_features import SeatRow, seat_rows
from pandaspin_agents.neural.critic import SeatCritic
from pandaspin_agents.neural.inputs import ramps
from pandaspin_agents.neural.network import Network
from pandaspin_env import Edition
from pandaspin_env.constants import MAX_PLAYERS

from .export import alike, from_numpy, layers_of, take_critic, warn_of_new_critic
from .models import Inputs, hidden_layers, perceptron
from .seat_values import values_by_seat


class PlainCritic(nn.Module):
    """A network like the policy's. With `secrets` it also sees the opponents' hidden values."""

    def __init__(self, hidden: tuple[int, ...], secrets: bool) -> None:
        super().__init__()
        self.inputs, self.head = Inputs(ramps(secrets)), nn.Linear(hidden[-1], MAX_PLAYERS)
        self.layers = perceptron(self.inputs.width, hidden, self.head)

    def forward(self, positions: Tensor) -> Tensor:
        return self.layers(self.inputs(positions.to(self.head.weight.device))).float()

    def export(self) -> Network:
        return Network(self.inputs.ramps, layers_of(self.layers))

    def take(self, critic: object, players: int) -> None:
        """Begin from a checkpoint's critic, or warn that it is of another kind."""
        take_critic(critic, self.inputs.ramps, self.layers, players)


class SeatsCritic(nn.Module):
    """The same layers for every seat, over all of its cards. See `SeatCritic`."""

    def __init__(self, hidden: tuple[int, ...], edition: Edition) -> None:
        super().__init__()
        width = max(hidden[-1] // 2, 1)  # it runs once for each seat
        self.edition, self.head = edition, nn.Linear(width, 1)
        self.own = hidden_layers(SeatRow.nbytes, [width, width])
        self.joint = perceptron(2 * width, [width, width], self.head)

    def forward(self, positions: Tensor) -> Tensor:
        described = seat_rows(positions.numpy(), self.edition.packed)
        rows, players = (torch.from_numpy(part).to(self.head.weight.device) for part in described)
        return values_by_seat(self.own(rows.float()), players, self.joint)

    def export(self) -> SeatCritic:
        return SeatCritic(layers_of(list(self.own)[:-1]), layers_of(self.joint))

    def take(self, critic: object, players: int) -> None:
        modules = [*self.own, *self.joint]
        if isinstance(critic, SeatCritic) and alike(critic.own + critic.joint, modules):
            from_numpy(critic.own + critic.joint, modules)
        else:
            warn_of_new_critic(critic)
