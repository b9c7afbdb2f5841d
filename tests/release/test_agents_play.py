"""The built-in agents choose the actions that they chose when they were released.

A network's sums round differently from one processor to another. So a network is asked only where
its choice survived noise in the weights that is far larger than that rounding.
"""

import pytest

from pandaspin_agents import make
from pandaspin_env import pandaspin_v0
from support.released import FIRST, LAST, actions_of, batch_of, load_positions, stored

ALONE = stored(FIRST, "actions.json")["alone"] | stored(LAST, "actions.json")["alone"]
IN_BATCHES = stored(FIRST, "actions.json")["batch"]


@pytest.mark.parametrize("name", ALONE)
def test_an_agent_chooses_as_it_did(name):
    assert actions_of(make(name), load_positions(), ALONE[name]) == ALONE[name]


@pytest.mark.parametrize("name", IN_BATCHES)
def test_a_seeded_agent_answers_a_batch_as_it_did(name):
    assert batch_of(name, load_positions()) == IN_BATCHES[name]


def test_the_positions_cover_the_game():
    fields = pandaspin_v0.decode(load_positions()["observation"])
    assert set(fields["seated"].sum(axis=1)) == {2, 3, 4, 5}
    assert fields["question"].any(axis=0).all()
    assert fields["mandate"].any(axis=0).all()
    for setting in ("variant", "abilities", "spinning"):
        assert set(fields[setting].flat) == {0, 1}
