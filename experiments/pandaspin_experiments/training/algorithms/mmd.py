"""Magnetic mirror descent (Sokota et al., arXiv 2206.05825).

Each update is held near the policy before it, and is pulled towards a magnet. With a fixed magnet
it tends to a regularised equilibrium. One that follows it adds no bias of its own. As in the
paper's deep version, it is PPO with those two terms, and the fixed magnet is the uniform policy,
whose pull is the entropy bonus.

It departs from the paper in these ways:

- The paper moves the magnet only in tables, by averaging log-probabilities. Here weights are
  averaged, and the entropy bonus stays. NashPG (Yu et al., arXiv 2510.18183) copies them instead.
- The entropy bonus is annealed, and `kl` is not. As an update's first step starts at the policy
  before it, `kl` acts only on the later ones: on a pocket task, one of two.
- The seats share one network, which is stepped by Muon and reads the observation, not the history.
- Beyond two seats there is no guarantee.
- By default the critic sees every hand, and a whole game's reward is shaped by its points.
"""

import copy
from typing import Literal

import torch

from pandaspin_agents.nn import Categorical

from .. import (
    Arena,
    Learner,
    Run,
    Share,
    Weight,
    collect,
    defaults,
    play,
    ppo_loss,
    ranges,
    value_loss,
)


@defaults(
    network="moves",
    hidden=(128, 64),
    ratings=False,
    critic="holdings",
    games=1024,
    steps=16,
    epochs=1,
    learning_rate=6e-3,
    entropy=0.03,
    gae_lambda=0.7,
    large_table={"gae_lambda": 0.9},  # with less, the seats learn to stall
)
@ranges(kl=(0.025, 0.4), magnet=["fixed", "moving"], pull=(0.05, 1.0))
def train(
    run: Run,
    kl: Weight = 0.05,
    magnet: Literal["fixed", "moving"] = "moving",
    pull: Weight = 0.1,
    follow: Share = 0.05,
) -> None:
    """Magnetic mirror descent.

    Args:
        kl: The weight of the divergence from the policy before the update.
        magnet: The uniform policy, or also a copy that follows the learner.
        pull: The weight of the divergence from the moving magnet.
        follow: The share of the way that it moves to the learner, in each update.
    """
    learner = Learner(run)
    follower = copy.deepcopy(learner)
    run.attach({"learner": learner, "magnet": follower}, [learner.optimiser()])
    arena = Arena(run.options, run.opponents, run.draw_seed())

    while run.going():
        turns = list(play(learner, arena, run))
        samples = collect(learner, arena, run, turns)
        samples = samples.having(before=Categorical.joined(turn.policy for turn in turns))
        if magnet == "moving":
            with torch.no_grad():
                samples = samples.having(magnet=follower.policy(samples.choices))
        for rows in run.minibatches(len(samples)):
            batch = samples[rows]
            policy = learner.policy(batch.choices)
            loss = ppo_loss(policy, batch, run) + kl * policy.kl(batch.before).mean()
            if magnet == "moving":
                loss += pull * policy.kl(batch.magnet).mean()
            run.descend(loss + value_loss(learner, batch, run))
        follower.follow(learner, follow)
        run.count(len(samples))
