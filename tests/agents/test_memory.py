"""An agent's memory sees its seat's decisions, whoever drives it."""

import copy
import gc
import pickle
import threading

import numpy as np
import pytest

from pandaspin_agents import Agent, Mixture, collect, make
from pandaspin_env import BatchEnv, Game, SettingError
from support.remembering import Plain, Recurrent, plain_loop

ROUND = {"episode": "round"}
each_kind = pytest.mark.parametrize("kind", [Recurrent, Plain])


@each_kind
def test_choose_keeps_games_and_seats_apart(kind):
    agent, games = make(kind), [Game(3, seed, **ROUND) for seed in (0, 0, 1)]
    while going := [game for game in games if game.to_move is not None]:
        for game in going:
            game.play(agent.choose(game))
    assert [game.record() for game in games] == [
        plain_loop(seed, 3, **ROUND).record() for seed in (0, 0, 1)
    ]


@each_kind
def test_hints_assessments_undoing_and_resuming_change_nothing(kind):
    agent, game, turn = make(kind), Game(2, 4, **ROUND), 0
    while game.to_move is not None:
        turn += 1
        if turn % 5 == 0:
            agent.choose(game)
            agent.assess(game.observe(game.to_move), agent.recall(game))
        if turn % 7 == 0:
            other = game.copy()
            other.play(other.legal_moves()[-1])
            agent.choose(other)
        if turn == 12:
            game, agent = Game.from_record(game.record()), pickle.loads(pickle.dumps(agent))
        game = game.copy()
        game.play(agent.choose(game))
    assert turn > 14
    assert game.record()["rounds"] == plain_loop(4, 2, **ROUND).record()["rounds"]


def test_a_determinized_game_has_memory_of_its_own():
    def played(hints):
        agent, game = Recurrent(), Game(2, 0, **ROUND).determinize(0, seed=1)
        moves = []
        for _ in range(10):
            moves.append([agent.choose(game) for _ in range(1 + hints)][-1])
            game.play(moves[-1])
        return moves

    assert played(hints=0) == played(hints=1)


def test_memory_goes_when_its_game_does():
    agent, game = Recurrent(), Game(seed=0)
    for _ in range(5):
        game.play(agent.choose(game))
    assert agent._memories._games
    del game
    gc.collect()
    assert not agent._memories._games


@each_kind
@pytest.mark.parametrize("method", ["act", "assess", "probabilities"])
def test_missing_or_misshapen_memory_is_refused(kind, method):
    agent, game = make(kind), Game(seed=0)
    seen = game.observe(game.to_move)
    with pytest.raises(SettingError, match=r"has memory.*new_memory"):
        getattr(agent, method)(seen)
    with pytest.raises(SettingError, match="1 rows"):
        getattr(agent, method)(seen, agent.new_memory(2))


@pytest.mark.parametrize("method", ["act", "assess", "probabilities"])
def test_a_forced_row_leaves_its_memory_alone(method):
    agent, step = Recurrent(), BatchEnv(3, seed=0).reset()
    masks = step.action_mask.copy()
    masks[1, masks[1].argmax() + 1 :] = 0
    memory = agent.new_memory(3)
    expected = copy.deepcopy(memory)
    agent.decide(step.observation, masks, expected)
    getattr(agent, method)({"observation": step.observation, "action_mask": masks}, memory)
    assert memory[:, 0].tolist() == [expected[0, 0], 1, expected[2, 0]]


def test_new_memory_must_give_an_array():
    class Listed(Recurrent):
        def new_memory(self, count):
            return [[] for _ in range(count)]

    with pytest.raises(SettingError, match=r"np\.empty\(count, object\)"):
        Listed().choose(Game(seed=0))


def test_an_agent_may_keep_a_history_and_an_act_of_its_own():
    class Diarist(Agent):
        def __init__(self):
            self.history = []

        def decide(self, observations, masks):
            return masks.argmax(axis=1)

        def act(self, observation):
            self.history.append(super().act(observation))
            return self.history[-1]

    agent, game = Diarist(), Game(seed=0)
    assert agent.choose(game) in game.legal_moves()
    assert np.argmax(agent.assess(game.observe(game.to_move)).probabilities) == agent.history[0]


def test_a_plain_class_may_keep_a_number_named_history():
    class Counting:
        history = 10**6

        def act(self, observation):
            return observation["action_mask"].argmax()

    game = Game(seed=0)
    assert make(Counting).act(game.observe(game.to_move)) == game.legal_actions()[0]


def test_a_class_that_cannot_be_copied_is_made_for_each_game():
    class Locked(Plain):
        def __init__(self):
            self.lock = threading.Lock()

    agent, game = make(Locked), Game(2, 0, **ROUND)
    while game.to_move is not None:
        agent.choose(game)
        game.play(agent.choose(game))
    assert game.record() == plain_loop(0, 2, **ROUND).record()
    with pytest.raises(SettingError, match="give its class instead"):
        make(Locked()).choose(Game(seed=0))


def test_each_copy_of_a_seeded_class_has_its_own_seed():
    class Seeded(Plain):
        def __init__(self, seed):
            self.seed = seed

    one, other = ([player.seed for player in make(Seeded, 0).new_memory(4)] for _ in range(2))
    assert one == other
    assert len(set(one)) == 4


def test_memory_may_be_a_torch_tensor():
    import torch

    class Tensors(Recurrent):
        def new_memory(self, count):
            return torch.ones(count, 1, dtype=torch.int64)

        def decide(self, observations, masks, memory):
            return super().decide(observations, masks, memory.numpy())

    one, other = (collect(each, 3, 2, 0, **ROUND) for each in (Recurrent, Mixture([Tensors])))
    assert one.actions.tolist() == other.actions.tolist()
    assert one.actions.tolist() == collect(Tensors, 3, 2, 0, **ROUND).actions.tolist()
