"""Self-play over whole moves, with a critic that sees every hand.

In some decisions a few moves are made in copies of the true deal, and the critic values each
result. The policy's scores are fitted to those values. Where nothing can look ahead, as against
another agent, it learns by PPO from the decisions with the largest advantages.
"""

import math
from collections.abc import Iterator

from torch import Tensor
from torch.nn.functional import huber_loss

from pandaspin_env import SettingError

from .. import (
    Arena,
    Learner,
    Run,
    Samples,
    Turn,
    collect,
    defaults,
    look_ahead,
    play,
    ppo_loss,
    value_loss,
)

TEMPERATURE = 0.01  # the reward that a unit of score stands for
OUTLIER = 10.0  # in units of score. A larger error counts linearly.
LOOKAHEAD_WEIGHT = 0.22


@defaults(
    hidden=(128, 64),
    ratings=True,
    games=1024,
    steps=16,
    epochs=1,
    learning_rate=6e-3,
    entropy=0.03,
    gae_lambda=0.7,
    lookahead=0.5,
)
def train(run: Run, tried: int = 4, largest: float = 0.35, without: tuple[str, ...] = ()) -> None:
    """Self-play over whole moves, with lookahead. It learns the most in a given time.

    Args:
        tried: The most moves that are valued in one lookahead.
        largest: The share of the decisions that PPO is fitted to.
        without: Fields of a move's row and of its context that the policy does not read.
    """
    if tried < 2 or not 0 < largest <= 1:
        raise SettingError(f"tried is at least 2, and largest a share, not {tried} and {largest}")
    learner = Learner(run, without=without)
    run.attach(learner, [learner.optimiser()])
    arena = Arena(run.options, run.opponents, run.draw_seed())

    def turns(looks: list[Samples]) -> Iterator[Turn]:
        for turn in play(learner, arena, run):
            looks.append(look_ahead(turn, learner, arena, run, run.options.lookahead, tried))
            yield turn

    while run.going():
        looks: list[Samples] = []
        samples, looked = collect(learner, arena, run, turns(looks)), Samples.joined(looks)
        valued = Samples(positions=samples.positions, returns=samples.returns)
        decided = largest_advantages(samples, largest, run)
        for rows in run.minibatches(len(samples)):
            loss = value_loss(learner, valued[rows], run)
            if len(batch := decided[rows[rows < len(decided)]]):
                loss += ppo_loss(learner.policy(batch.choices), batch, run)
            if len(batch := looked[rows[rows < len(looked)]]):
                loss += lookahead_loss(learner, batch, run)
            run.descend(loss)
        run.count(len(samples))


def largest_advantages(samples: Samples, share: float, run: Run) -> Samples:
    """Of the decisions that have a choice and no lookahead."""
    reached = samples.selfplay & (run.options.lookahead > 0)
    rows = (~reached & (samples.choices.counts > 1)).nonzero()[:, 0]
    top = samples.advantages[rows].abs().topk(math.ceil(share * len(rows)), sorted=False)
    return samples[rows[top.indices]]


def lookahead_loss(learner: Learner, batch: Samples, run: Run) -> Tensor:
    """Only the differences within a decision count, so most of the deal's luck cancels."""
    policy = learner.policy(batch.choices)
    errors = policy.scores - batch.values.rows / TEMPERATURE
    means = policy.spread(policy.totals(errors) / policy.counts)
    loss = huber_loss(errors, means, reduction="sum", delta=OUTLIER) / len(batch)
    run.note(lookahead_loss=loss)
    return LOOKAHEAD_WEIGHT * loss - run.now.entropy * policy.entropy().mean()
