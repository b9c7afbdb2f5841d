"""What the one-seat environments can seat: names, memory, history, and new opponents."""

import copy
import pickle
import subprocess
import sys

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence

from pandaspin_agents import Mixture, make
from pandaspin_env import Game, SettingError
from pandaspin_env.envs.sb3 import PandaSpinVecEnv
from support.observing import row_of
from support.remembering import Historian, Plain, PlainHistorian, Recurrent, plain_loop

NAME, GAMES, ROUND = "pandaspin_env:PandaSpin-v0", 3, {"episode": "round"}


def vector(mode="vector_entry_point", **settings):
    return gymnasium.make_vec(NAME, GAMES, mode, **{"players": 2, **ROUND, **settings})


def trace(envs, steps, seen=None):
    """The observations while the learner takes its last legal action."""
    seen = [envs.reset(seed=0)[0] if seen is None else seen]
    for _ in range(steps):
        seen.append(envs.step(408 - seen[-1]["action_mask"][:, ::-1].argmax(axis=1))[0])
    return seen


@pytest.mark.parametrize(
    ("opponents", "historians"),
    [
        (Recurrent(), []),
        (Plain(), []),
        ([PlainHistorian, Recurrent()], [1]),
        (Mixture([Historian, PlainHistorian()]), [1, 2]),
    ],
)
def test_an_opponent_with_memory_plays_as_in_a_plain_loop(opponents, historians):
    env, learner = gymnasium.make(NAME, opponents=opponents, **ROUND), Plain()
    for seed in (0, 1):
        (seen, _), ended = env.reset(seed=seed), False
        learner.new_game()
        while not ended:
            seen, _, ended, _, _ = env.step(learner.act(seen))
        assert env.game.record() == plain_loop(seed, 3, historians, **ROUND).record()


def test_an_opponent_remembers_the_record_that_an_episode_begins_from():
    whole, env = (
        plain_loop(2, 2, **ROUND),
        gymnasium.make(NAME, players=2, opponents=Plain, **ROUND),
    )
    record, learner = whole.record(), Recurrent()
    del record["rounds"][0]["moves"][9:]
    env.reset(options={"record": record})
    while env.game.winner is None:
        env.step(learner.act(env.game.observe(0), learner.recall(env.game)))
    assert env.game.record() == whole.record()


@pytest.mark.parametrize("history", [0, 3, 20])
def test_history_is_the_learners_own_whatever_the_opponents_ask_for(history):
    settings = {"players": 3, "opponents": [Historian(), Plain()], "history": history}
    ours, sync = vector(**settings), vector("sync", **settings)
    assert ours.observation_space == sync.observation_space
    seen = trace(ours, 40)
    assert data_equivalence(seen, trace(sync, 40))
    assert seen[-1] in ours.observation_space
    assert seen[-1]["history"].shape[1] == history if history else "history" not in seen[-1]


def test_a_copy_plays_on_as_the_original_does():
    envs = vector(opponents=Mixture([Historian, Plain, "random"]))
    seen = trace(envs, 5)[-1]
    copies = [copy.deepcopy(envs), pickle.loads(pickle.dumps(envs))]
    expected = trace(envs, 25, seen)
    assert all(data_equivalence(trace(each, 25, seen), expected) for each in copies)


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda envs: pickle.loads(pickle.dumps(envs))])
def test_unseeded_copies_deal_different_games(clone):
    def deals(envs):
        seen = envs.reset()
        return (seen[0] if isinstance(seen, tuple) else seen)["observation"].tobytes()

    for envs in (vector(), PandaSpinVecEnv(GAMES), gymnasium.make(NAME)):
        assert deals(clone(envs)) != deals(clone(envs))


def test_a_name_is_the_agent_that_make_gives():
    named, made = ({"players": 3, "opponents": each} for each in ("random", make("random")))
    assert data_equivalence(trace(vector(**named), 10), trace(vector(**made), 10))


def test_the_agents_are_loaded_only_when_an_opponent_needs_them():
    program = f"""
import sys, gymnasium
gymnasium.make({NAME!r}).reset()
assert "pandaspin_agents" not in sys.modules
gymnasium.make({NAME!r}, opponents="random").reset()
"""
    subprocess.run([sys.executable, "-c", program], check=True)


