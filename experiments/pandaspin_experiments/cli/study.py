"""`pandaspin study algorithms` and `pandaspin study mandates`."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from pandaspin_env import SettingError

from ..options import DealOptions, EditionOption, as_flags, flags_given, parse
from ..studies import study_algorithms, study_mandates
from ..studies.algorithms import DEFAULT_ALGORITHMS, DEFAULT_TASKS
from ..studies.mandates import AGENT, DEALS
from .measuring import INCIDENTAL, RunOptions, by_method, measure


@dataclass(frozen=True, kw_only=True)
class Algorithms(RunOptions, EditionOption):
    """Train algorithms at equal samples on the suite's tasks, and compare them."""

    samples: int | None = None
    """The budget of each training run. By default, the task's 2,000,000."""
    seeds: int | None = None
    """Training runs of each algorithm on each task. By default, the task's five."""
    tasks: tuple[str, ...] = DEFAULT_TASKS
    """Tasks of the suite, such as four-player-v1, unseen-cards-v0 and pocket-small-v0."""
    algorithms: tuple[str, ...] = DEFAULT_ALGORITHMS
    """Built-in trainers, or your own as module:function. With none, only the agents are scored."""
    agents: tuple[str, ...] = ()
    """Agents to add to the table. Those given as NAME=AGENT with one NAME are its seeds."""
    temperature: float | None = None
    """On a pocket task, for the networks. By default 1 for a policy, and 0 for action values."""
    baselines: bool = True
    """Show the shipped rows, where a task has them for these cards."""
    device: str = "auto"
    """The torch device to train on, as for pandaspin train."""


@dataclass(frozen=True, kw_only=True)
class Mandates(RunOptions, DealOptions):
    """Measure what each mandate, the variant, the first seat and each suit are worth."""

    agent: str = AGENT
    """The agent in every seat."""
    deals: int = DEALS
    """Deals for each mandate, each played freely and with each seat barred."""
    seed: int = 0
    """Decides the deals and the agent's random choices."""


def main(argv: Sequence[str]) -> None:
    studies: Any = Algorithms | Mandates
    options = parse(studies, "study", argv)
    if isinstance(options, Mandates):
        measure(study_mandates, asdict(options))
        return
    if not options.algorithms and (unused := flags_given(argv) & {"samples", "seeds", "device"}):
        raise SettingError(
            f"with no algorithms nothing is trained, so leave out {as_flags(unused)}"
        )
    # More seeds, or more agents beside them, need no run to be trained again.
    incidental = (*INCIDENTAL, "seeds", "agents", "temperature", "baselines")
    measure(study_algorithms, asdict(options) | {"agents": by_method(options.agents)}, incidental)
