"""What every adapter promises, whichever library's terms it speaks."""

import copy
import pickle

import gymnasium
import numpy as np
import pettingzoo
import pytest
from gymnasium.utils.env_checker import data_equivalence

from pandaspin_env import BatchEnv, IllegalMoveError, PandaSpinError, SettingError, pandaspin_v0
from pandaspin_env.envs.sb3 import PandaSpinVecEnv

GAMES = 3


class Single:
    """An adapter behind one face: `seen` is the mover's view, and `step` says if it ended."""

    def __init__(self, **settings):
        self.env = self.make(**settings)

    def make(self, **settings):
        return gymnasium.make("pandaspin_env:PandaSpin-v0", **settings)

    def spaces(self):
        return self.env.observation_space, self.env.action_space

    def reset(self, seed=None):
        self.seen, _ = self.env.reset(seed=seed)

    def step(self, action):
        self.seen, self.reward, terminated, truncated, _ = self.env.step(action)
        return terminated | truncated

    def legal(self):
        return self.seen["action_mask"].argmax(axis=-1)

    def illegal(self):
        return self.seen["action_mask"].argmin(axis=-1)

    def spoilt(self, action):
        """Legal actions but for the last game's."""
        return [*self.legal()[:-1], action] if self.legal().ndim else action

    def play(self, steps=10_000):
        """Play at random until the first game ends, and return all that was seen."""
        rng, seen = np.random.default_rng(0), []
        for _ in range(steps):
            masks = self.seen["action_mask"]
            ended = self.step((masks * (1 + rng.random(masks.shape))).argmax(axis=-1))
            seen.append(copy.deepcopy((self.seen, self.reward)))
            if np.ravel(ended)[0]:
                break
        return seen


class Aec(Single):
    def make(self, **settings):
        return pettingzoo.make("aec", "pandaspin-v0", **settings)

    def spaces(self):
        return self.env.observation_space("player_0"), self.env.action_space("player_0")

    def reset(self, seed=None):
        self.env.reset(seed=seed)
        self.seen = self.env.last()[0]

    def step(self, action):
        self.env.step(action)
        self.seen, self.reward, terminated, truncated, _ = self.env.last()
        return terminated or truncated


class Parallel(Aec):
    def make(self, **settings):
        return pettingzoo.make("parallel", "pandaspin-v0", **settings)

    def reset(self, seed=None):
        self.look(*self.env.reset(seed=seed))

    def step(self, action):
        seen, self.reward, _, _, infos = self.env.step(dict.fromkeys(self.env.agents, action))
        self.look(seen, infos)
        return not self.env.agents

    def look(self, seen, infos):
        self.seen = seen[max(infos, key=lambda name: infos[name]["to_move"])]


class Vector(Single):
    def make(self, **settings):
        return gymnasium.make_vec("pandaspin_env:PandaSpin-v0", GAMES, **settings)

    def spaces(self):
        return self.env.single_observation_space, self.env.single_action_space


class Batch(Vector):
    def make(self, **settings):
        return BatchEnv(GAMES, **settings)

    def reset(self, seed=None):
        self.look(self.env.reset(seed))

    def step(self, action):
        return self.look(self.env.step(action))

    def look(self, step):
        self.seen = {"observation": step.observation.copy(), "action_mask": step.action_mask.copy()}
        self.reward = step.rewards.copy()
        return step.terminated | step.truncated


class Sb3(Single):
    def make(self, **settings):
        return PandaSpinVecEnv(GAMES, **settings)

    def reset(self, seed=None):
        if seed is not None:
            self.env.seed(seed)
        self.seen = self.env.reset()

    def step(self, action):
        self.seen, self.reward, done, _ = self.env.step(action)
        return done


BATCHED = [Batch, Vector, Sb3]
every_adapter = pytest.mark.parametrize("adapter", [Aec, Parallel, Single, *BATCHED])


def begun(adapter, seed=0, **settings):
    table = adapter(**{"episode": "round", **settings})
    table.reset(seed)
    return table


def same(first, second):
    return data_equivalence(first, second, exact=True)


@every_adapter
def test_the_spaces_are_there_before_a_reset_and_the_same_for_any_settings(adapter):
    observations, actions = adapter(players=5, variant=True).spaces()
    assert (observations, actions) == Aec(players=2).spaces()
    assert observations["action_mask"].shape == (actions.n,)


@every_adapter
def test_a_step_before_a_reset_asks_for_one(adapter):
    with pytest.raises(PandaSpinError, match=r"reset\(\)"):
        adapter().env.step([0] * GAMES)


@every_adapter
@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda it: pickle.loads(pickle.dumps(it))])
def test_a_copy_taken_in_mid_move_plays_on_as_the_original(adapter, duplicate):
    table = begun(adapter, reward="points", episode="game", max_cycles=150)
    while not pandaspin_v0.decode(table.seen)["due"].any():
        table.play(1)
    twin = duplicate(table)
    assert same(twin.play(), table.play())
    twin.reset()
    table.reset()
    assert same(twin.seen, table.seen)


@every_adapter
def test_an_unseeded_reset_continues_the_seeded_stream_with_a_new_deal(adapter):
    def deals(table):
        for seed in (4, None, None):
            table.reset(seed)
            yield table.seen["observation"].tobytes()

    table = adapter()
    first = list(deals(table))
    assert len(set(first)) == 3
    assert first == list(deals(table)) == list(deals(adapter()))


@every_adapter
def test_with_no_seed_at_all_the_deals_differ(adapter):
    assert not same(begun(adapter, None).seen, begun(adapter, None).seen)


