"""The batched one-seat environments, against their libraries' own loops over the single one."""

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence
from stable_baselines3.common.vec_env import DummyVecEnv

import pandaspin_agents
from pandaspin_env import Edition, Game, IllegalMoveError, SettingError
from pandaspin_env.envs.sb3 import PandaSpinVecEnv

NAME, GAMES = "pandaspin_env:PandaSpin-v0", 4
ENDINGS = [
    {"players": 2, "reward": "points", "max_cycles": 70, "history": 6},
    {"players": 4, "episode": "round", "max_cycles": 60, "variant": True},
    {"players": 5, "reward": "points", "max_cycles": 3},
]


def make_single(**settings):
    return gymnasium.make(NAME, **settings)


def make_vector(**settings):
    return gymnasium.make_vec(NAME, GAMES, **settings)


LIMITED = [{"max_episode_steps": 5, "history": 2}, {"max_episode_steps": 4, "max_cycles": 11}]


@pytest.mark.parametrize("settings", ENDINGS + LIMITED)
@pytest.mark.parametrize("mode", ["NextStep", "SameStep", "Disabled"])
def test_the_vector_environment_does_what_sync_vector_env_does(mode, settings):
    settings = {**settings, "opponents": pandaspin_agents.make("greedy")}
    ours = make_vector(autoreset_mode=mode, **settings)
    sync = make_vector(
        vectorization_mode="sync", vector_kwargs={"autoreset_mode": mode}, **settings
    )
    assert ours.metadata["autoreset_mode"] == sync.metadata["autoreset_mode"]
    assert (ours.observation_space, ours.action_space) == (
        sync.observation_space,
        sync.action_space,
    )

    for name in ("observation_space", "action_space", "render_mode"):
        assert ours.get_attr(name) == sync.get_attr(name)

    def agree(seen, expected):
        assert seen in ours.observation_space
        assert data_equivalence(seen, expected)
        assert seen["action_mask"].any(axis=1).all()
        assert (ours.action_masks() == seen["action_mask"]).all()
        assert data_equivalence(ours.call("action_masks"), sync.call("action_masks"))
        return seen

    def reset(seed=None, **options):
        seen, infos = zip(
            *(env.reset(seed=seed, options={**options}) for env in (ours, sync)), strict=True
        )
        assert data_equivalence(*infos)
        return agree(*seen)

    seen, learner, endings = reset(5), pandaspin_agents.make("random", seed=0), 0
    for number in range(120):
        actions = learner.act(seen)
        seen, rewards, *flags, infos = ours.step(actions)
        expected, expected_rewards, *expected_flags, expected_infos = sync.step(actions)
        agree(seen, expected)
        assert rewards == pytest.approx(expected_rewards, abs=1e-5)
        assert np.array_equal(flags, expected_flags)
        assert data_equivalence(infos, expected_infos)
        ended = np.any(flags, axis=0)
        endings += ended.sum()
        if mode == "Disabled" and ended.any():
            seen = reset(reset_mask=ended)
        if number == 60:
            seen = reset([1, None, 3, 4], reset_mask=np.array([True, True, False, True]))
    assert endings >= GAMES


@pytest.mark.parametrize("settings", ENDINGS)
def test_the_sb3_environment_does_what_dummy_vec_env_does(settings):
    settings = {**settings, "opponents": pandaspin_agents.make("greedy")}
    ours = PandaSpinVecEnv(GAMES, **settings)
    dummy = DummyVecEnv([lambda: make_single(**settings)] * GAMES)
    dummy._seeds = list(ours.seed(3))
    seen, learner, endings = ours.reset(), pandaspin_agents.make("random", seed=0), 0
    assert data_equivalence(seen, dict(dummy.reset()))
    assert ours.reset_infos == dummy.reset_infos
    for _ in range(120):
        assert np.array_equal(ours.env_method("action_masks"), dummy.env_method("action_masks"))
        actions = learner.act(seen)
        seen, rewards, dones, infos = ours.step(actions)
        expected, expected_rewards, expected_dones, expected_infos = dummy.step(actions)
        assert data_equivalence(seen, dict(expected))
        assert rewards == pytest.approx(expected_rewards, abs=1e-5)
        assert (dones == expected_dones).all()
        assert data_equivalence(infos, expected_infos)
        endings += dones.sum()
    for indices in (None, 2, [3, -4]):
        masks = [
            [each() for each in envs.get_attr("action_masks", indices)] for envs in (ours, dummy)
        ]
        assert data_equivalence(*masks)
        for name in ("observation_space", "action_space", "render_mode"):
            assert ours.get_attr(name, indices) == dummy.get_attr(name, indices)
    assert endings >= GAMES


