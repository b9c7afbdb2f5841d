"""The built-in agents choose the actions that they chose in release 0.1.0.

A network's sums round differently from one processor to another. So `ppo` and `champion` are asked
only where their choice survived noise in the weights that is far larger than that rounding.
"""

import json
from pathlib import Path

import numpy as np
import pytest

import pandaspin_agents
from pandaspin_env import pandaspin_v0

DATA = Path(__file__).parent / "data"
AGENTS = ("random", "greedy", "heuristic", "search@12", "search", "ppo", "champion@6", "champion")


def load_positions():
    with np.load(DATA / "positions.npz") as file:
        return dict(file)


def actions_of(agent, positions, rows):
    """Seeded afresh for each row, so that one changed choice changes no other."""
    actions = {}
    for row in rows:
        agent.reseed(int(row))
        actions[str(row)] = agent.act({key: table[int(row)] for key, table in positions.items()})
    return actions


def batch_of(name, positions):
    batch = {key: table[:64] for key, table in positions.items()}
    return pandaspin_agents.make(name, seed=0).act(batch).tolist()


@pytest.fixture(scope="module")
def expected():
    return json.loads((DATA / "actions.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("name", AGENTS)
def test_an_agent_chooses_as_it_did(name, expected):
    actions = expected["alone"][name]
    assert actions_of(pandaspin_agents.make(name), load_positions(), actions) == actions


@pytest.mark.parametrize("name", AGENTS[:4])
def test_a_seeded_agent_answers_a_batch_as_it_did(name, expected):
    assert batch_of(name, load_positions()) == expected["batch"][name]


def test_the_positions_cover_the_game():
    fields = pandaspin_v0.decode(load_positions()["observation"])
    assert set(fields["seated"].sum(axis=1)) == {2, 3, 4, 5}
    assert fields["question"].any(axis=0).all()
    assert fields["mandate"].any(axis=0).all()
    for setting in ("variant", "abilities", "spinning"):
        assert set(fields[setting].flat) == {0, 1}
