"""`pandaspin tournament`."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Literal

import tyro

from pandaspin_env.game.settings import DEFAULT_MAX_CYCLES

from ..options import GameOptions, parse
from ..tournaments import tournament
from .measuring import RunOptions, measure


@dataclass(frozen=True, kw_only=True)
class TournamentOptions(RunOptions, GameOptions):
    """Rate agents against each other, on duplicate deals."""

    agents: tyro.conf.Positional[tuple[str, ...]]
    """Two or more: a built-in agent, a checkpoint, or your own class as module:Class.
    NAME=AGENT gives one a name."""
    deals: int = 500
    """Each table plays each deal once for each seat."""
    seed: int = 0
    """Decides the deals and the agents' random choices."""
    alone: bool = False
    """The first agent plays alone, against a table of copies of each of the others."""
    every_table: bool = False
    """Also seat the agents unevenly, as in A A B, to find the payoffs of any choice of agents."""
    episode: Literal["game", "round"] = "game"
    """Whole games, or single rounds."""
    max_cycles: int = DEFAULT_MAX_CYCLES
    """Decisions after which a game is stopped, with no winner."""
    on_illegal: Literal["raise", "lose"] = "raise"
    """An illegal move stops the tournament, or forfeits its game."""
    records: bool = False
    """Also write every game's record."""
    rounds: bool = False
    """Also write a row for every round: its mandate and starter, and what each seat did."""
    deals_per_job: int | None = None
    """By default 125; 25 with your own class; 5 with a built-in search."""


def main(argv: Sequence[str]) -> None:
    measure(tournament, asdict(parse(TournamentOptions, "tournament", argv)))
