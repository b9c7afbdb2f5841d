"""MovePolicy under sb3-contrib's MaskablePPO, with the rest of that library."""

import gymnasium
import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.callbacks import MaskableEvalCallback
from sb3_contrib.common.maskable.evaluation import evaluate_policy
from stable_baselines3.common.callbacks import CheckpointCallback
from stable_baselines3.common.vec_env import SubprocVecEnv, VecMonitor, VecNormalize

from pandaspin_agents import make
from pandaspin_agents.sb3 import MovePolicy
from pandaspin_env import Edition, IllegalMoveError, SettingError
from pandaspin_env.envs.sb3 import PandaSpinVecEnv
from support.networks import some_games

SETTINGS = {"players": 2, "episode": "round", "opponents": "random"}


def one_seat():
    return gymnasium.make("pandaspin_env:PandaSpin-v0", max_cycles=12, **SETTINGS)


def model_on(env, **network):
    sizes = {"n_steps": 16, "batch_size": 256, "n_epochs": 1, "gamma": 1, "learning_rate": 0.005}
    return MaskablePPO(MovePolicy, env, seed=0, policy_kwargs={"hidden": (32,)} | network, **sizes)


@pytest.fixture(scope="module")
def model():
    return model_on(PandaSpinVecEnv(128, **SETTINGS)).learn(16_000)


@pytest.fixture(scope="module")
def seen():
    step = some_games(2)[1]
    return {"observation": step.observation, "action_mask": step.action_mask}


def test_it_learns_by_sb3s_own_measure(model):
    env = VecMonitor(PandaSpinVecEnv(100, seed=1, **SETTINGS))
    assert evaluate_policy(model, env, 200)[0] > 0.5


def test_its_four_ways_to_give_a_distribution_agree(model, seen):
    policy, masks = model.policy, seen["action_mask"] != 0
    tensors = policy.obs_to_tensor(seen)[0]
    actions, values, log_probs = policy(tensors, action_masks=masks)
    dense = policy.get_distribution(tensors, masks)
    wanted = values, log_probs, dense.entropy()
    torch.testing.assert_close(
        policy.evaluate_actions(tensors, actions, torch.tensor(masks)), wanted
    )
    torch.testing.assert_close(dense.log_prob(actions), log_probs)
    torch.testing.assert_close(policy.predict_values(tensors), values)
    with pytest.raises(IllegalMoveError, match="not legal"):
        policy.evaluate_actions(tensors, torch.tensor(masks.argmin(axis=1)))


def test_it_keeps_to_a_narrower_mask(model, seen):
    first = seen["action_mask"].argmax(axis=1)
    masks = np.arange(409) == first[:, None]
    assert np.array_equal(model.predict(seen, action_masks=masks)[0], first)
    with pytest.raises(IllegalMoveError, match="allows none"):
        model.predict(seen, action_masks=masks & False)


def test_every_saved_form_plays_as_the_model_predicts(model, seen, tmp_path):
    model.save(tmp_path / "model.zip")
    model.policy.save(tmp_path / "policy.pt")
    model.policy.net.save(tmp_path / "net.safetensors")
    own, loaded = model.predict(seen, deterministic=True)[0], MaskablePPO.load(tmp_path / "model")
    for each in (loaded, MovePolicy.load(tmp_path / "policy.pt")):
        assert np.array_equal(each.predict(seen, deterministic=True)[0], own)
    for name in (model, f"sb3:{tmp_path / 'model.zip'}", tmp_path / "net.safetensors"):
        assert np.array_equal(make(name).act(seen), own)
    one = {name: rows[0] for name, rows in seen.items()}
    assert model.predict(one, deterministic=True)[0] == own[0]
    assert loaded.policy.optimizer.state_dict()["state"][0]["step"] > 50


def test_it_trains_in_subprocesses_with_callbacks_and_truncation(tmp_path):
    workers = VecMonitor(SubprocVecEnv([one_seat], start_method="fork"))
    rating = VecMonitor(PandaSpinVecEnv(2, **SETTINGS))
    best = {"best_model_save_path": tmp_path, "eval_freq": 16, "n_eval_episodes": 2, "verbose": 0}
    callbacks = [MaskableEvalCallback(rating, **best), CheckpointCallback(32, tmp_path)]
    model_on(workers).learn(32, callback=callbacks)
    workers.close()
    again = MaskablePPO.load(tmp_path / "rl_model_32_steps", rating).learn(32)
    assert again.policy.net.move.head.weight.any()
    assert (tmp_path / "best_model.zip").exists()


def test_it_plays_itself_on_other_cards_with_any_optimiser(tmp_path):
    edition = Edition.random(3)
    env = PandaSpinVecEnv(16, players=3, edition=edition, episode="round")
    model = model_on(env, edition=edition, ratings=True, optimizer_class=torch.optim.Adam)
    env.set_opponents(make(model, temperature=1))
    model.learn(512).save(tmp_path / "model.zip")
    net = MaskablePPO.load(tmp_path / "model.zip").policy.net
    assert (net.edition, net.ratings, net.hidden) == (edition, True, (32,))


@pytest.mark.parametrize(
    ("wrap", "edition", "hint"),
    [(VecNormalize, None, "norm_obs=False"), (VecMonitor, Edition.random(1), "policy_kwargs")],
)
def test_scaled_observations_and_other_cards_are_refused(wrap, edition, hint):
    with pytest.raises(SettingError, match=hint):
        model_on(wrap(PandaSpinVecEnv(16, edition=edition, **SETTINGS))).learn(256)
