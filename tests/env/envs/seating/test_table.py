"""`Table`, against a plain loop over the AEC environment."""

import numpy as np
import pytest

from pandaspin_agents import make
from pandaspin_env import BatchEnv, pandaspin_v0
from pandaspin_env.envs.seating.table import Table

SETTINGS = {"episode": "round", "reward": "points"}


def plain_game(seed, opponents):
    """The learner's decisions, each seat's rewards and the winner, if it takes its first action."""
    env, decisions, rewards = pandaspin_v0.env(players=3, **SETTINGS), 0, np.zeros(3)
    env.reset(seed=seed)
    while (seat := env.game.to_move) is not None:
        seen, name = env.last()[0], [None, *opponents][seat]
        env.step(make(name).act(seen) if name else seen["action_mask"].argmax())
        decisions, rewards = decisions + (name is None), rewards + list(env.rewards.values())
    return decisions, pytest.approx(rewards, abs=1e-4), env.game.winner


def next_game(table):
    seed, decisions, rewards = int(table.batch.seeds[0]), 0, np.zeros(3)
    while True:
        outcome = table.step(table.turn.action_mask.argmax(axis=1))
        decisions, rewards = decisions + 1, rewards + outcome.rewards[0]
        if outcome.terminated[0]:
            return seed, (decisions, rewards, outcome.winner[0])


def test_in_self_play_the_learner_has_the_empty_seats_and_opponents_can_change():
    lineups = [[None, None], ["greedy", None], ["greedy", "heuristic"], [None, None]]
    table = Table(BatchEnv(3, 3, seed=0, **SETTINGS), lineups[0], selfplay=True)
    table.reset()
    for now, coming in zip(lineups, [*lineups[1:], None], strict=True):
        table.set_opponents(coming)
        seed, played = next_game(table)
        assert plain_game(seed, now) == played


def test_the_learner_may_make_whole_moves():
    table, ended = Table(BatchEnv(4, 3, seed=0, episode="round"), "greedy"), 0
    table.reset()
    for _ in range(60):
        outcome = table.play(table.batch.moves().counts - 1)
        assert not table.turn.seat.any()
        assert (outcome.terminated == (outcome.winner >= 0)).all()
        assert (outcome.rewards[outcome.terminated, outcome.winner[outcome.terminated]] == 1).all()
        ended += outcome.terminated.sum()
    assert ended > 4
