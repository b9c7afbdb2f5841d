"""Games as arrays, against a plain loop over the AEC environment."""

import json

import numpy as np
import pytest

from pandaspin_agents import collect, data, from_records
from pandaspin_env import Game, IllegalMoveError, SettingError, pandaspin_v0
from pandaspin_env.envs.batch import seeds_from
from support.remembering import Historian, Plain, plain_loop


def assert_same(one, other):
    for name, column in vars(one).items():
        assert column.dtype == getattr(other, name).dtype, name
        np.testing.assert_allclose(column, getattr(other, name), atol=1e-5, err_msg=name)


@pytest.mark.parametrize("reward", ["win", "points"])
def test_a_records_rows_are_what_the_environment_shows_and_pays(reward):
    game = plain_loop(3, 3, variant=True)
    rows = from_records(game.record(), reward=reward, history=5)
    env = pandaspin_v0.env(players=3, variant=True, reward=reward, history=5)
    env.reset(seed=3)
    paid = []
    for row, action in enumerate(rows.actions):
        seen = env.last()[0]
        assert env.game.to_move == rows.seats[row]
        assert (seen["observation"] == rows.observations[row]).all()
        assert (seen["action_mask"] == rows.masks[row]).all()
        assert (seen["history"] == rows.history[row]).all()
        env.step(action)
        paid.append(list(env.rewards.values()))
    assert game.round > 1
    assert env.game.record() == game.record()
    to_come = np.cumsum(paid[::-1], axis=0)[::-1]
    assert rows.returns == pytest.approx(to_come[range(len(rows)), rows.seats], abs=1e-5)


@pytest.mark.parametrize(("reward", "history"), [("win", 0), ("points", 3), ("win", 12)])
def test_collecting_gives_the_rows_of_the_games_records(reward, history, monkeypatch):
    monkeypatch.setattr(data, "GAMES_AT_ONCE", 2)
    games = [plain_loop(int(seed), 2, [1], episode="round") for seed in seeds_from(7, 3)]
    expected = from_records([game.record() for game in games], reward=reward, history=history)
    found = collect([Plain, Historian], 3, seed=7, episode="round", reward=reward, history=history)
    assert_same(found, expected)


def test_a_seed_fixes_what_is_collected():
    one, other = (collect("random", 3, seed=1, episode="round") for _ in range(2))
    assert_same(one, other)
    assert set(one.seats) == set(one.games) == {0, 1, 2}


def test_a_game_that_did_not_finish_has_no_returns():
    game = Game(seed=0)
    game.play(game.legal_moves()[-1])
    for rows in (from_records(game.record()), collect("greedy", 2, seed=0, max_cycles=5)):
        assert len(rows)
        assert np.isnan(rows.returns).all()
    assert from_records([]).observations.shape == (0, 687)


def test_mistakes_are_named(tmp_path):
    good, bad = Game(seed=0).record(), Game(seed=0).record()
    bad["rounds"][0]["moves"] = ["skip"]
    (tmp_path / "games.json").write_text(json.dumps([good, bad]))
    with pytest.raises(IllegalMoveError, match="record 2: round 1, move 1"):
        from_records(tmp_path / "games.json")
    with pytest.raises(SettingError, match="3 players need 3 agents, not 2"):
        collect(["greedy", "random"], 1, players=3)


def test_torchs_loader_batches_a_dataset():
    from torch.utils.data import DataLoader

    rows = collect("random", 2, seed=0, episode="round", history=2)
    batches = list(DataLoader(rows, batch_size=32))
    for name, column in vars(rows).items():
        assert np.array_equal(np.concatenate([getattr(each, name) for each in batches]), column)
