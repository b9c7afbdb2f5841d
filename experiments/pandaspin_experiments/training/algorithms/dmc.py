"""Deep Monte-Carlo, the method of DouZero (Zha et al., arXiv 2106.06135).

A network learns the return of each action from whole episodes, with no bootstrapping, and plays
the action of highest value, but for a few at random.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from pandaspin_agents.neural.inputs import ramps
from pandaspin_env.constants import MAX_PLAYERS, Summary

from ..arena import Arena
from ..networks.distributions import MaskedCategorical
from ..networks.export import take_policy, to_numpy
from ..networks.models import ActionLayer, Inputs, half_precision, perceptron
from ..networks.muon import optimisers
from ..run import Run

EXPLORATION = 0.02


class ActionValues(nn.Module):
    def __init__(self, hidden: tuple[int, ...]) -> None:
        super().__init__()
        self.inputs = Inputs(ramps())
        self.layers = perceptron(self.inputs.width, hidden, ActionLayer(hidden[-1]))

    def forward(self, observations: Tensor) -> Tensor:
        with half_precision(observations.device):
            return self.layers(self.inputs(observations))


class Samples(NamedTuple):
    observations: Tensor
    actions: Tensor
    games: Tensor
    seats: Tensor
    returns: Tensor
    """What the seat has earned since the decision."""

    def only(self, rows: Tensor) -> "Samples":
        return Samples(*(part[rows] for part in self))


def train(run: Run) -> None:
    with run.seeded():
        model = ActionValues(run.hidden).to(run.device)
    if run.start:
        take_policy(run.start.policy, model.layers)
    run.attach(model, optimisers(model, [model.layers[-1]]), lambda: (to_numpy(model.layers), None))
    arena = Arena(run.options, run.opponents, run.draw_seed())
    waiting: list[Samples] = []  # the decisions of episodes that have not ended

    while run.going():
        generator = torch.Generator(run.device).manual_seed(run.draw_seed())
        steps = [play(model, arena, run, generator) for _ in range(run.options.steps)]
        samples, whole = credit(waiting, steps)
        waiting, samples = [samples.only(~whole)], samples.only(whole)
        for rows in run.minibatches(len(samples.actions), generator):
            batch = samples.only(rows)
            values = model(batch.observations).gather(1, batch.actions[:, None])[:, 0]
            loss = nn.functional.mse_loss(values.float(), batch.returns)
            run.note(value_loss=loss)
            run.descend(loss)
        run.count(run.options.games * run.options.steps)


Transition = tuple[Samples, Tensor, Tensor]
"""A decision in each game, the rewards by seat, and which games ended."""


@torch.no_grad()
def play(model: ActionValues, arena: Arena, run: Run, generator: torch.Generator) -> Transition:
    positions, masks, seats = map(run.tensor, arena.look())
    values = model(positions)
    games = torch.arange(arena.games, device=run.device)
    exploring = torch.rand(arena.games, generator=generator, device=run.device) < EXPLORATION
    actions = MaskedCategorical(values, masks).best()
    anything = MaskedCategorical(torch.zeros_like(values[exploring]), masks[exploring])
    actions[exploring] = anything.sample(generator)
    rewards, ended = map(run.tensor, arena.play(actions.cpu().numpy(), run.now.points))
    summaries = positions[:, : Summary.nbytes]
    return (
        Samples(summaries, actions, games, seats, torch.zeros_like(rewards[:, 0])),
        rewards,
        ended,
    )


def credit(waiting: list[Samples], steps: list[Transition]) -> tuple[Samples, Tensor]:
    """Add each reward to its seat's earlier decisions. Say which have seen their episode's end."""
    _, _, ended = steps[0]
    earned, over = ended.new_zeros(len(ended), MAX_PLAYERS).float(), torch.zeros_like(ended)
    credited, whole = [], []

    def settle(samples: Samples) -> None:
        returns = samples.returns + earned[samples.games, samples.seats]
        credited.append(samples._replace(returns=returns))
        whole.append(over[samples.games])

    for samples, rewards, ended in reversed(steps):
        earned, over = rewards + earned * ~ended[:, None], over | ended
        settle(samples)
    for samples in waiting:
        settle(samples)
    return Samples(*map(torch.cat, zip(*credited, strict=True))), torch.cat(whole)
