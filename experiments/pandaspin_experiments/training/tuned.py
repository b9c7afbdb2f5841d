"""The built-in algorithms' settings for a task: those of the best of the trials that ship."""

import json
from pathlib import Path
from typing import Any

from ..exact.pockets import POCKETS
from .algorithm import split_call

TRIALS = Path(__file__).with_name("trials")
OVER_ACTIONS = "{}(network='actions', epochs=1)"


def tuned_on(task: str) -> str:
    """Where the settings for a task of this kind were searched for."""
    return "pocket-small-v0" if task in POCKETS else "two-player-v1"


def tuned(task: str, algo: str, network: str) -> dict[str, Any]:
    """A task with no trials of the algorithm has the settings of `tuned_on`."""
    name = OVER_ACTIONS.format(algo) if network == "actions" else algo
    for each in (task, tuned_on(task)):
        if (file := TRIALS / f"{each}.json").exists():
            for row in json.loads(file.read_bytes())["tables"]["best"]:
                if row["algorithm"] == name:
                    return split_call(row["algo"])[1]
    return {}
