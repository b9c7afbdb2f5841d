"""`pandaspin compare`."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import tyro

from ..options import parse
from ..studies import compare
from ..studies.comparison import DEFAULT_TASK
from .measuring import RunOptions, by_method, measure


@dataclass(frozen=True, kw_only=True)
class CompareOptions(RunOptions):
    """Put your trained agents beside the shipped baselines, as a table and a plot."""

    agents: tyro.conf.Positional[tuple[str, ...]] = ()
    """Runs' folders or any other agents. Those given as NAME=AGENT with one NAME are its seeds."""
    task: str = DEFAULT_TASK
    """A task of the suite."""
    samples: int | None = None
    """The decisions that each agent learned from, if it does not record them itself."""
    temperature: float | None = None
    """On a pocket task, for your networks. By default 1 for a policy, and 0 for action values."""
    baselines: bool = True
    """Show the shipped rows, if the task has them for these cards."""
    edition: Path | None = None
    """An edition's file, to play the task with other cards."""


def main(argv: Sequence[str]) -> None:
    options = parse(CompareOptions, "compare", argv)
    arguments = asdict(options)
    methods = by_method(arguments.pop("agents"))
    measure(compare, arguments | {"methods": methods})
