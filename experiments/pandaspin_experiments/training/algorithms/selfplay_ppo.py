"""PPO in which every seat learns, straight on `BatchEnv`.

One policy plays all the seats. The critic values a position for each seat, so a seat's return
runs through the others' turns, and no seat is credited with another's value.
"""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from pandaspin_agents import advantages
from pandaspin_agents.neural.inputs import ramps
from pandaspin_env.constants import OBSERVATION_SIZE

from ..arena import Arena
from ..networks.critics import PlainCritic, SeatsCritic
from ..networks.distributions import MaskedCategorical
from ..networks.export import take_policy, to_numpy
from ..networks.models import ActionLayer, Inputs, half_precision, perceptron
from ..networks.muon import optimisers
from ..networks.seat_values import clockwise
from ..run import Run

CLIP = 0.2


class ActorCritic(nn.Module):
    def __init__(self, run: Run) -> None:
        super().__init__()
        self.inputs, self.head = Inputs(ramps()), ActionLayer(run.hidden[-1])
        kind = run.options.critic
        self.policy = perceptron(self.inputs.width, run.hidden, self.head)
        self.critic: PlainCritic | SeatsCritic = (
            SeatsCritic(run.hidden, run.edition)
            if kind == "seats"
            else PlainCritic(run.hidden, kind == "state")
        )

    def forward(self, positions: Tensor) -> tuple[Tensor, Tensor]:
        """A score for each action, from the mover's observation alone, and each seat's value."""
        observations = positions[:, :OBSERVATION_SIZE].to(self.head.weight.device)
        with half_precision(observations.device):
            return self.policy(self.inputs(observations)), self.critic(positions)


class Samples(NamedTuple):
    positions: Tensor
    masks: Tensor
    actions: Tensor
    log_probs: Tensor
    advantages: Tensor
    returns: Tensor
    """For each seat, from the one to move."""


def train(run: Run) -> None:
    with run.seeded():
        model = ActorCritic(run).to(run.device)
    if run.start:
        take_policy(run.start.policy, model.policy)
        model.critic.take(run.start.critic, run.options.players)
    heads = [model.head, model.critic.head]
    run.attach(
        model, optimisers(model, heads), lambda: (to_numpy(model.policy), model.critic.export())
    )
    arena = Arena(run.options, run.opponents, run.draw_seed())

    while run.going():
        generator = torch.Generator(run.device).manual_seed(run.draw_seed())
        samples = collect(model, arena, run, generator)
        for batch in run.minibatches(len(samples.actions), generator):
            chosen = Samples(*(part.index_select(0, batch.to(part.device)) for part in samples))
            run.descend(loss(model, chosen, run))
        run.count(len(samples.actions))


@torch.no_grad()
def collect(model: ActorCritic, arena: Arena, run: Run, generator: torch.Generator) -> Samples:
    """Play some steps of every game."""
    players = run.tensor(arena.players)
    steps, outcomes, values, orders = [], [], [], []
    for step in range(run.options.steps + 1):
        now = arena.look()
        positions, masks = torch.from_numpy(now.positions), run.tensor(now.masks)
        scores, value = model(positions)
        orders.append(clockwise(run.tensor(now.seats), players))
        values.append(torch.zeros_like(value).scatter(1, orders[-1], value))
        if step < run.options.steps:
            policy = MaskedCategorical(scores, masks)
            actions = policy.sample(generator)
            steps.append((positions, masks, actions, policy.log_prob(actions)))
            outcomes.append(arena.play(actions.cpu().numpy(), run.now.points))

    rewards, ended = map(np.stack, zip(*outcomes, strict=True))
    by_seat, order = torch.stack(values), torch.stack(orders[:-1])
    gae = run.tensor(advantages(rewards, ended, by_seat.cpu().numpy(), run.options.gae_lambda))
    returns = (gae + by_seat[:-1]).gather(2, order).flatten(0, 1)
    own = gae.gather(2, order)[..., 0].flatten()
    run.note(explained=1 - own.var() / returns[:, 0].var().clamp(min=1e-8))
    positions, masks, actions, log_probs = map(torch.cat, zip(*steps, strict=True))
    return Samples(positions, masks, actions, log_probs, own, returns)


def loss(model: ActorCritic, batch: Samples, run: Run) -> Tensor:
    scores, values = model(batch.positions)
    policy = MaskedCategorical(scores, batch.masks)
    change = policy.log_prob(batch.actions) - batch.log_probs
    ratio = change.exp()
    scaled = (batch.advantages - batch.advantages.mean()) / (batch.advantages.std() + 1e-8)
    policy_loss = -torch.min(scaled * ratio, scaled * ratio.clamp(1 - CLIP, 1 + CLIP)).mean()
    value_loss = (values - batch.returns).square().sum(1).mean()
    entropy = policy.entropy().mean()
    run.note(
        policy_loss=policy_loss,
        value_loss=value_loss,
        entropy=entropy,
        approx_kl=(ratio - 1 - change).mean(),
    )
    return policy_loss + value_loss - run.now.entropy * entropy
