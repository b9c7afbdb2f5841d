"""`pandaspin study algorithms` and `pandaspin study mandates`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ..options import DealOptions, EditionOption, named_agent, parse
from ..studies import study_algorithms, study_mandates
from ..studies.algorithms import DEFAULT_ALGORITHMS, DEFAULT_TASKS
from .measuring import INCIDENTAL, RunOptions, measure


@dataclass(frozen=True, kw_only=True)
class Algorithms(RunOptions, EditionOption):
    """Compare the trainers at equal samples on the suite's tasks, beside any other agents."""

    samples: int = 1_000_000
    """The budget of each training run."""
    seeds: int = 3
    """Training runs of each algorithm on each task."""
    tasks: tuple[str, ...] = DEFAULT_TASKS
    """Tasks of the suite, such as small-v0, two-player-v0 and four-player-v0."""
    algorithms: tuple[str, ...] = DEFAULT_ALGORITHMS
    """The trainers to run. With none, only the agents are scored."""
    agents: tuple[str, ...] = ()
    """Agents to add to the table. Those given as NAME=AGENT with one NAME are its seeds."""
    device: str = "auto"
    """The torch device to train on. By default a GPU, if there is one."""


@dataclass(frozen=True, kw_only=True)
class Mandates(RunOptions, DealOptions):
    """Measure what each mandate, the variant, the first seat and each suit are worth."""

    agent: str = "ppo"
    """The agent in every seat."""
    deals: int = 500
    """Deals for each mandate, each played freely and with each seat barred."""
    seed: int = 0
    """Decides the deals and the agent's random choices."""


def main(argv: Sequence[str]) -> None:
    studies: Any = Algorithms | Mandates
    options = parse(studies, "study", argv)
    if isinstance(options, Mandates):
        measure(study_mandates, options)
        return
    methods: dict[str, list[str]] = {}
    for entry in options.agents:
        name, agent = named_agent(entry)
        methods.setdefault(name, []).append(agent)
    # A row or a column more leaves the other jobs as they were.
    rows = ("seeds", "tasks", "algorithms", "agents")
    measure(study_algorithms, options, (*INCIDENTAL, *rows), agents=methods)
