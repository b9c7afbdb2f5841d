"""What the measuring commands share."""

import sys
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from pandaspin_env.settings import as_edition

from ..jobs import digest
from ..reports import Report

# These change how much is played, or where, but not what is measured: the run keeps its folder.
_INCIDENTAL = ("out", "workers", "scheduler", "deals", "records", "deals_per_job", "seeds")


@dataclass(frozen=True, kw_only=True)
class RunOptions:
    out: Path | None = None
    """The folder for results and finished jobs. By default, one in runs/ for these options."""
    workers: int | None = None
    """Processes to use. By default, one for each core."""
    scheduler: str | None = None
    """A Dask scheduler's address, such as tcp://node1:8786, to run the jobs there."""


def measure(options: Any, name: str, function: Callable[..., Report], **arguments: Any) -> None:
    """Call a measuring function as `options` says, and print what it finds."""
    asked = {key: value for key, value in asdict(options).items() if key not in _INCIDENTAL}
    out = options.out or Path("runs", f"{name}-{digest([asked, as_edition(options.edition)])[:8]}")
    run = {"out": out, "workers": options.workers, "scheduler": options.scheduler}
    try:
        report = function(**arguments, **run, progress=True)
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