def test_every_info_has_the_same_keys_and_types():
    """Minari's collector appends each step's info to the reset's, key by key."""
    env, infos, ended = make_single(players=2, episode="round"), [], False
    seen, info = env.reset(seed=0)
    while not ended:
        infos.append(info)
        seen, _, ended, _, info = env.step(pandaspin_agents.make("heuristic").act(seen))
    assert infos == [{"is_success": False}] * len(infos)
    assert info["is_success"] is True


def test_without_autoreset_a_finished_game_stops_the_batch():
    envs = make_vector(autoreset_mode="Disabled", on_illegal="lose")
    actions = envs.reset(seed=0)[0]["action_mask"].argmin(axis=1)
    assert envs.step(actions)[1].tolist() == [-1] * GAMES
    with pytest.raises(IllegalMoveError, match="reset_mask"):
        envs.step(actions)


def test_a_batch_refuses_a_record_rather_than_ignore_it():
    options, sb3 = {"record": Game(seed=0).record()}, PandaSpinVecEnv(GAMES)
    sb3.set_options(options)
    for reset in (sb3.reset, lambda: make_vector().reset(options=options)):
        with pytest.raises(SettingError, match="record"):
            reset()
    assert sb3.reset()["action_mask"].any()  # options are used once


class Cheat:
    honest = True

    def act(self, observation):
        masks = observation["action_mask"]
        return masks.argmax(axis=-1) if self.honest else masks.argmin(axis=-1)


@pytest.mark.parametrize("make", [make_single, make_vector])
def test_an_opponents_illegal_action_is_an_error_and_never_the_learners_win(make):
    cheat = Cheat()
    env = make(opponents=cheat, on_illegal="lose")
    seen, _ = env.reset(seed=0)
    cheat.honest = False
    with pytest.raises(IllegalMoveError, match=r"the opponent .*Cheat"):  # noqa: PT012
        for _ in range(50):
            seen = env.step(Cheat().act(seen))[0]
    with pytest.raises(SettingError, match="call reset"):
        env.step(Cheat().act(seen))


@pytest.mark.parametrize("make", [make_single, make_vector, PandaSpinVecEnv])
def test_bad_opponents_are_named(make):
    with pytest.raises(SettingError, match="did you mean 'greedy'"):
        make(opponents="gredy")
    with pytest.raises(SettingError, match="3 is not an agent"):
        make(opponents=3)
    with pytest.raises(SettingError, match="3 players need 2 opponents, not 1"):
        make(opponents=[None])


@pytest.mark.parametrize("make", [make_single, make_vector])
def test_a_seed_fixes_the_opponents_moves_too(make):
    def play(env):
        seen, _ = env.reset(seed=9)
        for _ in range(10):
            seen = env.step(Cheat().act(seen))[0]
        return seen

    env = make(opponents=[pandaspin_agents.make("random"), None])
    assert data_equivalence(play(env), play(env))


def test_an_opponent_plays_by_the_environments_edition():
    cards = Edition.house().to_dict()
    cards["blue"]["fire"], cards["blue"]["metal"] = cards["blue"]["metal"], cards["blue"]["fire"]
    greedy = pandaspin_agents.make("greedy")
    envs = make_vector(opponents=greedy, players=5, edition=Edition({**cards, "name": "swapped"}))
    seen, _ = envs.reset(seed=0)
    for _ in range(40):
        seen = envs.step(Cheat().act(seen))[0]
    assert greedy.edition.name == "swapped"
