"""Deep Monte-Carlo, the method of DouZero (Zha et al., arXiv 2106.06135).

A network scores each whole move. The score of the move that was made is fitted to what its seat
then earned, with no bootstrapping. It plays its best move, but for a few at random.
"""

from typing import Literal

import torch
from torch import Tensor

from pandaspin_agents.nn import Categorical, Choices

from .. import Arena, Learner, Run, Samples, Share, Turn, Weight, defaults, play, ranges


@defaults(
    network="moves",
    hidden=(128, 64),
    ratings=False,
    games=128,
    steps=32,
    minibatch=1024,
    epochs=1,
    learning_rate=5e-3,
    cooling=1.0,
    points=3.0,
)
@ranges(exploration=(0.02, 0.6))
def train(
    run: Run,
    exploration: Share = 0.05,
    horizon: Literal["round", "game"] = "round",
    weight_decay: Weight = 0.15,
) -> None:
    """Deep Monte-Carlo, DouZero's method.

    Args:
        exploration: The share of its choices that are made at random.
        horizon: Where a return ends. Points are all that most rounds pay, so only with "game" is
            their reward annealed.
        weight_decay: Muon's.
    """
    learner = Learner(run, "action-values")
    run.attach(learner, [learner.optimiser(weight_decay)])
    arena = Arena(run.options, run.opponents, run.draw_seed())
    waiting: list[Samples] = []  # the decisions whose returns have not ended

    def exploring(choices: Choices) -> Categorical:
        return learner.policy(choices).greedy(exploration)

    while run.going():
        points = run.options.points if horizon == "round" else run.now.points
        turns = play(learner, arena, run, exploring, points)
        samples = credit(waiting, [step_of(turn, horizon, run) for turn in turns])
        waiting, samples = [samples[~samples.whole]], samples[samples.whole]
        for rows in run.minibatches(len(samples)):
            batch = samples[rows]
            loss = (learner.actor.scores(batch.choices) - batch.returns).square().mean()
            run.note(value_loss=loss)
            run.descend(loss)
        run.count(run.options.games * run.options.steps)


Step = tuple[Samples, Tensor, Tensor]
"""A decision in each game, the rewards by seat, and which returns ended."""


def step_of(turn: Turn, horizon: str, run: Run) -> Step:
    seats, rewards = run.tensor(turn.seats).long(), run.tensor(turn.rewards)
    samples = Samples(
        choices=turn.choices.only(turn.chosen),
        games=torch.arange(len(seats), device=run.device),
        seats=seats,
        returns=torch.zeros_like(rewards[:, 0]),
    )
    return samples, rewards, run.tensor(turn.round_over if horizon == "round" else turn.ended)


def credit(waiting: list[Samples], steps: list[Step]) -> Samples:
    """Add each reward to its seat's earlier decisions. `whole` says which returns have ended."""
    _, rewards, ended = steps[0]
    earned, over, credited = torch.zeros_like(rewards), torch.zeros_like(ended), []

    def settled(samples: Samples) -> Samples:
        returns = samples.returns + earned[samples.games, samples.seats]
        return samples.having(returns=returns, whole=over[samples.games])

    for samples, rewards, ended in reversed(steps):
        earned, over = rewards + earned * ~ended[:, None], over | ended
        credited.append(settled(samples))
    return Samples.joined([*credited, *map(settled, waiting)])
