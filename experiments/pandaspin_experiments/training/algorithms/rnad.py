"""Regularised Nash dynamics, the method of DeepNash (Perolat et al., arXiv 2206.15378).

A seat pays the others for its divergence from a regulariser, which is an earlier policy. Neural
replicator dynamics (NeuRD) learn the equilibrium of that game, which becomes the next regulariser.
The agent is a moving average of the learner, whose critic also gives the values.

It departs from the paper, and from OpenSpiel's R-NaD, in these ways:

- The games are on-policy, so V-trace is the lambda-return, here over every seat's decisions.
- An update takes several steps, with Muon, on games that may go on past its end.
- A run has far fewer steps, so the defaults differ. OpenSpiel's are `gae_lambda` 1, `eta` 0.2,
  `threshold` 2, `clip` 10,000 and `follow` 0.001. A lower `clip` adds bias and removes noise.
- The learning rate is annealed, so the last regularisers change little. There is no fine-tuning.
- The policy reads the observation, and not the history.
- Beyond two seats, where it has no guarantee, the others share the payment equally.
- By default the critic sees every hand, and a whole game's reward is shaped by its points.
"""

import copy
from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor

from pandaspin_agents.nn import Categorical

from .. import (
    Arena,
    Count,
    Learner,
    Run,
    Samples,
    Share,
    Turn,
    Weight,
    collect,
    defaults,
    play,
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
    learning_rate=4e-3,
    gae_lambda=0.7,
    large_table={"gae_lambda": 0.9},  # with less, the seats learn to stall
)
@ranges(eta=(0.005, 0.5), regularisers=(4, 40), threshold=(2.0, 6.0), clip=(3.0, 100.0))
def train(
    run: Run,
    eta: Weight = 0.05,
    regularisers: Count = 10,
    threshold: Weight = 3.0,
    clip: Weight = 10.0,
    follow: Share = 0.3,
) -> None:
    """Regularised Nash dynamics.

    Args:
        eta: The payment for a nat of divergence.
        regularisers: How many it has in turn, each for an equal part of the run.
        threshold: NeuRD's beta. No score is pushed further than this from its decision's mean.
        clip: The largest advantage, which is otherwise huge after an unlikely choice.
        follow: The share of the way that the average moves to the learner, in each update.
    """
    learner = Learner(run)
    average, newer, older = (copy.deepcopy(learner) for _ in range(3))
    newer.register_buffer("stage", stage := torch.zeros(()))  # so that it is saved
    models = {"average": average, "learner": learner, "newer": newer, "older": older}
    run.attach(models, [learner.optimiser()])
    arena = Arena(run.options, run.opponents, run.draw_seed())

    def turns(magnets: list[Categorical], blend: float) -> Iterator[Turn]:
        for turn in play(learner, arena, run):
            scores = newer.policy(turn.choices).log_probs
            if blend < 1:
                scores = older.policy(turn.choices).log_probs.lerp(scores, blend)
            magnets.append(Categorical(scores, turn.choices.counts))
            paid = eta * turn.policy.mean(turn.policy.log_probs - scores).numpy(force=True)
            yield turn._replace(rewards=turn.rewards + payments(paid, turn.seats, arena.players))

    while run.going():
        now, within = divmod(run.now.progress * regularisers, 1)
        if now != stage:
            older.follow(newer, 1)
            newer.follow(average, 1)
            stage.fill_(now)
        magnets: list[Categorical] = []
        samples = collect(average, arena, run, turns(magnets, min(1, 2 * within)))
        samples = samples.having(magnet=Categorical.joined(magnets))
        for rows in run.minibatches(len(samples)):
            batch = samples[rows]
            loss = neurd_loss(learner.policy(batch.choices), batch, eta, threshold, clip)
            run.descend(loss + value_loss(learner, batch, run))
        average.follow(learner, follow)
        run.count(len(samples))


def payments(paid: np.ndarray, movers: np.ndarray, players: np.ndarray) -> np.ndarray:
    """[games, 5]: the mover pays, and the other seats share it."""
    shares = (np.arange(5) < players[:, None]) / (players[:, None] - 1)
    shares[np.arange(len(movers)), movers] = -1
    return (shares * paid[:, None]).astype(np.float32)


def neurd_loss(
    policy: Categorical, batch: Samples, eta: float, threshold: float, clip: float
) -> Tensor:
    """Each score moves by its choice's advantage, which is not weighed by its probability."""
    scores = policy.scores - policy.spread(policy.totals(policy.scores) / policy.counts)
    with torch.no_grad():
        values = -eta * (policy.log_probs - batch.magnet.log_probs)
        values[policy.starts + batch.chosen] += batch.advantages / batch.log_probs.exp()
        force = (values - policy.spread(policy.mean(values))).clamp(-clip, clip)
        force *= scores * force.sign() < threshold
    return -policy.totals(scores * force).mean()
