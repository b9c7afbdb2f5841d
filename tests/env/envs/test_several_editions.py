"""A batch that holds several editions."""

import pickle

import numpy as np
import pytest

from pandaspin_agents import make
from pandaspin_env import BatchEnv, Edition, SettingError
from pandaspin_env.envs.opponents import Lineup

EDITIONS = [Edition.random(seed) for seed in range(3)]


@pytest.mark.parametrize("threads", [1, 2])
def test_each_share_plays_as_a_batch_of_its_edition_does(threads):
    whole = BatchEnv(12, 2, seed=0, threads=threads, editions=EDITIONS, episode="round")
    parts = [BatchEnv(4, 2, edition=edition, episode="round") for edition in EDITIONS]
    whole.reset()
    for part, seeds in zip(parts, np.split(whole.seeds, 3), strict=True):
        part.reset(seeds)
    some = np.arange(12) % 4 != 1
    for _ in range(60):
        indices = whole.moves().counts // 2
        whole.play(indices)
        for part, own in zip(parts, np.split(indices, 3), strict=True):
            part.play(own)
        for look in (
            lambda batch: batch.state(),
            lambda batch: batch.moves().features,
            lambda batch: batch.observe(1, some[: batch.games])["observation"],
        ):
            assert np.array_equal(look(whole), np.vstack(list(map(look, parts))))
        whole = pickle.loads(pickle.dumps(whole))


def test_an_agent_is_told_each_games_edition():
    batch = BatchEnv(6, 2, seed=0, editions=EDITIONS)
    lineup, step = Lineup([make("heuristic")], np.zeros((6, 2), int)), batch.reset()
    own = [make("heuristic", edition=edition) for edition in EDITIONS]
    for _ in range(40):
        halves = zip(own, np.split(step.observation, 3), np.split(step.action_mask, 3), strict=True)
        wanted = [agent.act({"observation": seen, "action_mask": m}) for agent, seen, m in halves]
        actions = lineup.act(step)
        assert np.array_equal(actions, np.hstack(wanted))
        step = lineup.step(batch, actions)


def test_it_has_no_one_edition():
    batch = BatchEnv(7, editions=EDITIONS)
    assert [games.stop for games, _ in batch.editions] == [3, 5, 7]
    with pytest.raises(SettingError, match="several editions"):
        batch.edition  # noqa: B018
    assert BatchEnv(2, editions=EDITIONS[:1]).edition == EDITIONS[0]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"editions": []}, "1 to 2 editions"),
        ({"editions": EDITIONS}, "1 to 2 editions, not 3"),
        ({"editions": "mine.toml"}, "a list of editions"),
        ({"editions": [3]}, "must be an Edition"),
        ({"editions": EDITIONS[:2], "edition": EDITIONS[0]}, "not both"),
    ],
)
def test_a_mistake_is_named(settings, message):
    with pytest.raises(SettingError, match=message):
        BatchEnv(2, **settings)
