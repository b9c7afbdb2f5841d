"""Self-play PPO over whole moves, with a critic that sees every hand.

Three things differ from plain PPO, each to learn more from a second of CPU:

- The critic also values a few moves that were not made, and the scores are fitted to those values.
- The policy is fitted only to the decisions with the largest advantages.
- In those, the moves that the policy has all but ruled out are not scored again.
"""

import math
from collections.abc import Iterator

from torch import Tensor
from torch.nn.functional import huber_loss

from pandaspin_agents.nn import Categorical, Choices
from pandaspin_env import SettingError

from .. import (
    Arena,
    Learner,
    Run,
    Samples,
    Share,
    Turn,
    Weight,
    collect,
    defaults,
    look_ahead,
    play,
    ppo_loss,
    value_loss,
)

TRIED = 4  # the most moves that are valued in one lookahead
RULED_OUT = -7.0  # a log-probability
TEMPERATURE = 0.01  # the reward that a unit of score stands for
OUTLIER = 10.0  # in units of score. A larger error counts linearly.
LOOKAHEAD_WEIGHT = 0.6  # beside PPO's term, whose noise slows a short run


@defaults(
    hidden=(128, 64),
    ratings=True,
    games=1024,
    steps=16,
    epochs=1,
    learning_rate=6e-3,
    entropy=0.03,
    cooling=0.8,
    gae_lambda=0.7,
    lookahead=0.5,
    large_table={"gae_lambda": 0.9},  # with less, the seats learn to stall
)
def train(
    run: Run, weight_decay: Weight = 0.15, largest: Share = 0.35, without: tuple[str, ...] = ()
) -> None:
    """Self-play PPO with lookahead. It learns the most in a given time.

    Args:
        weight_decay: Muon's.
        largest: The share of the decisions that PPO is fitted to.
        without: Fields of a move's row and of its context that the policy does not read.
    """
    if not (largest or run.options.lookahead):
        raise SettingError("with largest=0 and no lookahead, the policy would learn nothing")
    learner = Learner(run, without=without)
    run.attach(learner, [learner.optimiser(weight_decay)])
    arena = Arena(run.options, run.opponents, run.draw_seed())

    def turns(looks: list[Samples]) -> Iterator[Turn]:
        for turn in play(learner, arena, run):
            looks.append(look_ahead(turn, learner, arena, run, run.options.lookahead, TRIED))
            yield without_ruled_out(turn)

    while run.going():
        looks: list[Samples] = []
        samples, looked = collect(learner, arena, run, turns(looks)), Samples.joined(looks)
        valued = Samples(positions=samples.positions, returns=samples.returns)
        sizes = samples.advantages.abs() * (samples.choices.counts > 1)
        fitted = sizes.topk(math.ceil(largest * len(samples)), sorted=False).indices
        for rows in run.minibatches(len(samples)):
            loss = value_loss(learner, valued[rows], run)
            if len(batch := samples[fitted[rows[rows < len(fitted)]]]):
                loss += ppo_loss(learner.policy(batch.choices), batch, run)
            if len(batch := looked[rows[rows < len(looked)]]):
                loss += lookahead_loss(learner, batch, run)
            run.descend(loss)
        run.count(len(samples))


def without_ruled_out(turn: Turn) -> Turn:
    choices, policy, made = turn.choices, turn.policy, turn.policy.starts + turn.chosen
    kept = (policy.log_probs > RULED_OUT).index_fill_(0, made, True)
    policy = Categorical(policy.scores[kept], policy.totals(kept.long()))
    choices = Choices(choices.rows[kept], policy.counts, choices.context)
    chosen = kept.cumsum(0)[made] - 1 - policy.starts
    return turn._replace(choices=choices, policy=policy, chosen=chosen)


def lookahead_loss(learner: Learner, batch: Samples, run: Run) -> Tensor:
    """Only the differences within a decision count, so most of the deal's luck cancels."""
    policy = learner.policy(batch.choices)
    errors = policy.scores - batch.values.rows / TEMPERATURE
    means = policy.spread(policy.totals(errors) / policy.counts)
    loss = huber_loss(errors, means, reduction="sum", delta=OUTLIER) / len(batch)
    run.note(lookahead_loss=loss)
    return LOOKAHEAD_WEIGHT * loss
