"""The built-in algorithms' settings for a task: those of the best of the trials that ship."""

import json
from pathlib import Path
from typing import Any

from ..exact.pockets import POCKETS

TRIALS = Path(__file__).with_name("trials")
OVER_ACTIONS = "{}(network='actions')"


def tuned(task: str, algo: str, network: str) -> dict[str, Any]:
    """A task with no trials of the algorithm has the settings of the first task of its kind."""
    name = OVER_ACTIONS.format(algo) if network == "actions" else algo
    for each in (task.lower(), "pocket-small-v0" if task.lower() in POCKETS else "two-player-v1"):
        if (file := TRIALS / f"{each}.json").exists():
            for row in json.loads(file.read_bytes())["best"]:
                if row["algorithm"] == name:
                    return row["settings"]
    return {}
