"""A measurement plays an agent as it was when it was entered, here and in other processes."""

import pickle
import sys
from pathlib import Path

import pytest
import torch
from sb3_contrib import MaskablePPO

from pandaspin_agents import make
from pandaspin_env import Edition, SettingError
from pandaspin_env.envs.sb3 import PandaSpinVecEnv
from pandaspin_experiments.tournaments.entrants import enter
from support.observing import some_observations

SEEN, HOUSE = some_observations(16), Edition.house()
SOURCE = """
import pathlib, threading
import torch
from pandaspin_agents import Agent

def read():
    return int(pathlib.Path("pick.txt").read_text())

PICK = read()

def function(observation):
    return observation["action_mask"].nonzero()[0][PICK]

class Plain:
    def __init__(self):
        self.pick = read()
    def act(self, observation):
        return observation["action_mask"].nonzero()[0][self.pick]

class Batched(Agent):
    def __init__(self, seed, edition):
        super().__init__(seed, edition)
        self.pick = read()
    def decide(self, observations, masks):
        return torch.tensor([mask.nonzero()[0][self.pick] for mask in masks]).numpy()

class Net(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.scores = torch.arange(409.0) * (1 if read() else -1)
    def forward(self, rows):
        return self.scores.expand(len(rows), -1)

class Seeded(Plain):
    def __init__(self, seed):
        super().__init__()

class Locked(Plain):
    def __init__(self):
        super().__init__()
        self.lock = threading.Lock()
"""


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    (tmp_path / "once_agent.py").write_text(SOURCE)
    (tmp_path / "pick.txt").write_text("0")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])
    yield
    sys.modules.pop("once_agent", None)


def answers(entrant):
    """Of a job's copy here, and of one that was sent to a worker."""
    copies = entrant, pickle.loads(pickle.dumps(entrant))
    return [each.agent(1, HOUSE).act(SEEN).tolist() for each in copies]


@pytest.mark.parametrize("name", ["function", "Plain", "Batched", "Net"])
def test_a_named_agent_keeps_what_it_read(name):
    entrant = enter(f"once_agent:{name}", HOUSE)
    Path("pick.txt").write_text("-1")
    del sys.modules["once_agent"]
    assert answers(entrant) == [SEEN["action_mask"].argmax(axis=1).tolist()] * 2


@pytest.mark.parametrize("name", ["Seeded", "Locked"])
def test_one_that_must_be_built_again_is_refused_once_its_files_change(name):
    entrant = enter(f"once_agent:{name}", HOUSE)
    assert answers(entrant) == [SEEN["action_mask"].argmax(axis=1).tolist()] * 2
    Path("pick.txt").write_text("-1")
    for each in (entrant, pickle.loads(pickle.dumps(entrant))):
        with pytest.raises(SettingError, match="has changed since the measurement began"):
            each.agent(1, HOUSE)


def test_a_model_may_learn_and_be_saved_again():
    small = {"n_steps": 32, "n_epochs": 1, "policy_kwargs": {"net_arch": [8]}, "seed": 0}
    model = MaskablePPO("MultiInputPolicy", PandaSpinVecEnv(2, 2), learning_rate=0.1, **small)
    model.learn(64).save("model.zip")
    before = make(model).act(SEEN).tolist()
    entrants = [enter(each, HOUSE) for each in ("sb3:model.zip", model, make(model))]
    model.learn(64).save("model.zip")
    assert make(model).act(SEEN).tolist() != before
    assert [answers(entrant) for entrant in entrants] == [[before] * 2] * 3


def test_only_a_model_that_the_user_has_not_made_an_agent_of_has_a_kind():
    module = torch.nn.Linear(687, 409)
    given = (module, "master", "once_agent:Net(kind='action-values')", make(module), "champion")
    entrants = [enter(each, HOUSE) for each in given]
    assert [each.kind for each in entrants] == ["policy", "policy", "action-values", None, None]
    for entrant in entrants[:4]:
        warm = entrant.at_temperature(1)
        assert (warm.agent(0, HOUSE).temperature, entrant.agent(0, HOUSE).temperature) == (1, 0)
        assert warm.fingerprint != entrant.fingerprint
    with pytest.raises(SettingError, match="takes no temperature"):
        entrants[-1].at_temperature(1)
