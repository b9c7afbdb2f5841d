"""Policy-space response oracles (Lanctot et al., arXiv 1711.00832).

A population grows by one response at a time, each trained against the equilibrium of the payoffs
among those before it. The agent is the last such mixture. Every move of the payoffs' games counts
as a sample. In training only the response's moves do, so it plays more games than self-play does.

It departs from the paper, and from OpenSpiel's PSRO, in these ways:

- The game is symmetric, so all the seats share one population.
- The oracle is PPO, with Muon and by default a critic that sees every hand. With `cooling` 0, its
  entropy bonus and its reward for points are not annealed, while the payoffs count only wins.
- Each response begins from the last one's weights, and its learning rate falls to zero.
- A policy reads the observation, and not the history.
- The meta-solver is the exact equilibrium, as in the double oracle, with no exploration.
- Beyond two seats, a payoff is that of one member against a table of another, and is taken to be
  zero-sum between the two, though the mixture seats its members independently. That has no
  guarantee, and needs far fewer games. With `mixed`, the payoffs are at the size `players`.
"""

import copy
from functools import partial
from typing import Any

import numpy as np
import torch
from scipy.optimize import linprog

from pandaspin_agents import Agent, Mixture
from pandaspin_env import SettingError

from .. import (
    Arena,
    Count,
    Learner,
    Run,
    Share,
    collect,
    defaults,
    mean_rewards,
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
    cooling=0.0,
    entropy=0.03,
    gae_lambda=0.7,
)
@ranges(responses=(3, 24), evaluation=(0.1, 0.4), greedy=[False, True])
def train(run: Run, responses: Count = 8, evaluation: Share = 0.2, greedy: bool = True) -> None:
    """Policy-space response oracles. Its agent is a mixture.

    Args:
        responses: How many it trains in turn, in equal parts of the run, but at most one an update.
        evaluation: The share of each part that goes to the new response's payoffs.
        greedy: A member plays its best move, and does not draw from its policy.
    """
    if any(run.opponents) or run.ranks > 1:
        raise SettingError("psro plays its own population in one process: no opponents or torchrun")
    if evaluation == 1:
        raise SettingError("with evaluation=1, no response would be trained")
    learner = Learner(run)
    population, optimiser = Population(learner, greedy), learner.optimiser()
    run.attach({"learner": learner, "population": population}, [optimiser], population.mixture)
    arena = Arena(run.options, [population.mixture(run.draw_seed())], run.draw_seed())

    while True:
        going, (part, within) = run.going(), divmod(run.now.progress * responses + evaluation, 1)
        if part > population.part:
            budget = evaluation * run.now.samples / run.now.progress / responses
            population.part, spent = part, population.add(int(budget), run)
            arena = Arena(run.options, [population.mixture(run.draw_seed())], run.draw_seed())
            run.count(spent)
            continue
        if not going:
            return
        population.part = part  # it falls if the run is extended
        for group in optimiser.param_groups:
            group["lr"] *= 1 - within
        samples = collect(learner, arena, run)
        for rows in run.minibatches(len(samples)):
            batch = samples[rows]
            policy = learner.policy(batch.choices)
            run.descend(ppo_loss(policy, batch, run) + value_loss(learner, batch, run))
        run.count(len(samples))


class Population(torch.nn.Module):
    """The members, and each one's reward against each other. The first draws its moves."""

    def __init__(self, learner: Learner, greedy: bool) -> None:
        super().__init__()
        self.frozen, self.greedy = partial(copy.deepcopy, learner), greedy
        self.members, self.payoffs, self.part = [self.frozen()], np.zeros((1, 1)), 0.0

    def agents(self) -> list[Agent]:
        first, *rest = self.members
        return [first.snapshot(0, 1), *(each.snapshot(0, float(not self.greedy)) for each in rest)]

    def add(self, decisions: int, run: Run) -> int:
        """The learner joins as it is now. This gives the decisions that its payoffs took."""
        self.members.append(self.frozen())
        *others, newest = self.agents()
        rewards, spent = mean_rewards(newest, others, decisions, run)
        self.payoffs = np.pad(self.payoffs, (0, 1))
        self.payoffs[-1, :-1], self.payoffs[:-1, -1] = rewards, -rewards
        return spent

    def mixture(self, seed: int = 0) -> Mixture:
        """The game's value is 0, so any mixture that loses to no member is an equilibrium."""
        count = len(self.payoffs)  # of several, the one with the newest members is taken
        found = linprog(-np.arange(count), -self.payoffs.T, np.zeros(count), [[1] * count], [1])
        return Mixture(self.agents(), seed, weights=found.x.clip(0))

    def get_extra_state(self) -> dict[str, Any]:
        weights = [member.state_dict() for member in self.members]
        return {"members": weights, "payoffs": self.payoffs.tolist(), "part": self.part}

    def set_extra_state(self, state: dict[str, Any]) -> None:
        self.members = [self.frozen() for _ in state["members"]]
        for member, weights in zip(self.members, state["members"], strict=True):
            member.load_state_dict(weights)
        self.payoffs, self.part = np.array(state["payoffs"]), state["part"]
