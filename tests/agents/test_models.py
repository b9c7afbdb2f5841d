"""A user's torch modules and Stable-Baselines3 models, against their libraries' own answers."""

import gymnasium
import numpy as np
import pytest
import torch
from gymnasium.wrappers import FlattenObservation
from sb3_contrib import QRDQN, MaskablePPO, RecurrentPPO
from stable_baselines3 import DQN, PPO
from stable_baselines3.common.vec_env import VecNormalize

from pandaspin_agents import make, network_inputs
from pandaspin_env import SettingError
from pandaspin_env.constants import ACTIONS, OBSERVATION_SIZE
from pandaspin_env.envs.sb3 import PandaSpinVecEnv
from support.observing import row_of, some_observations

SEEN = some_observations(16)
ANYTHING = {**SEEN, "action_mask": np.ones_like(SEEN["action_mask"])}
SMALL = {"policy_kwargs": {"net_arch": [8]}, "seed": 0, "device": "cpu"}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_saved_maskable_model_plays_as_it_predicts():
    model = MaskablePPO("MultiInputPolicy", PandaSpinVecEnv(2, 2), n_steps=32, n_epochs=1, **SMALL)
    model.learn(64).save("model.zip")
    expected = model.predict(SEEN, action_masks=SEEN["action_mask"] == 1, deterministic=True)[0]
    before = torch.random.get_rng_state()
    for agent in (make("sb3:model.zip"), make("sb3:model"), make(model), make(model.policy)):
        assert agent.act(SEEN).tolist() == expected.tolist()
        assert agent.act(row_of(SEEN, 3)) == expected[3]
    warm = make("sb3:model.zip", 0, temperature=1)
    assert warm.act(SEEN).tolist() != expected.tolist()
    assert torch.equal(torch.random.get_rng_state(), before)

    with torch.no_grad():
        seen = model.policy.obs_to_tensor(SEEN)[0]
        policy = model.policy.get_distribution(seen, SEEN["action_mask"] == 1).distribution.probs
        values = model.policy.predict_values(seen)[:, 0]
    assert warm.probabilities(SEEN) == pytest.approx(policy.numpy(), abs=1e-5)
    assert warm.assess(SEEN).value == pytest.approx(values.numpy())


@pytest.mark.parametrize(
    ("algorithm", "arguments"), [(PPO, {}), (DQN, {"buffer_size": 1}), (QRDQN, {"buffer_size": 1})]
)
def test_a_model_that_knows_no_masks_plays_its_best_legal_action(algorithm, arguments):
    env = FlattenObservation(gymnasium.make("pandaspin_env:PandaSpin-v0"))
    model = algorithm("MlpPolicy", env, **arguments, **SMALL)
    model.save("model.zip")
    agent = make("sb3:model.zip")
    flat = [env.observation(row_of(ANYTHING, row)) for row in range(16)]
    assert (
        agent.act(ANYTHING).tolist()
        == model.predict(np.array(flat), deterministic=True)[0].tolist()
    )
    assert SEEN["action_mask"][range(16), agent.act(SEEN)].all()


def test_a_recurrent_models_state_is_its_memory():
    shape = {"net_arch": [], "lstm_hidden_size": 6, "n_lstm_layers": 2}
    model = RecurrentPPO("MultiInputLstmPolicy", PandaSpinVecEnv(2), policy_kwargs=shape, seed=0)
    agent, state = make(model), None
    memory = agent.new_memory(16)
    for _ in range(3):
        expected, state = model.predict(ANYTHING, state, deterministic=True)
        assert agent.act(ANYTHING, memory).tolist() == expected.tolist()
        assert memory == pytest.approx(np.array(state).transpose(2, 0, 1, 3), abs=1e-6)


def test_a_model_of_other_observations_is_refused(tmp_path):
    PPO("MlpPolicy", "CartPole-v1", **SMALL).save("pole.zip")
    scaled = VecNormalize(PandaSpinVecEnv(2, 2))
    MaskablePPO("MultiInputPolicy", scaled, n_steps=32, **SMALL).learn(0).save("scaled.zip")
    (tmp_path / "text.zip").write_text("no")
    for name, message in [
        ("sb3:pole.zip", "does not read the observations"),
        ("sb3:scaled.zip", "scaled observations"),
        ("sb3:text.zip", "cannot be loaded"),
        ("sb3:none.zip", "there is no Stable-Baselines3 model"),
        ("pole.zip", "name it 'sb3:pole.zip'"),
    ]:
        with pytest.raises(SettingError, match=message):
            make(name)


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


def test_a_model_that_learned_with_history_asks_for_it():
    model = MaskablePPO("MultiInputPolicy", PandaSpinVecEnv(2, 2, history=4), **SMALL)
    agent, seen = make(model), some_observations(16, history=9)
    own = {**seen, "history": seen["history"][:, -4:]}
    expected = model.predict(own, action_masks=seen["action_mask"] == 1, deterministic=True)[0]
    assert agent.history == 4
    assert agent.act(seen).tolist() == expected.tolist()
