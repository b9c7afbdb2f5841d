"""`pandaspin compare`."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import tyro

from ..options import named_agent, parse
from ..studies import Trained, compare
from ..studies.suite import task_named
from .measuring import RunOptions


@dataclass(frozen=True, kw_only=True)
class CompareOptions(RunOptions):
    """Put your trained agents beside the shipped baselines, as a table and a plot."""

    agents: tyro.conf.Positional[tuple[str, ...]] = ()
    """Runs' folders or any other agents. Those given as NAME=AGENT with one NAME are its seeds."""
    task: str = "two-player-v1"
    """A task of the suite."""
    samples: int | None = None
    """The decisions that each agent learned from, if it does not record them itself."""
    baselines: bool = True
    """Show the shipped rows."""
    edition: Path | None = None
    """An edition's file, to play the task with other cards. It needs --no-baselines."""


def main(argv: Sequence[str]) -> None:
    options = parse(CompareOptions, "compare", argv)
    arguments, methods = asdict(options), dict[str, list[Trained]]()
    samples = arguments.pop("samples")
    for name, agent in map(named_agent, arguments.pop("agents")):
        methods.setdefault(name, []).append(Trained(agent, samples))
    out = options.out or Path("runs", f"compare-{task_named(options.task).name}")
    arguments.update(out=out, progress=True)
    report = compare(methods, **arguments)
    print(f"{report}\n\nTables and plots are in {out}")
