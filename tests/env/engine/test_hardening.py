"""No number that a user gives can crash or hang a kernel, and threads cannot break a batch."""

import copy
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import numpy as np
import pytest

from pandaspin_agents import make
from pandaspin_env import (
    BatchEnv,
    Game,
    IllegalMoveError,
    SettingError,
    describe_moves,
    pandaspin_v0,
)
from pandaspin_env.constants import Observation
from pandaspin_env.engine.encoding.reading import bets_in_range
from pandaspin_env.engine.rules.state import State
from support.fuzz_arrays import fuzz_batch, fuzz_observations, true_observations
from support.invariants import check_cards
from support.processes import run_python

AGENTS = ["greedy", "heuristic", "search@4", "ppo", "champion@4"]


def test_damaged_observations_are_answered_legally_or_refused():
    tally = fuzz_observations(600, AGENTS)
    assert all(30 < tally[name] < 500 for name in ["describe_moves", *AGENTS[:4]]), tally


def test_as_plain_python_they_put_no_index_out_of_bounds():
    script = """
        from support.fuzz_arrays import fuzz_batch, fuzz_observations
        print(fuzz_observations(150, ["greedy", "heuristic"], 12)["greedy"])
        print(fuzz_batch(100)["play"])
    """
    assert min(map(int, run_python(script, NUMBA_DISABLE_JIT="1").split())) > 0


def test_a_batch_refuses_wrong_arguments_and_changes_nothing():
    tally = fuzz_batch(2000)
    assert 50 < tally["step"] < 500
    assert 50 < tally["play"] < 500


@pytest.mark.parametrize(
    ("field", "index", "value"),
    [("suits", 1, -1), ("picked", 4, 1), ("hidden_sizes", 1, 70), ("due", 0, 3)],
)
@pytest.mark.parametrize("name", AGENTS[:3])
def test_one_wrong_number_is_refused(name, field, index, value):
    game = Game(2, seed=0)
    seen = game.observe(game.to_move)
    seen["observation"][Observation.place(field).start + index] = value
    with pytest.raises(SettingError):
        make(name).act(seen)
    with pytest.raises(SettingError, match="no position"):
        describe_moves(seen)


@pytest.mark.parametrize(
    ("changes", "fine"),
    [
        ({}, True),
        ({"standing_kind": 2, "standing_top": 0, "standing_length": 5, "standing_width": 1}, True),
        ({"standing_kind": 4, "standing_top": 0, "standing_length": 6, "standing_width": 1}, False),
        ({"declared_kind": 0, "declared_values": 0}, False),
        ({"question": 1}, False),
    ],
)
def test_only_bets_that_can_index_the_tables_get_past_the_check(changes, fine):
    view = Observation(Observation.zeros())
    for name, value in changes.items():
        if Observation.fields[name].shape:
            getattr(view, name)[value] = 1
        else:
            setattr(view, name, value)
    assert bool(bets_in_range(view)) == fine


def test_every_true_observation_is_read():
    observations = [observation for observation, _ in true_observations(400)]
    assert describe_moves(observations).counts.min() > 1


def test_threads_that_step_one_batch_take_turns():
    batch = BatchEnv(2000, 3, seed=0, threads=1)
    batch.reset()

    def work(_):
        for _ in range(60):
            with suppress(IllegalMoveError):  # the other thread moved after the sample
                batch.step(batch.sample())
            batch.play(np.zeros(2000, int))

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(work, range(2)))
    for slot in batch._slots[::20]:
        check_cards(State(slot))
    assert describe_moves(batch.step(batch.sample()).observation).counts.min() > 1


def test_copies_of_an_unseeded_batch_deal_different_games_until_it_has_begun():
    batch = BatchEnv(4, 2)
    other = copy.deepcopy(batch)
    assert not np.array_equal(batch.reset().observation, other.reset().observation)
    assert np.array_equal(copy.deepcopy(batch).reset().observation, batch.reset().observation)
    unseeded = BatchEnv(1, 2)
    game = Game(2, unseeded.seeds[0])
    assert np.array_equal(unseeded.reset().observation[0], game.advance()["observation"])


def test_last_goes_through_a_subclasss_observe():
    class Marked(pandaspin_v0.raw_env):
        def observe(self, agent):
            return super().observe(agent) | {"seen by": agent}

    env = Marked(2, episode="round")
    env.reset(seed=0)
    for agent in env.agent_iter():
        seen, _, terminated, _, _ = env.last()
        assert seen["seen by"] == agent
        env.step(None if terminated else seen["action_mask"].argmax())


@pytest.mark.parametrize("players", [2, 3, 4, 5])
def test_a_reset_from_a_finished_record_ends_at_once(players):
    game = Game(players, seed=0, episode="round")
    while game.advance(game.legal_actions()[-1]):
        pass
    env = pandaspin_v0.env(players, episode="round")
    env.reset(options={"record": game.record()})
    assert [env.step(None) or agent for agent in env.agent_iter()] == env.possible_agents
