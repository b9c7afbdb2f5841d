"""A user's Stable-Baselines3 models, against the library's own answers."""

import copy
import sys
from importlib import import_module

import gymnasium
import numpy as np
import pytest
import torch
from gymnasium.wrappers import FlattenObservation, NormalizeObservation
from sb3_contrib import QRDQN, MaskablePPO, RecurrentPPO
from sb3_contrib.common.maskable.policies import MaskableMultiInputActorCriticPolicy
from stable_baselines3 import DQN, PPO
from stable_baselines3.common.vec_env import VecExtractDictObs, VecNormalize

from pandaspin_agents import make
from pandaspin_env import SettingError
from pandaspin_env.envs.sb3 import PandaSpinVecEnv
from support.observing import row_of, some_observations

GYM, SEEN = "pandaspin_env:PandaSpin-v0", some_observations(16)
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
    env = FlattenObservation(gymnasium.make(GYM))
    model = algorithm("MlpPolicy", env, **arguments, **SMALL)
    model.save("model.zip")
    agent = make("sb3:model.zip")
    flat = [env.observation(row_of(ANYTHING, row)) for row in range(16)]
    assert (
        agent.act(ANYTHING).tolist()
        == model.predict(np.array(flat), deterministic=True)[0].tolist()
    )
    assert SEEN["action_mask"][range(16), agent.act(SEEN)].all()
    assert agent.kind == ("policy" if algorithm is PPO else "action-values")
    with pytest.raises(SettingError, match="not of the kind"):
        make(model, kind="action-values" if algorithm is PPO else "policy")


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


def test_a_model_that_learned_with_history_asks_for_it():
    model = MaskablePPO("MultiInputPolicy", PandaSpinVecEnv(2, 2, history=4), **SMALL)
    agent, seen = make(model), some_observations(16, history=9)
    own = {**seen, "history": seen["history"][:, -4:]}
    expected = model.predict(own, action_masks=seen["action_mask"] == 1, deterministic=True)[0]
    assert agent.history == 4
    assert agent.act(seen).tolist() == expected.tolist()


def own_moves(model, seen):
    return model.predict(seen, action_masks=SEEN["action_mask"] == 1, deterministic=True)[
        0
    ].tolist()


def test_the_buffer_holds_what_vec_normalize_gave():
    envs = VecNormalize(PandaSpinVecEnv(2, 2, seed=0, history=2), training=False)
    envs.obs_rms["observation"].var[:] = 9
    model = MaskablePPO("MultiInputPolicy", envs, n_steps=32, n_epochs=1, **SMALL).learn(64)
    stored = model.rollout_buffer.observations["observation"]
    assert 3 * stored == pytest.approx(np.round(3 * stored), abs=1e-4)
    assert np.isclose(stored, 1 / 3).mean() > 0.05


@pytest.mark.parametrize(
    ("policy", "inside", "outside"),
    [("MultiInputPolicy", 0, 0), ("MlpPolicy", 1, 0), ("MlpPolicy", 0, 1)],
)
def test_a_model_plays_through_its_vec_normalize(policy, inside, outside):
    def extracted(envs, wanted):
        return VecExtractDictObs(envs, "observation") if wanted else envs

    scaler = VecNormalize(extracted(PandaSpinVecEnv(2, 2, seed=0), inside))
    envs = extracted(scaler, outside)
    model = MaskablePPO(policy, envs, n_steps=32, n_epochs=1, **SMALL).learn(64)
    model.save("model.zip")
    scaled = scaler.normalize_obs(SEEN["observation"] if inside else SEEN)
    expected = own_moves(model, scaled["observation"] if outside else scaled)
    assert expected != make(model.policy).act(SEEN).tolist()
    for each in (model, MaskablePPO.load("model.zip", env=envs)):
        assert copy.deepcopy(make(each)).act(SEEN).tolist() == expected
    with pytest.raises(SettingError, match="scaled observations"):
        make(MaskablePPO.load("model.zip"))
    blank = extracted(VecNormalize(scaler.venv), outside)
    with pytest.raises(SettingError, match="lacks the statistics"):
        make(MaskablePPO.load("model.zip", env=blank))


def test_another_wrappers_scaling_is_refused_also_after_loading():
    env = NormalizeObservation(FlattenObservation(gymnasium.make(GYM, on_illegal="lose")))
    PPO("MlpPolicy", env, n_steps=64, n_epochs=1, **SMALL).learn(64).save("model.zip")
    for model in ("sb3:model.zip", PPO.load("model.zip", env=env)):
        with pytest.raises(SettingError, match="scaled observations"):
            make(model)


def test_a_model_loads_on_either_environment():
    envs = PandaSpinVecEnv(2), gymnasium.make(GYM)
    for first, second in (envs, envs[::-1]):
        MaskablePPO("MultiInputPolicy", first, n_steps=64, n_epochs=1, **SMALL).save("model.zip")
        assert MaskablePPO.load("model.zip", env=second).learn(1).num_timesteps >= 64


def test_a_saved_model_finds_its_extractor_in_the_current_folder(tmp_path, monkeypatch):
    (tmp_path / "own_nets.py").write_text(
        "from stable_baselines3.common.torch_layers import CombinedExtractor\n"
        "class Mine(CombinedExtractor): ..."
    )
    with monkeypatch.context() as patch:
        patch.syspath_prepend(tmp_path)
        shape = {"features_extractor_class": import_module("own_nets").Mine, "net_arch": [8]}
    model = MaskablePPO("MultiInputPolicy", PandaSpinVecEnv(2), policy_kwargs=shape)
    model.save("model.zip")
    del sys.modules["own_nets"]
    monkeypatch.setattr(sys, "path", [place for place in sys.path if place])
    assert make("sb3:model.zip").act(SEEN).tolist() == own_moves(model, SEEN)
    del sys.modules["own_nets"]


class Delegating(MaskableMultiInputActorCriticPolicy):
    def as_agent(self):
        return make("greedy")


def test_a_policy_may_say_which_agent_plays_it():
    model = MaskablePPO(Delegating, PandaSpinVecEnv(2), **SMALL)
    model.save("model.zip")
    assert {repr(make(each)) for each in (model, model.policy, "sb3:model.zip")} == {
        "<GreedyAgent>"
    }
