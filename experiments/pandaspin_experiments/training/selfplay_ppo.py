"""PPO in which every seat learns, straight on `BatchEnv`.

One policy plays all the seats. The critic values a position for each seat, so a seat's return
runs through the others' turns, and no seat is credited with another's value.
"""

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor, nn

from pandaspin_agents.network import Network
from pandaspin_env.engine.actions import MAX_PLAYERS

from .arena import Arena
from .choices import Choices
from .encoding import ramps
from .models import ActionLayer, Inputs, from_numpy, half_precision, perceptron, to_numpy
from .muon import optimisers
from .run import Run

CLIP = 0.2


class ActorCritic(nn.Module):
    def __init__(self, hidden: tuple[int, ...], central: bool) -> None:
        super().__init__()
        self.inputs = Inputs(ramps(secrets=central))
        self.known = len(ramps().index)  # the secrets come after these, out of the policy's sight
        self.policy = perceptron(self.known, hidden, ActionLayer(hidden[-1]))
        self.critic = perceptron(self.inputs.width, hidden, nn.Linear(hidden[-1], MAX_PLAYERS))

    def forward(self, inputs: Tensor) -> tuple[Tensor, Tensor]:
        """A score for each action, and a value for each seat from the one to move."""
        with half_precision(inputs.device):
            return self.policy(inputs[:, : self.known]), self.critic(inputs).float()

    def export(self) -> tuple[Network, Network]:
        return to_numpy(ramps(), self.policy), to_numpy(self.inputs.ramps, self.critic)


class Samples(NamedTuple):
    inputs: Tensor
    masks: Tensor
    actions: Tensor
    log_probs: Tensor
    advantages: Tensor
    returns: Tensor
    """For each seat, from the one to move."""


def train(run: Run) -> None:
    options = run.options
    with run.seeded():
        model = ActorCritic(run.hidden, options.central_critic).to(run.device)
    if run.start:
        from_numpy(run.start.policy, ramps(), model.policy)
        if (
            run.start.critic
            and len(run.start.critic.ramps.index) == model.inputs.width > model.known
        ):
            from_numpy(run.start.critic, model.inputs.ramps, model.critic)
    run.attach(model, optimisers(model.policy, model.critic), model.export)
    shared = run.ranks.share(model)
    arena = Arena(options, run.opponents, run.draw_seed())

    while run.going():
        generator = torch.Generator(run.device).manual_seed(run.draw_seed())
        samples = collect(model, arena, run, generator)
        for batch in run.minibatches(len(samples.actions), generator):
            run.descend(
                loss(shared, Samples(*(part.index_select(0, batch) for part in samples)), run)
            )
        run.count(len(samples.actions))


@torch.no_grad()
def collect(model: ActorCritic, arena: Arena, run: Run, generator: torch.Generator) -> Samples:
    """Play some steps of every game."""
    players = run.tensor(arena.players)
    steps, outcomes, values, orders = [], [], [], []
    for step in range(run.options.steps + 1):
        positions, masks, seats = map(run.tensor, arena.look())
        inputs = run.compact(model.inputs(positions))
        scores, value = model(inputs)
        orders.append(clockwise(seats, players))
        values.append(torch.zeros_like(value).scatter(1, orders[-1], value))
        if step < run.options.steps:
            choices = Choices(scores, masks)
            actions = choices.sample(generator)
            steps.append((inputs, masks, actions, choices.log_prob(actions)))
            outcomes.append(tuple(map(run.tensor, arena.play(actions.cpu().numpy(), run.points))))

    rewards, ended = map(torch.stack, zip(*outcomes, strict=True))
    by_seat, order = torch.stack(values), torch.stack(orders[:-1])
    gains = advantages(rewards, ended, by_seat, run.options.gae_lambda)
    returns = (gains + by_seat[:-1]).gather(2, order).flatten(0, 1)
    own = gains.gather(2, order)[..., 0].flatten()
    run.note(explained=1 - own.var() / returns[:, 0].var().clamp(min=1e-8))
    inputs, masks, actions, log_probs = map(torch.cat, zip(*steps, strict=True))
    return Samples(inputs, masks, actions, log_probs, own, returns)


def clockwise(seats: Tensor, players: Tensor) -> Tensor:
    """[games, 5]: the seats, from the one to move. The empty ones stay in their places."""
    steps = torch.arange(MAX_PLAYERS, device=seats.device)
    return torch.where(steps < players[:, None], (seats[:, None] + steps) % players[:, None], steps)


def advantages(rewards: Tensor, ended: Tensor, values: Tensor, trust: float) -> Tensor:
    """Generalised advantage estimates, [steps, games, seats], with no discount."""
    gains, later = torch.empty_like(rewards), torch.zeros_like(rewards[0])
    for step in reversed(range(len(rewards))):
        ahead = (values[step + 1] + trust * later) * ~ended[step, :, None]
        gains[step] = later = rewards[step] + ahead - values[step]
    return gains


def loss(model: Callable[[Tensor], tuple[Tensor, Tensor]], batch: Samples, run: Run) -> Tensor:
    scores, values = model(batch.inputs)
    choices = Choices(scores, batch.masks)
    change = choices.log_prob(batch.actions) - batch.log_probs
    ratio = change.exp()
    gain = (batch.advantages - batch.advantages.mean()) / (batch.advantages.std() + 1e-8)
    policy_loss = -torch.min(gain * ratio, gain * ratio.clamp(1 - CLIP, 1 + CLIP)).mean()
    value_loss = (values - batch.returns).square().sum(1).mean()
    entropy = choices.entropy().mean()
    run.note(
        policy_loss=policy_loss,
        value_loss=value_loss,
        entropy=entropy,
        approx_kl=(ratio - 1 - change).mean(),
    )
    return policy_loss + value_loss - run.entropy * entropy
