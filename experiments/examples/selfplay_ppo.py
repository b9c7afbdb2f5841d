"""Self-play PPO in one file, from nothing to a score on the benchmark suite.

python selfplay_ppo.py --samples 1000000
"""

import time

import numpy as np
import torch
import tyro
from torch import Tensor, nn
from torch.distributions import Categorical

from pandaspin_agents import make, mover_advantages, network_inputs
from pandaspin_env import BatchEnv
from pandaspin_env.constants import ACTIONS
from pandaspin_experiments.studies import Comparison, Trained, compare
from pandaspin_experiments.studies.suite import TASKS

STEPS, EPOCHS, MINIBATCHES = 32, 2, 8
CLIP, ENTROPY, GAE_LAMBDA, LEARNING_RATE = 0.2, 0.02, 0.9, 1e-3
POINTS = 0.1  # the shaping reward for a point, where a win is 1


class ActorCritic(nn.Module):
    def __init__(self, inputs: int, width: int = 256) -> None:
        super().__init__()
        layers = nn.Linear(inputs, width), nn.ReLU(), nn.Linear(width, width), nn.ReLU()
        self.body = nn.Sequential(*layers)
        self.actor, self.critic = nn.Linear(width, ACTIONS), nn.Linear(width, 1)

    def forward(self, inputs: Tensor) -> tuple[Tensor, Tensor]:
        """A score for each action, and the value for the seat to move."""
        hidden = self.body(inputs)
        return self.actor(hidden), self.critic(hidden)[:, 0]


def masked(scores: Tensor, masks: Tensor) -> Categorical:
    return Categorical(logits=scores.masked_fill(~masks, -1e9), validate_args=False)


@torch.no_grad()
def collect(model: ActorCritic, batch: BatchEnv, points: float) -> list[Tensor]:
    """Play some decisions of every game, with the one network in every seat."""
    step = batch.step(batch.sample(), where=np.zeros(batch.games, bool))  # moves nothing
    decisions, values, seats, rewards, ended = [], [], [], [], []
    for count in range(STEPS + 1):
        inputs = torch.from_numpy(network_inputs(step.observation))
        masks = torch.from_numpy(step.action_mask != 0)
        scores, value = model(inputs)
        values.append(value.numpy())
        seats.append(step.seat.copy())  # the next step overwrites these arrays
        if count < STEPS:
            policy = masked(scores, masks)
            actions = policy.sample()
            decisions.append((inputs, masks, actions, policy.log_prob(actions)))
            step = batch.step(actions.numpy())
            rewards.append(step.win_rewards + points * step.rewards)
            ended.append(step.terminated | step.truncated)

    # The usual GAE loop would credit a seat with the value of the next one to move.
    advantages = mover_advantages(rewards, ended, values, seats, GAE_LAMBDA)
    targets = [torch.from_numpy(each).flatten() for each in (advantages, advantages + values[:-1])]
    return [*map(torch.cat, zip(*decisions, strict=True)), *targets]


def loss(model: ActorCritic, samples: list[Tensor]) -> Tensor:
    inputs, masks, actions, log_probs, advantages, returns = samples
    scores, values = model(inputs)
    policy = masked(scores, masks)
    ratio = (policy.log_prob(actions) - log_probs).exp()
    advantages = (advantages - advantages.mean()) / (advantages.std() + 1e-8)
    gain = torch.min(ratio * advantages, ratio.clamp(1 - CLIP, 1 + CLIP) * advantages).mean()
    return 0.5 * (values - returns).square().mean() - gain - ENTROPY * policy.entropy().mean()


def main(
    task: str = "two-player-v1", samples: int = 1_000_000, games: int = 512, seed: int = 0
) -> Comparison:
    """Train on a task, and put the result beside its baselines."""
    torch.manual_seed(seed)
    batch = BatchEnv(games, seed=seed, reward="points", **TASKS[task].settings)
    model = ActorCritic(network_inputs(batch.reset().observation).shape[1])
    optimiser = torch.optim.Adam(model.parameters())
    updates, began = max(1, samples // (games * STEPS)), time.perf_counter()
    for update in range(updates):
        left = 1 - update / updates
        optimiser.param_groups[0]["lr"] = LEARNING_RATE * left
        data = collect(model, batch, POINTS * left)
        for _ in range(EPOCHS):
            for rows in torch.randperm(games * STEPS).chunk(MINIBATCHES):
                optimiser.zero_grad()
                loss(model, [part[rows] for part in data]).backward()
                nn.utils.clip_grad_norm_(model.parameters(), 0.5)
                optimiser.step()

    agent = make(model, inputs=network_inputs, temperature=float("pocket" in task))
    run = Trained(agent, updates * games * STEPS, time.perf_counter() - began)
    return compare({"this example": run}, task, workers=1)


if __name__ == "__main__":
    print(tyro.cli(main))
