"""What the measuring commands share."""

import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pandaspin_env import SettingError
from pandaspin_env.game.settings import ENV_DEFAULTS

from ..jobs.kept import digest
from ..options import game_settings, named_agent
from ..reporting.reports import Report

# These change how much is played, or where, but not what is measured: the run keeps its folder.
INCIDENTAL: tuple[str, ...] = ("out", "workers", "scheduler", "fresh", "device")
INCIDENTAL += ("deals", "deals_per_job", "records", "rounds")


@dataclass(frozen=True, kw_only=True)
class RunOptions:
    """Where jobs run, and where their results go."""

    out: Path | None = None
    """The folder for results and finished jobs. By default, one in runs/ for these options."""
    workers: int | None = None
    """Processes to use. By default, one for each core."""
    scheduler: str | None = None
    """A Dask scheduler's address, such as tcp://node1:8786, to run the jobs there."""
    fresh: bool = False
    """Start afresh: use none of the finished jobs that the folder keeps."""


def by_method(entries: Sequence[str]) -> dict[str, list[str]]:
    """Agents that are given as NAME=AGENT with one NAME are that method's seeds."""
    methods: dict[str, list[str]] = {}
    for name, agent in map(named_agent, entries):
        methods.setdefault(name, []).append(agent)
    return methods


def measure(
    function: Callable[..., Report],
    arguments: dict[str, Any],
    incidental: Sequence[str] = INCIDENTAL,
) -> None:
    """Call a measuring function with a command's options, and print what it finds."""
    if None not in (arguments["workers"], arguments["scheduler"]):
        raise SettingError("a scheduler has its own workers, so leave out --workers")
    arguments = game_settings(arguments) if "edition" in arguments else arguments
    if arguments.get("on_illegal") == ENV_DEFAULTS["on_illegal"]:
        del arguments["on_illegal"]  # the usual value is no part of a plan or of a folder's name
    plan = digest({key: value for key, value in arguments.items() if key not in incidental})
    out = arguments["out"] or Path("runs", f"{function.__name__.replace('_', '-')}-{plan[:8]}")
    try:
        report = function(**arguments | {"out": out, "progress": True})
    except BaseException as error:
        if partial := getattr(error, "results", None):
            print(f"{partial}\n")
        if any(out.glob("jobs/*.json")):
            print(
                f"pandaspin: finished jobs are kept in {out}; a rerun does the rest",
                file=sys.stderr,
            )
        raise
    print(f"{report}\n\nResults and a plot are in {out}")
