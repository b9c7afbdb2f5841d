"""`master`, and the agents that are built on it."""

import numpy as np
import pytest

from pandaspin_agents import LEVELS, make
from pandaspin_agents.neural.checkpoints import MASTER
from pandaspin_agents.neural.rollouts import Rollouts
from pandaspin_agents.search.move_rollouts import MoveRollouts
from pandaspin_env import BatchEnv, Game, describe_moves
from pandaspin_env.constants import OBSERVATION_SIZE, Position
from pandaspin_experiments.tournaments.matches import win_rate


@pytest.fixture(scope="module")
def seen():
    batch, agent = BatchEnv(200, 2, seed=0), make("heuristic")
    step = batch.reset()
    for _ in range(15):
        step = batch.step(agent.act(step._asdict()))
    return {"observation": step.observation, "action_mask": step.action_mask}


def test_master_is_small_and_beats_the_heuristic():
    assert MASTER.stat().st_size < 10e6
    assert win_rate(make("master"), make("heuristic"), 60, 0, players=2).low > 0.65


@pytest.mark.parametrize("players", [3, 4, 5])
def test_master_beats_a_larger_table(players):
    """Self-play can settle on a habit that fails only here, and only against other agents."""
    assert win_rate(make("master"), make("ppo"), 40, 0, players=players).low > 1 / players


def test_a_rollout_plays_as_master_does_and_stops_with_the_round():
    game, master = Game(2, seed=1), make("master")
    start = game.observe(game.to_move)
    moves = describe_moves(start).actions[:3]
    deals = Rollouts(*start.values(), np.array([7, 7, 8]), game.edition).games
    rollouts = MoveRollouts(deals, moves, game.edition)
    while rollouts.going.any():
        before, going = rollouts.positions.copy(), rollouts.going.copy()
        rollouts.follow(master.checkpoint.policy)
        assert (rollouts.positions == before)[~going].all()
    ends = rollouts.positions.reshape(3, 3, -1)
    assert (ends[:, 0] == ends[:, 1]).all()
    assert (ends[:, 0] != ends[:, 2]).any()
    assert not rollouts.positions[:, Position.place("discards")].any()

    # The next round's cards do not count.
    values = rollouts.values(master.checkpoint.critic)
    rollouts.positions[:, OBSERVATION_SIZE:] = rollouts.positions[::-1, OBSERVATION_SIZE:].copy()
    rollouts.positions[:, Position.place("hand_white")] = 0
    assert rollouts.values(master.checkpoint.critic) == pytest.approx(values)


def test_grandmaster_mostly_agrees_with_master_and_sometimes_knows_better(seen):
    some = {name: rows[:40] for name, rows in seen.items()}
    assert 0.5 < (make("grandmaster@48", 0).act(some) == make("master").act(some)).mean() < 1


def test_each_level_beats_the_one_below():
    easy, medium, hard = (make(name, 0) for name in LEVELS)
    for higher, lower in ((medium, easy), (hard, medium)):
        assert win_rate(higher, lower, 60, 0, players=2).low > 0.55


@pytest.mark.parametrize("name", LEVELS)
def test_a_level_varies_its_play_and_never_at_random(name, seen):
    actions = make(name, 0).act(seen)
    assert (actions != make(name, 1).act(seen)).mean() > 0.02
    considered = make("master", temperature=1).probabilities(seen)[np.arange(200), actions]
    assert ((considered > 1e-4) | (actions == make("greedy").act(seen))).mean() > 0.98
    assert make(name).probabilities(seen).sum(axis=1) == pytest.approx(1)
