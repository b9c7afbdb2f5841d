"""Seating the `opponents` of the one-seat environments."""

from collections.abc import Sequence
from importlib import import_module
from typing import Any

import numpy as np

from ..constants import NONE
from ..errors import SettingError
from ..formats.editions import Edition
from ..typing import Array
from .opponents import Lineup, Opponent

# The starter is drawn at random and observations are relative, so seat 0 is like any other.
LEARNER = 0

Opponents = Opponent | Sequence[Any] | Any
"""One agent or a list with one for each other seat. An agent is an `Opponent`, anything that
`pandaspin_agents.make` takes, or None for random play."""


def seated(
    opponents: Opponents, games: int, players: int, edition: Edition, seed: int | None = None
) -> tuple[list[Opponent], Array]:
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
        _opponent(each, edition, None if seed is None else _seed_for(seed, keys.index(key) + 1))
        for key, each in given.items()
    ]
    places = [NONE, *(list(given).index(key) if key in given else NONE for key in keys)]
    return agents, np.tile(places, (games, 1))


def reseed(lineup: Lineup, seed: int) -> None:
    """Seed every agent that can be seeded."""
    agents = lineup.agents
    for seat, places in enumerate(lineup.seating.T):
        for place in np.setdiff1d(places, NONE):
            if hasattr(agent := agents[place], "reseed"):
                agent.reseed(_seed_for(seed, seat))


def _seed_for(seed: int, seat: int) -> int:
    return int(np.random.SeedSequence([seed, seat]).generate_state(1)[0])


def _opponent(given: Any, edition: Edition, seed: int | None) -> Opponent:
    if isinstance(getattr(given, "edition", None), Edition) and given.edition != edition:
        given.edition = edition
    plays = callable(getattr(given, "act", None)) and not isinstance(given, type)
    if plays and (hasattr(given, "new_memory") or not hasattr(given, "new_game")):
        return given
    # The agents are built on the environment, so it loads them only when it is asked to.
    return import_module("pandaspin_agents").make(given, seed, edition)
