"""What `act`, `assess`, `probabilities` and `make` take, and what they refuse."""

import shutil
from pathlib import Path

import numpy as np
import pytest

from pandaspin_agents import Agent, CheckpointError, make, registry
from pandaspin_env import PandaSpinError, SettingError
from pandaspin_env.constants import ACTIONS, Observation
from support.observing import row_of, some_observations

SEEN, FUZZED = some_observations(24), 2000
SMALL = Path(__file__).parent / "data" / "dmc-format-1.safetensors"
NAMES = ["random", "greedy", "heuristic", "search@6", "ppo", "champion@6"]


def changed(key, change):
    return {**SEEN, key: change(SEEN[key])}


def with_number(number, dtype, field="scores"):
    def change(array):
        array = array.astype(dtype)
        array[-1, Observation.place(field).start] = number
        return array

    return changed("observation", change)


@pytest.mark.parametrize("dtype", [np.int64, np.float16, np.float32, np.float64, list])
def test_whole_numbers_work_in_any_dtype(dtype):
    cast = {
        key: rows.tolist() if dtype is list else rows.astype(dtype) for key, rows in SEEN.items()
    }
    agent = make("ppo")
    assert agent.act(cast).tolist() == agent.act(SEEN).tolist()
    assert agent.act(changed("action_mask", lambda m: m.astype(bool))).tolist() == [
        *agent.act(SEEN)
    ]


@pytest.mark.parametrize("method", ["act", "assess", "probabilities"])
@pytest.mark.parametrize(
    ("seen", "message"),
    [
        (changed("observation", lambda rows: rows / 127), "whole numbers"),
        (with_number(np.nan, float), "whole numbers"),
        (with_number(np.inf, float), "whole numbers"),
        (with_number(257, int), "whole numbers"),
        (with_number(-1, np.int8, "suits"), "'suits' holds -1, but its range is 0 to 1"),
        (with_number(-128, np.int8, "gains"), "'gains' holds -128"),
        (with_number(6, np.int8, "laid"), "'laid' holds 6"),
        (changed("observation", lambda rows: rows.astype(str)), "687 numbers"),
        (changed("observation", lambda rows: rows[1:]), "23 observations cannot have 24 masks"),
        (changed("observation", lambda rows: rows[None]), "shape"),
        (changed("action_mask", lambda masks: masks - 1), "only 0 and 1"),
        (changed("action_mask", lambda masks: masks * 2), "only 0 and 1"),
        (changed("action_mask", lambda masks: masks * 0.5), "whole numbers"),
        (changed("action_mask", lambda masks: np.where(masks, 0, -np.inf)), "whole numbers"),
        (SEEN["observation"], "is a dict"),
    ],
)
def test_what_is_no_observation_is_refused(method, seen, message):
    with pytest.raises(SettingError, match=message):
        getattr(make("greedy"), method)(seen)


@pytest.mark.parametrize("name", NAMES)
def test_an_empty_batch_gives_an_empty_answer(name):
    agent, nothing = make(name), row_of(SEEN, slice(0))
    assert (agent.act(nothing).shape, agent.act(nothing).dtype) == ((0,), np.int64)
    assert agent.probabilities(nothing).shape == (0, ACTIONS)
    assert agent.assess(nothing).probabilities.shape == (0, ACTIONS)


@pytest.mark.parametrize("name", ["greedy", "heuristic", "ppo"])
def test_a_batch_is_assessed_row_by_row(name):
    agent = make(name)
    probabilities, values = agent.assess(SEEN)
    for row in (0, 7, 23):
        alone = agent.assess(row_of(SEEN, row))
        assert probabilities[row] == pytest.approx(alone.probabilities, abs=1e-4)
        assert alone.value is None if values is None else values[row] == pytest.approx(alone.value)


@pytest.mark.parametrize("name", ["search@30", "champion@12"])
def test_a_searcher_gives_its_own_opinion(name):
    opinion, actions = make(name, 0).assess(SEEN), make(name, 0).act(SEEN)
    assert opinion.probabilities[range(24), actions].tolist() == [1] * 24
    guide = make("ppo" if "champion" in name else "heuristic")
    assert (actions != guide.act(SEEN)).any()
    if "champion" in name:
        searched = opinion.value != guide.assess(SEEN).value
        assert searched[actions != guide.act(SEEN)].all()
        assert np.abs(opinion.value).max() < 1.2


