"""`pandaspin tune`."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import tyro

from ..options import parse
from ..studies import tune
from ..studies.comparison import DEFAULT_TASK
from ..studies.tuning import TRIALS
from .measuring import INCIDENTAL, RunOptions, measure


@dataclass(frozen=True, kw_only=True)
class TuneOptions(RunOptions):
    """Search for algorithms' settings on a task, as those of the baselines were found."""

    algorithms: tyro.conf.Positional[tuple[str, ...]]
    """Built-in trainers, or your own as module:function. An option in brackets is left as it is."""
    task: str = DEFAULT_TASK
    """A task of the suite."""
    trials: int = TRIALS
    """Runs of each algorithm."""
    samples: int | None = None
    """The budget of each. By default, a quarter of the task's."""
    retry: Path | None = None
    """Another tuning's folder. Its best settings are tried on this task, with no search."""
    edition: Path | None = None
    """An edition's file, to play the task with other cards."""
    device: str = "auto"
    """The torch device to train on, as for pandaspin train."""


def main(argv: Sequence[str]) -> None:
    measure(tune, asdict(parse(TuneOptions, "tune", argv)), (*INCIDENTAL, "trials"))