@every_adapter
@pytest.mark.parametrize("on_illegal", ["raise", "lose"])
def test_after_an_illegal_action_and_a_reset_a_whole_game_plays(adapter, on_illegal):
    table = begun(adapter, episode="game", on_illegal=on_illegal)
    if on_illegal == "raise":
        with pytest.raises(IllegalMoveError, match=r"is illegal here; legal actions: \d+ \("):
            table.step(table.illegal())
    else:
        assert np.all(table.step(table.illegal()))
    table.reset(1)
    game = table.play()
    assert same(game, begun(adapter, 1, episode="game").play())
    assert pandaspin_v0.decode(game[-2][0])["scores"].max() > 5


@every_adapter
@pytest.mark.parametrize("on_illegal", ["raise", "lose"])
def test_a_bad_action_is_named_and_no_game_moves(adapter, on_illegal):
    table = begun(adapter, on_illegal=on_illegal)
    mistakes = [(1.0, "integer"), (None, "integer"), ("pass", "integer"), ([1, 2], "integer")]
    mistakes += [(409, "409 is out of range"), (-1, "-1 is out of range"), (-3, "out of range")]
    mistakes += [(2**70, "integer|out of range")]
    if on_illegal == "raise":
        mistakes += [(np.ravel(table.illegal())[-1], "is illegal here")]
    for action, reason in mistakes:
        with pytest.raises(IllegalMoveError, match=reason):
            table.step(table.spoilt(action))
    assert same(table.play(), begun(adapter).play())


@pytest.mark.parametrize("adapter", BATCHED)
def test_actions_of_the_wrong_shape_are_refused(adapter):
    table = begun(adapter)
    legal = table.legal()
    for actions in (legal[:-1], [*legal, 0], legal[:, None], legal[0], []):
        with pytest.raises(IllegalMoveError, match=f"one action for each of {GAMES} games"):
            table.step(actions)
    assert same(table.play(), begun(adapter).play())


@every_adapter
def test_a_bad_seed_is_named_and_no_game_moves(adapter):
    table = begun(adapter)
    for seed in (-1, 1.5, "7", [1, 2]):
        with pytest.raises(SettingError, match="seed"):
            table.reset(seed)
    assert same(table.play(), begun(adapter).play())


@every_adapter
@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        ({"players": 6}, "players must be a whole number from 2 to 5, not 6"),
        ({"players": 2.0}, "players .* not 2.0"),
        ({"mandate": "tigre"}, "unknown mandate 'tigre'; did you mean 'tiger'"),
        ({"reward": "score"}, "unknown reward 'score'"),
        ({"max_cycles": 0}, "max_cycles"),
        ({"varient": True}, "unknown setting 'varient'; did you mean 'variant'"),
        ({"render_mode": "window"}, "render_mode"),
    ],
)
@pytest.mark.filterwarnings("ignore:.*render_mode")
def test_a_bad_setting_is_named(adapter, settings, reason):
    with pytest.raises(SettingError, match=reason):
        adapter(**settings)


@pytest.mark.parametrize("players", [2, 3, 4, 5])
def test_max_cycles_truncates_the_aec_environment_after_so_many_decisions(players):
    table = begun(Aec, players=players, max_cycles=4)
    assert len(table.play()) == 4
    for _ in table.env.agent_iter():
        assert table.env.last(observe=False)[1:4] == (0, False, True)
        table.env.step(None)
    assert table.env.agents == []


def test_the_parallel_environment_needs_only_the_movers_action():
    env = pandaspin_v0.parallel_env()
    seen, infos = env.reset(seed=0)
    (mover,) = (name for name in infos if infos[name]["to_move"])
    for name in set(env.agents) - {mover}:
        (only,) = seen[name]["action_mask"].nonzero()[0]
        assert pandaspin_v0.action_name(only) == "skip"
    action = seen[mover]["action_mask"].argmax()
    mistakes = [({}, f"{mover} is to move"), ({mover: action, "player_3": 0}, "agent 'player_3'")]
    for actions, reason in [*mistakes, (action, "a dict by agent")]:
        with pytest.raises(IllegalMoveError, match=reason):
            env.step(actions)
    assert not same(env.step({mover: action})[0], seen)


@pytest.mark.parametrize("adapter", [Aec, Parallel, Single, Vector])
def test_options_must_be_a_dict(adapter):
    with pytest.raises(SettingError, match="options must be a dict, not 5"):
        adapter().env.reset(options=5)


@pytest.mark.parametrize("where", [[0, 1, 1], [True], [[True], [True, False], []]])
def test_bad_flags_are_refused(where):
    table = begun(Batch)
    with pytest.raises(SettingError, match="where must be 3 booleans"):
        table.env.step(table.legal(), where)


def test_the_action_space_makes_the_draws_of_gymnasiums_own():
    quick, usual = Aec().spaces()[1], gymnasium.spaces.Discrete(409, seed=0)
    quick.seed(0)
    masks = [seen["action_mask"] for seen, _ in begun(Aec).play()]
    assert not masks[-1].any()
    assert same(*([space.sample(mask) for mask in [*masks, None]] for space in (quick, usual)))


def test_the_aec_environment_never_gives_the_same_arrays_twice():
    table = begun(Aec)
    table.play(1)
    kept = copy.deepcopy(table.seen)
    for rows in table.seen.values():
        rows[:] = 0
    assert same(table.env.last()[0], kept)


@pytest.mark.parametrize("method", ["last", "agent_iter", "state", "render"])
def test_the_aec_environment_asks_for_a_reset(method):
    with pytest.raises(SettingError, match=r"call reset\(\) first"):
        getattr(pandaspin_v0.env(render_mode="ansi"), method)()
