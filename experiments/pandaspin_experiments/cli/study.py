"""`pandaspin study algorithms` and `pandaspin study mandates`."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ..options import parse
from ..studies import study_algorithms, study_mandates
from ..studies.algorithms import ALGORITHMS, DEFAULT_TASKS
from .measuring import INCIDENTAL, RunOptions, measure


@dataclass(frozen=True, kw_only=True)
class Algorithms(RunOptions):
    """Compare the trainers at equal samples on the suite's tasks, beside any other agents."""

    samples: int = 1_000_000
    """The budget of each training run."""
    seeds: int = 3
    """Training runs of each algorithm on each task."""
    tasks: tuple[str, ...] = DEFAULT_TASKS
    """Any of small-v0, two-player-v0, four-player-v0 and unseen-mandates-v0."""
    algorithms: tuple[str, ...] = ALGORITHMS
    """The trainers to run. With none, only the agents are scored."""
    agents: tuple[str, ...] = ()
    """Agents to add to the table. Those given as NAME=AGENT with one NAME are its seeds."""
    edition: str | None = None
    """An edition's TOML file. By default, the house edition."""


@dataclass(frozen=True, kw_only=True)
class Mandates(RunOptions):
    """Measure what each mandate, the variant, the first seat and each suit are worth."""

    agent: str = "ppo"
    """The agent in every seat."""
    deals: int = 500
    """Deals for each mandate, each played freely and with each seat barred."""
    seed: int = 0
    """Decides the deals and the agent's random choices."""
    players: int = 2
    """Seats at the table, 2 to 5."""
    mandate: tuple[str, ...] = ()
    """The animals to study. By default, all twelve."""
    suits: tuple[str, ...] = ()
    """The suits in play. By default, drawn for each game."""
    panda: str | None = None
    """The panda tile, hungry or spinning. By default, drawn for each game."""
    edition: str | None = None
    """An edition's TOML file. By default, the house edition."""


def main(argv: Sequence[str]) -> None:
    studies: Any = Algorithms | Mandates
    options = parse(studies, "study", argv)
    if isinstance(options, Mandates):
        measure(study_mandates, options)
        return
    methods: dict[str, list[str]] = {}
    for entry in options.agents:
        name, _, agent = (entry, "", entry) if os.path.exists(entry) else entry.partition("=")
        methods.setdefault(name, []).append(agent or name)
    # A row or a column more leaves the other jobs as they were.
    rows = ("seeds", "tasks", "algorithms", "agents")
    measure(study_algorithms, options, (*INCIDENTAL, *rows), agents=methods)