@pytest.mark.parametrize(
    ("name", "temperature"),
    [
        ("random", None),
        ("greedy", None),
        ("heuristic", None),
        ("ppo", None),
        ("ppo", 0.7),
        ("ppo", 3),
    ],
)
def test_probabilities_are_what_act_draws_from(name, temperature):
    agent = make(name, 0, temperature=temperature)
    seen = row_of(SEEN, SEEN["action_mask"].sum(axis=1).argmax())
    expected = agent.probabilities(seen)
    actions = agent.act({key: np.tile(row, (1500, 1)) for key, row in seen.items()})
    counts = np.bincount(actions, minlength=ACTIONS)
    assert (expected.sum(), expected[seen["action_mask"] == 0].sum()) == pytest.approx((1, 0))
    assert (abs(counts - 1500 * expected) <= 4.5 * np.sqrt(1500 * expected * (1 - expected))).all()


class Restless(type(make("ppo"))):
    def act(self, observation):
        return make("random", int(self.rng.integers(9))).act(observation)


class Dice:
    rng = np.random.default_rng(0)

    def act(self, observation):
        return self.rng.choice(np.flatnonzero(observation["action_mask"]))


@pytest.mark.parametrize("agent", ["search@6", "champion@6", Restless, Dice])
def test_unknown_probabilities_are_not_made_up(agent):
    with pytest.raises(SettingError, match="plays at random"):
        make(agent, 0).probabilities(SEEN)


def test_a_plain_class_can_give_its_probabilities():
    class Fair(Dice):
        def probabilities(self, observation):
            return observation["action_mask"] / observation["action_mask"].sum()

    assert make(Fair).probabilities(SEEN) == pytest.approx(make("random").probabilities(SEEN))


def test_temperature_flattens_the_policy():
    policy = make("ppo").assess(SEEN).probabilities
    flatter = np.sqrt(policy) / np.sqrt(policy).sum(axis=1, keepdims=True)
    assert make("ppo", temperature=1).probabilities(SEEN) == pytest.approx(policy)
    assert make("ppo", temperature=2).probabilities(SEEN) == pytest.approx(flatter, abs=1e-5)
    for cold in (0, 1e-320):
        assert make("ppo", temperature=cold).act(SEEN).tolist() == make("ppo").act(SEEN).tolist()


@pytest.mark.parametrize(
    ("name", "arguments", "message"),
    [
        *(("ppo", {"temperature": t}, "a number from 0") for t in (-1, np.nan, np.inf, "1", True)),
        *((n, {"temperature": 1}, "takes no temperature") for n in ("greedy", "champion")),
        ("ppo", {"temprature": 1}, "takes no argument 'temprature'"),
        ("model.zip", {}, "name it 'sb3:model.zip'.*run code"),
    ],
)
def test_bad_arguments_are_explained(name, arguments, message):
    with pytest.raises(SettingError, match=message):
        make(name, **arguments)


@pytest.mark.parametrize("name", [*registry.BUILT_IN, "search@12"])
def test_a_built_in_name_means_the_built_in_agent_whatever_is_on_disk(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    built_in = type(make(name))
    (tmp_path / name).mkdir()
    shutil.copy(SMALL, tmp_path / name / "agent.safetensors")
    agent = make(name)
    assert type(agent) is built_in
    assert getattr(getattr(agent, "checkpoint", None), "algo", None) != "dmc"
    for run in (f"./{name}", Path(name)):
        assert make(run).checkpoint.algo == registry.weights_of(run).algo == "dmc"
    if name in ("ppo", "master"):
        assert registry.weights_of(name).algo != "dmc"
    else:
        with pytest.raises(CheckpointError, match=f"write './{name}'"):
            registry.weights_of(name)


def test_a_function_is_an_agent():
    def lowest(observation):
        return observation["action_mask"].argmax()

    agent = make(lowest)
    assert isinstance(agent, Agent)
    assert agent.act(SEEN).tolist() == SEEN["action_mask"].argmax(axis=1).tolist()


def test_one_wrong_number_gives_a_legal_action_or_our_own_error():
    rng, agents = np.random.default_rng(0), [make(name, 0) for name in [*NAMES[:3], "ppo"]]
    numbers, refused = [-129, -128, -1, 0, 1, 2, 5, 127, 128, 0.5, np.nan, 1e30], 0
    for trial in range(FUZZED):
        seen = {key: row.astype(float) for key, row in row_of(SEEN, trial % 24).items()}
        row = seen[rng.choice(list(seen))]
        row[rng.integers(len(row))] = rng.choice(numbers)
        try:
            assert seen["action_mask"][agents[rng.integers(4)].act(seen)] == 1
        except PandaSpinError:
            refused += 1
    assert FUZZED / 2 < refused < FUZZED
