"""Seating the `opponents` of the one-seat environments."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ...constants import NONE
from ...errors import SettingError
from ...formats.editions import Edition
from ...typing import Array
from .agents import Agent, Opponent, as_agent
from .lineup import Lineup

# The starter is drawn at random and observations are relative, so seat 0 is like any other.
LEARNER = 0

Opponents = Opponent | Sequence[Any] | Any
"""One agent or a list with one for each other seat. An agent is an `Opponent`, anything that
`pandaspin_agents.make` takes, or None for random play."""


def seated(
    opponents: Opponents, games: int, players: int, edition: Edition, seed: int | None = None
) -> tuple[list[Agent], Array]:
    """A lineup's agents and seating. The learner and random opponents have no place in it.

    `seed` is for the agents that are made here.
    """
    several = isinstance(opponents, Sequence) and not isinstance(opponents, str)
    seats = list(opponents) if several else [opponents] * (players - 1)  # type: ignore[arg-type]
    if len(seats) != players - 1:
        raise SettingError(f"{players} players need {players - 1} opponents, not {len(seats)}")
    keys = [each if isinstance(each, str) else id(each) for each in seats]
    given = {key: each for key, each in zip(keys, seats, strict=True) if each is not None}
    agents = [
        as_agent(each, None if seed is None else _seed_for(seed, keys.index(key) + 1), edition)
        for key, each in given.items()
    ]
    places = [NONE, *(list(given).index(key) if key in given else NONE for key in keys)]
    return agents, np.tile(places, (games, 1))


def reseed(lineup: Lineup, seed: int) -> None:
    """Seed each agent, by its seat."""
    agents = lineup.agents
    for seat, places in enumerate(lineup.seating.T):
        for place in np.setdiff1d(places, NONE):
            agents[place].reseed(_seed_for(seed, seat))


def _seed_for(seed: int, seat: int) -> int:
    return int(np.random.SeedSequence([seed, seat]).generate_state(1)[0])
