"""Who sits with whom, and the job that plays some deals at one table."""

import base64
import gzip
import json
from collections.abc import Mapping, Sequence
from itertools import combinations, combinations_with_replacement, permutations
from typing import Any

import numpy as np

from pandaspin_agents import make
from pandaspin_env.typing import Array

from ..jobs.runner import BEHAVIOUR
from .entrants import Entrant
from .matches import Match, deal_seeds, duplicate, turns_of
from .rounds import opening, rounds_of

SAMPLE_DEALS = 25
Table = tuple[int, ...]
"""The agents at a table, by their places in the tournament's list, once for each seat."""


def tables_of(agents: int, players: int, alone: bool, every: bool = False) -> list[Table]:
    """The tables that the agents fill as evenly as they can; or the first against each other.

    With `every`, any choice of agents is a table, but for one agent in all the seats.
    """
    if every:
        choices = combinations_with_replacement(range(agents), players)
        return [table for table in choices if len(set(table)) > 1]
    if alone:
        return [(0, *[other] * (players - 1)) for other in range(1, agents)]
    each, spare = divmod(players, agents)
    everyone = [*range(agents)] * each
    return [tuple(sorted([*everyone, *more])) for more in combinations(range(agents), spare)]


def seating(table: Table, deals: int) -> Array:
    """Who sits where, by deal, turn of the table and seat.

    Turning a table keeps each agent's neighbours, so the order round it changes from deal to deal.
    """
    orders = [(table[0], *rest) for rest in sorted(set(permutations(table[1:])))]
    return np.array([turns_of(order) for order in orders])[np.arange(deals) % len(orders)]


def play_table(
    entrants: Sequence[Entrant],
    agent_seeds: Sequence[int],
    seats: Array,
    seeds: Array,
    settings: Mapping[str, Any],
    records: bool,
    rounds: bool,
) -> dict[str, Any]:
    """Play each deal in each of its seatings. `seats` holds places in `entrants`."""
    players = settings["players"]
    agents = [
        entrant.agent(seed, settings["edition"])
        for entrant, seed in zip(entrants, agent_seeds, strict=True)
    ]
    names = [entrant.name for entrant in entrants]
    match = Match(agents, seats.reshape(-1, players), seeds.repeat(players), names, **settings)
    match.play()
    measured = ("winners", "forfeits", "scores", "effort")
    result = {key: getattr(match, key).tolist() for key in measured}
    result["tallies"] = [{str(k): int(n) for k, n in own.items()} for own in match.tallies]
    result[BEHAVIOUR] = {"games": match.trace()}
    games = range(len(match.seating))
    result["openings"] = [opening(match.dealt(row)) for row in games[::players]]
    if rounds:
        result["rounds"] = [list(rounds_of(match.game(row))) for row in games]
    if records:
        result["records"] = [_packed(match, games[row : row + players]) for row in games[::players]]
    return result


def _packed(match: Match, rows: range) -> str:
    lines = "".join(json.dumps(match.record(row)) + "\n" for row in rows)
    return base64.b64encode(gzip.compress(lines.encode(), mtime=0)).decode()


def sample_play(entrant: Entrant, settings: Mapping[str, Any]) -> dict[str, str]:
    """A job's BEHAVIOUR for an agent: a hash of its play in a few games against `greedy`."""
    if not entrant.opaque:
        return {}
    edition, table = settings["edition"], [0] + [1] * (settings["players"] - 1)
    agents = [entrant.agent(0, edition), make("greedy", 0, edition)]
    seats, seeds = duplicate(table, deal_seeds(0, min(entrant.deals_per_job, SAMPLE_DEALS)))
    return {
        "games": Match(agents, seats, seeds, [entrant.name, "greedy"], **settings).play().trace()
    }
