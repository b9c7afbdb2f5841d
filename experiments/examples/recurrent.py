"""A recurrent policy that reads the round's history, and also predicts the hidden hand.

    python recurrent.py --samples 500000

It learns two-player rounds by self-play PPO. The opponent's hidden cards are only ever a target to
predict, never an input, so the agent knows nothing that its seat may not.
"""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import torch
import tyro
from torch import Tensor, nn

from pandaspin_agents import Agent, mover_advantages, network_inputs
from pandaspin_env import BatchEnv, Game
from pandaspin_env.constants import ACTIONS, VALUES, Observation, Position
from pandaspin_env.typing import Array, Bytes
from pandaspin_experiments.studies.suite import TASKS, evaluate

EVENTS = 16
FIELDS = slice(1, 15)  # of an event: what happened, the bet, and its first four cards
RANKS = VALUES + 1  # the white values, and the elements
STEPS, MINIBATCH, CLIP = 16, 512, 0.2


class Network(nn.Module):
    def __init__(self, width: int = 128, memory: int = 32) -> None:
        super().__init__()
        fields = FIELDS.stop - FIELDS.start
        self.offsets = 128 + 256 * torch.arange(fields)  # a row for each value of each field
        self.events = nn.EmbeddingBag(256 * fields, memory)
        self.reader = nn.GRU(memory, memory, batch_first=True)
        inputs = len(network_inputs(Game(seed=0).observe(0))) + memory
        layers = nn.Linear(inputs, width), nn.ReLU(), nn.Linear(width, width), nn.ReLU()
        self.body, self.heads = nn.Sequential(*layers), nn.Linear(width, ACTIONS + 1 + RANKS)

    def forward(self, observations: Bytes, masks: Bytes, history: Bytes) -> tuple[Tensor, ...]:
        """Each action's log-probability, the value, and the odds of each rank being hidden."""
        fields = torch.tensor(history[..., FIELDS]).long() + self.offsets
        _, past = self.reader(self.events(fields.flatten(0, 1)).unflatten(0, fields.shape[:2]))
        inputs = torch.cat([torch.from_numpy(network_inputs(observations)), past[0]], 1)
        scores, value, hand = self.heads(self.body(inputs)).split([ACTIONS, 1, RANKS], 1)
        # A rank cannot be hidden unless some card of it is unseen.
        impossible = torch.from_numpy(observations[:, Observation.place("unseen")] == 0)
        logs = scores.masked_fill(torch.from_numpy(masks == 0), -1e9).log_softmax(1)
        return logs, value[:, 0], hand.masked_fill(impossible, -30)


class RecurrentAgent(Agent):
    """Draws its actions from the network's policy."""

    history = EVENTS

    def __init__(self, network: Network, seed: int | None = None) -> None:
        super().__init__(seed)
        self.network = network

    def decide(self, observations: Bytes, masks: Bytes, history: Bytes) -> Array:
        seen = {"observation": observations, "action_mask": masks, "history": history}
        return self.rng.multinomial(1, self.probabilities(seen)).argmax(axis=1)

    @torch.no_grad()
    def probabilities(self, observation: Mapping[str, Any], memory: Any = None) -> Array:
        """Exact exploitability asks for these, in batches."""
        arrays = (observation[name] for name in ("observation", "action_mask", "history"))
        return self.network(*arrays)[0].double().softmax(1).numpy()


@torch.no_grad()
def collect(network: Network, batch: BatchEnv) -> list[Array]:
    step = batch.step(batch.sample(), where=np.zeros(batch.games, bool))  # moves nothing
    rows, outcomes, estimates = [], [], []
    while True:
        seen = step.observation.copy(), step.action_mask.copy(), np.array(step.history)
        logs, value, _ = network(*seen)
        estimates.append((value.numpy(), step.seat.copy()))
        if len(rows) == STEPS:
            break
        actions = torch.multinomial(logs.exp(), 1)
        hidden = batch.state()[:, Position.place("hidden_values")][:, :RANKS] > 0
        rows.append((*seen, actions.numpy(), logs.gather(1, actions).numpy(), hidden))
        step = batch.step(actions[:, 0].numpy())
        outcomes.append((step.rewards.copy(), step.terminated | step.truncated))

    (rewards, ended), (values, seats) = zip(*outcomes, strict=True), zip(*estimates, strict=True)
    gae = mover_advantages(rewards, ended, values, seats, gae_lambda=0.9)
    return [*map(np.concatenate, zip(*rows, strict=True)), gae.ravel(), (gae + values[:-1]).ravel()]


def losses(network: Network, samples: list[Array], entropy: float) -> tuple[Tensor, Tensor]:
    """PPO's loss, and that of predicting the hand."""
    logs, values, hand = network(*samples[:3])
    actions, old_logs, hidden, gae, returns = map(torch.from_numpy, samples[3:])
    ratio, gae = (logs.gather(1, actions) - old_logs).exp()[:, 0], gae / (gae.std() + 1e-8)
    gain = torch.min(ratio * gae, ratio.clamp(1 - CLIP, 1 + CLIP) * gae).mean()
    bonus = -entropy * (logs.exp() * logs).sum(1).mean()
    guessing = nn.functional.binary_cross_entropy_with_logits(hand, hidden.float())
    return 0.5 * (values - returns).square().mean() - gain - bonus, guessing


def learn(
    task: str, samples: int, games: int = 256, entropy: float = 0.05, seed: int = 0
) -> Iterator[tuple[int, RecurrentAgent, float]]:
    """After each update: the samples so far, the agent, and the loss of predicting the hand."""
    torch.manual_seed(seed)
    network, rng = Network(), np.random.default_rng(seed)
    optimiser = torch.optim.Adam(network.parameters())
    batch = BatchEnv(games, seed=seed, history=EVENTS, **TASKS[task].settings)
    batch.reset()
    size = games * STEPS
    for done in range(0, samples, size):
        optimiser.param_groups[0]["lr"] = 2e-3 * min(1, 2 * (1 - done / samples))
        data = collect(network, batch)
        for rows in np.array_split(rng.permutation(size), -(-size // MINIBATCH)):
            playing, guessing = losses(network, [part[rows] for part in data], entropy)
            optimiser.zero_grad()
            (playing + guessing).backward()
            optimiser.step()
        yield done + size, RecurrentAgent(network, seed), guessing.item()


def main(task: str = "small-v0", samples: int = 500_000, games: int = 256) -> list[float]:
    """Train on a task of two players, and print its scores. Returns the losses of predicting."""
    *_, agents, guessing = zip(*learn(task, samples, games), strict=True)
    print(f"The loss of predicting the hand went from {guessing[0]:.3f} to {guessing[-1]:.3f}.")
    for name, rate in evaluate(agents[-1], task).items():
        print(f"Wins against {name}: {rate:.1%}")
    return list(guessing)


if __name__ == "__main__":
    tyro.cli(main)
