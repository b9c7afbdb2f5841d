"""Self-play PPO in one file, from nothing to a score on the benchmark suite.

python selfplay_ppo.py --samples 1000000
"""

import time

import numpy as np
import torch
import tyro
from torch import Tensor, nn

from pandaspin_agents import mover_advantages
from pandaspin_agents.nn import Categorical, MoveNet, Muon
from pandaspin_env import BatchEnv
from pandaspin_experiments.studies import Comparison, Trained, compare
from pandaspin_experiments.studies.suite import TASKS
from pandaspin_experiments.training import Samples

STEPS, MINIBATCHES = 16, 8
CLIP, ENTROPY, GAE_LAMBDA, LEARNING_RATE = 0.2, 0.02, 0.8, 4e-3
POINTS = 0.3  # the shaping reward for a point, where a win is 1


@torch.no_grad()
def collect(model: MoveNet, batch: BatchEnv, points: float) -> Samples:
    """Make some whole moves in every game, with the one network in every seat."""
    step = batch.step(batch.sample(), where=np.zeros(batch.games, bool))  # moves nothing
    decisions, values, seats, rewards, ended = [], [], [], [], []
    for count in range(STEPS + 1):
        choices = model.choices(batch.moves())
        values.append(model.values(choices).numpy())
        seats.append(step.seat.copy())  # the next step overwrites these arrays
        if count < STEPS:
            policy = Categorical(model.scores(choices), choices.counts)
            chosen = policy.sample()
            decisions.append(Samples(choices=choices, chosen=chosen, old=policy.log_prob(chosen)))
            step = batch.play(chosen.numpy())
            rewards.append(step.win_rewards + points * step.rewards)
            ended.append(step.terminated | step.truncated)

    # The usual GAE loop would credit a seat with the value of the next one to move.
    advantages = torch.from_numpy(mover_advantages(rewards, ended, values, seats, GAE_LAMBDA))
    returns = advantages + torch.from_numpy(np.stack(values[:-1]))
    return Samples.joined(decisions).having(gains=advantages.flatten(), returns=returns.flatten())


def loss(model: MoveNet, samples: Samples) -> Tensor:
    policy = Categorical(model.scores(samples.choices), samples.choices.counts)
    ratio, advantages = (policy.log_prob(samples.chosen) - samples.old).exp(), samples.gains
    advantages = (advantages - advantages.mean()) / (advantages.std() + 1e-8)
    gain = torch.min(ratio * advantages, ratio.clamp(1 - CLIP, 1 + CLIP) * advantages).mean()
    errors = model.values(samples.choices) - samples.returns
    return 0.5 * errors.square().mean() - gain - ENTROPY * policy.entropy().mean()


def main(
    task: str = "two-player-v1", samples: int = 1_000_000, games: int = 512, seed: int = 0
) -> Comparison:
    """Train on a task, and put the result beside its baselines."""
    torch.manual_seed(seed)
    batch = BatchEnv(games, seed=seed, reward="points", **TASKS[task].settings)
    batch.reset()
    model = MoveNet(batch.editions[0][1])
    optimiser = Muon(model.parameters())
    updates, began = max(1, samples // (games * STEPS)), time.process_time()
    for update in range(updates):
        left = 1 - update / updates
        optimiser.param_groups[0]["lr"] = LEARNING_RATE * left
        data = collect(model, batch, POINTS * left)
        for rows in torch.randperm(games * STEPS).chunk(MINIBATCHES):
            optimiser.zero_grad()
            loss(model, data[rows]).backward()
            nn.utils.clip_grad_norm_(model.parameters(), 0.5)
            optimiser.step()

    run = Trained(model, updates * games * STEPS, time.process_time() - began)
    return compare({"this example": run}, task, workers=1)


if __name__ == "__main__":
    print(tyro.cli(main))
