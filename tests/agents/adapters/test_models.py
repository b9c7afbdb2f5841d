"""A user's torch modules, and functions that give scores."""

import copy
import pickle

import cloudpickle
import numpy as np
import pytest
import torch

from pandaspin_agents import make, network_inputs
from pandaspin_env import SettingError
from pandaspin_env.constants import ACTIONS, OBSERVATION_SIZE
from support.observing import row_of, some_observations

SEEN = some_observations(16)
ROWS = torch.tensor(SEEN["observation"]).float()


class Net(torch.nn.Module):
    def __init__(self, act=torch.tanh):
        super().__init__()
        self.layer, self.act = torch.nn.Linear(OBSERVATION_SIZE, ACTIONS), act
        self.drop = torch.nn.Dropout()

    def forward(self, rows):
        return self.act(self.drop(self.layer(rows.view(rows.shape[0], -1) / 50)))


def legal_scores(module):
    return np.where(SEEN["action_mask"], module.eval()(ROWS).detach(), -np.inf)


@pytest.mark.parametrize("arguments", [{}, {"inputs": network_inputs}])
def test_a_torch_module_plays_its_best_legal_action_without_dropout(arguments):
    inputs = torch.tensor(arguments.get("inputs", np.asarray)(SEEN["observation"])).float()
    layer = torch.nn.Linear(inputs.shape[1], ACTIONS)
    module = torch.nn.Sequential(torch.nn.Dropout(0.9), layer)
    best = np.where(SEEN["action_mask"], layer(inputs).detach(), -np.inf).argmax(axis=1)
    assert make(module, **arguments).act(SEEN).tolist() == best.tolist()
    assert module[0].training


def test_a_module_that_gives_no_scores_is_refused():
    with pytest.raises(SettingError, match="a score for each action"):
        make(torch.nn.Linear(OBSERVATION_SIZE, 1)).act(SEEN)
    broken = torch.nn.Linear(OBSERVATION_SIZE, ACTIONS).requires_grad_(False)
    broken.bias.fill_(np.nan)
    with pytest.raises(SettingError, match="not finite"):
        make(broken).act(SEEN)


@pytest.mark.parametrize("act", [torch.nn.Tanh(), torch.tanh, lambda rows: rows])
def test_an_activation_named_act_does_not_make_a_plain_agent(act):
    module = Net(act)
    assert make(module).act(SEEN).tolist() == legal_scores(module).argmax(axis=1).tolist()


def test_a_module_may_have_its_own_way_to_play():
    class Acting(torch.nn.Module):
        def act(self, observation):
            return observation["action_mask"].argmax()

    class Delegating(torch.nn.Module):
        def as_agent(self):
            return make("ppo")

    assert make(Acting()).act(SEEN).tolist() == SEEN["action_mask"].argmax(axis=1).tolist()
    for module in (Delegating(), Delegating):
        warm, expected = (make(each, 3, temperature=2).act(SEEN) for each in (module, "ppo"))
        assert warm.tolist() == expected.tolist()


@pytest.mark.parametrize(
    "rows", [None, torch.export.Dim("any"), torch.export.Dim("few", min=3, max=5)]
)
def test_an_exported_module_plays_any_number_of_rows(rows, tmp_path):
    module = Net().eval()
    program = torch.export.export(module, (ROWS[:5],), dynamic_shapes=rows and ({0: rows},))
    torch.export.save(program, tmp_path / "net.pt2")
    best = legal_scores(module).argmax(axis=1).tolist()
    for each in (program, program.module(), torch.export.load(tmp_path / "net.pt2")):
        agent = make(each)
        for twin in (agent, copy.deepcopy(agent), pickle.loads(cloudpickle.dumps(agent))):
            assert (twin.act(SEEN).tolist(), twin.act(row_of(SEEN, 2))) == (best, best[2])


def test_a_module_that_was_exported_with_its_dropout_on_is_refused():
    with pytest.raises(SettingError, match=r"call eval\(\) before"):
        make(torch.export.export(Net(), (ROWS,)))


def test_a_copy_has_its_own_weights_though_the_module_caches_a_result():
    module = Net()
    module.last, best = module(ROWS), legal_scores(module).argmax(axis=1)
    twin = copy.deepcopy(make(module))
    module.layer.reset_parameters()
    assert twin.act(SEEN).tolist() == best.tolist() != make(module).act(SEEN).tolist()


def test_a_model_is_a_policy_unless_it_is_said_to_be_action_values():
    module = Net()
    scores = legal_scores(module)
    policy = np.exp(scores) / np.exp(scores).sum(axis=1, keepdims=True)

    def function(rows):
        return module(torch.tensor(rows)).detach().numpy()

    for agent in (make(module), make(function, kind="policy")):
        assert agent.assess(SEEN) == (pytest.approx(policy, abs=1e-5), None)
    marked = copy.deepcopy(module)
    marked.kind = "action-values"
    for agent in (make(marked), *(make(each, kind=marked.kind) for each in (module, function))):
        probabilities, values = agent.assess(SEEN)
        assert probabilities[range(16), scores.argmax(axis=1)].all() == probabilities.max() == 1
        assert (agent.kind, values) == ("action-values", pytest.approx(scores.max(axis=1)))
    with pytest.raises(SettingError, match="kind must be"):
        make(module, kind="values")