class Brief(Historian):
    history = 5


class ByScalar:
    def act(self, observation):
        return observation["action_mask"].argmax()


class ByError:
    def act(self, observation):
        return next(action for action in range(409) if observation["action_mask"][action])


class ByBatch:
    largest = 0

    def act(self, observation):
        self.largest = max(self.largest, len(observation["action_mask"]))
        return observation["action_mask"].argmax(axis=1)


@pytest.mark.parametrize("opponent", [ByScalar(), ByError(), ByScalar, ByScalar().act])
def test_an_opponent_that_cannot_take_a_batch_is_asked_one_game_at_a_time(opponent):
    batched = ByBatch()
    expected = trace(vector(opponents=batched), 10)
    assert batched.largest == GAMES
    assert data_equivalence(trace(vector(opponents=opponent), 10), expected)


@pytest.mark.parametrize("steps", [3, None])
def test_new_opponents_sit_down_at_each_games_next_start(steps):
    ours, sync = vector(opponents="greedy"), vector("sync", opponents="greedy")
    unchanged = trace(vector(opponents="greedy"), 60)
    # A game that has just ended is the hard case: the batch has already begun the next.
    over = [(seen["action_mask"].sum(axis=1) == 1).any() for seen in unchanged]
    steps = steps or over.index(True)
    traces = []
    for envs in (ours, sync):
        before = trace(envs, steps)
        envs.call("set_opponents", Recurrent())
        traces.append(before + trace(envs, 60 - steps, before[-1])[1:])
    assert data_equivalence(*traces)
    same = [data_equivalence(*pair) for pair in zip(traces[0], unchanged, strict=True)]
    assert over.index(True) < same.index(False)


def test_only_some_games_can_get_new_opponents():
    envs, greedy, recurrent = (
        PandaSpinVecEnv(GAMES, 2, opponents, seed=0) for opponents in ("greedy", "greedy", Plain)
    )
    envs.env_method("set_opponents", Plain, indices=[1])
    seen = [each.reset() for each in (envs, greedy, recurrent)]
    for _ in range(6):
        seen = [
            each.step(each.action_masks().argmax(axis=1))[0] for each in (envs, greedy, recurrent)
        ]
    for row, like in enumerate([1, 2, 1]):
        assert data_equivalence(row_of(seen[0], row), row_of(seen[like], row))
    assert not data_equivalence(row_of(seen[1], 1), row_of(seen[2], 1))


def test_old_opponents_are_let_go():
    envs = vector(opponents="greedy")
    for _ in range(4):
        envs.set_opponents("random")
        envs.reset()
    assert len(envs._seated._lineup.agents) == 1


@pytest.mark.parametrize(("before", "history"), [("greedy", 0), ("greedy", 3), (Brief(), 2)])
def test_new_opponents_may_need_more_history_than_was_kept(before, history):
    traces = []
    for mode in ("vector_entry_point", "sync"):
        envs = vector(mode, opponents=before, history=history)
        start = trace(envs, 7)
        envs.call("set_opponents", Historian())
        traces.append(start + trace(envs, 60, start[-1]))
    assert data_equivalence(*traces)


def test_a_bad_replacement_changes_nothing():
    envs = vector(opponents="greedy")
    with pytest.raises(SettingError, match="did you mean 'random'"):
        envs.set_opponents("randon")
    assert data_equivalence(trace(envs, 5), trace(vector(opponents="greedy"), 5))


def test_choose_gives_history_as_the_environment_does():
    agent, game = Historian(), Game(2, 5, **ROUND)
    while game.winner is None:
        game.play(agent.choose(game))
    assert game.record() == plain_loop(5, 2, [0, 1], **ROUND).record()
    for short in (Game(seed=0).observe(0), Game(seed=0).observe(0, history=7)):
        with pytest.raises(SettingError, match="history=8"):
            agent.act({**short, "action_mask": np.ones(409)}, agent.new_memory(1))
