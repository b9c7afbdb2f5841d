"""Neural fictitious self-play (Heinrich and Silver, arXiv 1603.01121).

DQN learns a best response to the others. A second network, which is the agent, learns the average
of all those responses, from a reservoir of their choices. For each episode, a seat plays the
response with the chance `anticipation`, and otherwise the average.

It departs from the paper, and from OpenSpiel's NFSP, in these ways:

- The seats share both networks and both memories, which hold observations and no history.
- A run is short, so the defaults differ. OpenSpiel's for Leduc poker are `anticipation` 0.1,
  `replay` 200,000 and `reservoir` 2,000,000.
- An update plays many games at once, takes steps with Muon, and then renews the target network.
- Exploration is annealed with the learning rate, to zero.
- The reservoir holds the choices that were made, and not their probabilities.
- As in dmc, each round of a whole game is an episode, paid its points as well as the win.
- Beyond two seats it runs as it is, with no guarantee.
"""

import copy
from typing import Literal

import torch
from torch import Tensor

from pandaspin_agents.nn import Categorical, Choices
from pandaspin_env.constants import MAX_PLAYERS

from .. import (
    Arena,
    Buffer,
    Count,
    Learner,
    Run,
    Samples,
    Share,
    Transitions,
    defaults,
    play,
    ranges,
)


@defaults(
    network="moves",
    hidden=(128, 64),
    ratings=False,
    games=512,
    steps=16,
    minibatch=1024,
    epochs=1,
    learning_rate=4e-3,
    cooling=1.0,
    points=3.0,
    small_game={"games": 1024, "minibatch": 2048},  # an average needs many responses
)
@ranges(anticipation=(0.1, 0.6), exploration=(0.02, 0.6))
def train(
    run: Run,
    anticipation: Share = 0.25,
    exploration: Share = 0.06,
    replay: Count = 30_000,
    reservoir: Count = 80_000,
    horizon: Literal["round", "game"] = "round",
) -> None:
    """Neural fictitious self-play.

    Args:
        anticipation: The share of episodes in which a seat plays the best response.
        exploration: The share of the response's choices that are made at random, at first.
        replay: How many of the latest transitions DQN learns from.
        reservoir: How many of the responses' choices the average learns from.
        horizon: Where an episode ends, as for dmc.
    """
    # A start would be wiped out, as the average forgets all but the responses' choices.
    average = Learner(run, critic=False, start=False)
    best = Learner(run, "action-values", start=False)
    recent, responses = Buffer(replay), Buffer(reservoir, reservoir=True)
    models = {"average": average, "best": best, "recent": recent, "responses": responses}
    imitating, improving = average.optimiser(), best.optimiser()
    run.attach({name: each.to(run.device) for name, each in models.items()}, [imitating, improving])
    arena = Arena(run.options, run.opponents, run.draw_seed())
    transitions, target = Transitions(run, horizon), copy.deepcopy(best)
    size, games = run.options.minibatch, torch.arange(arena.games, device=run.device)

    def drawn() -> Tensor:
        draws = torch.rand(arena.games, MAX_PLAYERS, generator=run.generator, device=run.device)
        return draws < anticipation

    def behaviour(choices: Choices) -> Categorical:
        flags = responding[games, run.tensor(arena.seats).long()]
        response = best.policy(choices[games[flags]]).greedy(exploration * run.now.factor)
        scores, own = torch.empty(len(choices.rows), device=run.device), flags[choices.owners]
        scores[own], scores[~own] = response.scores, average.actor.scores(choices[games[~flags]])
        return Categorical(scores, choices.counts)

    responding = drawn()
    while run.going():
        turns, made = [], []
        points = run.options.points if horizon == "round" else run.now.points
        for turn in play(average, arena, run, behaviour, points):
            flags = responding[games, run.tensor(turn.seats).long()] & (turn.choices.counts > 1)
            made.append(Samples(choices=turn.choices, chosen=turn.chosen)[flags])
            over = run.tensor(turn.round_over if horizon == "round" else turn.ended)
            responding[over] = drawn()[over]
            turns.append(turn)
        recent.add(new := transitions(turns), run.generator)
        responses.add(Samples.joined(made), run.generator)
        for _ in run.minibatches(len(new)):
            run.descend(dqn_loss(best, target, recent.draw(size, run.generator), run), improving)
        for _ in run.minibatches(len(new) if len(responses) else 0):
            batch = responses.draw(size, run.generator)
            run.descend(-average.policy(batch.choices).log_prob(batch.chosen).mean(), imitating)
        target.follow(best, 1)
        run.count(arena.games * run.options.steps)


def dqn_loss(best: Learner, target: Learner, batch: Samples, run: Run) -> Tensor:
    with torch.no_grad():
        following = target.policy(batch.following)
        returns = batch.rewards + following.most(following.scores) * ~batch.ended
    loss = (best.actor.scores(batch.choices) - returns).square().mean()
    run.note(value_loss=loss)
    return loss
