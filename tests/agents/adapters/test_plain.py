"""A user's own class, named as `module:Class`."""

import sys

import pytest

import pandaspin_agents
from pandaspin_env import BatchEnv, Game, SettingError

SOURCE = """
import numpy as np
from pandaspin_agents import Agent

class First:
    def act(self, observation):
        assert observation["action_mask"].ndim == 1
        return observation["action_mask"].argmax()

class Seeded:
    def __init__(self, seed, edition):
        self.rng, self.cards = np.random.default_rng(seed), edition.name
    def act(self, observation):
        return self.rng.choice(np.flatnonzero(observation["action_mask"]))

class Batched(Agent):
    def decide(self, observations, masks):
        return masks.argmax(axis=1)

class Needy(First):
    def __init__(self, weights):
        pass

class Mute:
    pass
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    (tmp_path / "own_player.py").write_text(SOURCE)
    (tmp_path / "own_typo.py").write_text("import os\nimport numpie\n")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [place for place in sys.path if place])
    yield
    sys.modules.pop("own_player", None)


@pytest.mark.parametrize("name", ["own_player:First", "own_player.py:First", "own_player:Batched"])
def test_a_class_in_the_current_folder_plays_singly_and_in_batches(name):
    agent, game, step = pandaspin_agents.make(name), Game(seed=0), BatchEnv(5, seed=0).reset()
    assert agent.choose(game) in game.legal_moves()
    actions = agent.act({"observation": step.observation, "action_mask": step.action_mask})
    assert actions.tolist() == step.action_mask.argmax(axis=1).tolist()


def test_a_class_gets_the_seed_and_edition_that_it_asks_for():
    step = BatchEnv(50, seed=0).reset()
    seen = {"observation": step.observation, "action_mask": step.action_mask}
    one, other = (pandaspin_agents.make("own_player:Seeded", seed) for seed in (1, 2))
    actions = one.act(seen).tolist()
    assert one.player.cards == "house-1"
    assert other.act(seen).tolist() != actions
    other.reseed(1)
    assert other.act(seen).tolist() == actions


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("own_plyer:First", "there is no module 'own_plyer'"),
        ("own_player:Frist", "did you mean 'First'"),
        ("own_player:Mute", "no method act"),
        ("own_player:Needy", "Needy cannot be made: TypeError.*weights"),
        ("own_typo:First", r"No module named 'numpie' \(.*line 2 of own_typo.py\)"),
        (":First", "expected module:Class"),
    ],
)
def test_a_mistake_is_named(name, message):
    with pytest.raises(SettingError, match=message):
        pandaspin_agents.make(name)
