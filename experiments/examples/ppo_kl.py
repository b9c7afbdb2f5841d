"""PPO with a KL term towards a slowly updated copy of itself, as a trainer of your own.

pandaspin train --algo 'ppo_kl:train(kl=0.2)' --task pocket-small-v0 --exact
"""

import copy

import torch

from pandaspin_experiments.training import (
    Arena,
    Learner,
    Run,
    collect,
    defaults,
    ppo_loss,
    ranges,
    value_loss,
)


@defaults(
    network="moves",
    critic="holdings",
    hidden=(128, 64),
    epochs=1,
    learning_rate=0.004,
    entropy=0.05,
    gae_lambda=0.8,
    large_table={"gae_lambda": 0.9},  # with less, the seats learn to stall
)
@ranges(kl=(0.05, 1.0))
def train(run: Run, kl: float = 0.2, follow: float = 0.05) -> None:
    """PPO that is pulled towards its own past.

    Args:
        kl: The weight of the pull.
        follow: The share of the way that the copy moves to the learner, in each update.
    """
    learner = Learner(run)
    magnet = copy.deepcopy(learner)
    run.attach({"learner": learner, "magnet": magnet}, [learner.optimiser()])
    arena = Arena(run.options, run.opponents, run.draw_seed())

    while run.going():
        samples = collect(learner, arena, run)
        for rows in run.minibatches(len(samples)):
            batch = samples[rows]
            policy = learner.policy(batch.choices)
            with torch.no_grad():
                past = magnet.policy(batch.choices)
            pull = policy.kl(past).mean()
            run.note(kl=pull)
            run.descend(ppo_loss(policy, batch, run) + kl * pull + value_loss(learner, batch, run))
        magnet.follow(learner, follow)
        run.count(len(samples))
