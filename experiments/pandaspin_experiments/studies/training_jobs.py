"""Training as a job: it leaves nothing on the worker's disk, and sends its weights back."""

import base64
import csv
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import fields, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from pandaspin_env import SettingError
from pandaspin_env.errors import shown

from .. import storage
from ..training import TrainOptions, train


def training(settings: Mapping[str, Any], **options: Any) -> TrainOptions:
    """Checked options for a silent run on one core, with an environment's settings."""
    game = {key: value for key, value in settings.items() if value is not None}
    for key in game.keys() - {field.name for field in fields(TrainOptions)}:
        raise SettingError(f"the trainers take no setting {shown(key)}")
    quiet = {"threads": 1, "quiet": True, "evaluate": (), "evaluations": 1}
    checked = TrainOptions(**{**game, **quiet, **options})
    checked.check()
    return checked


@contextmanager
def trained(options: TrainOptions) -> Iterator[Path]:
    """Train, and yield the agent's file, in a run's folder that is then deleted."""
    with TemporaryDirectory(prefix="pandaspin-") as folder:
        yield train(replace(options, out=Path(folder)))


def seconds(agent: Path) -> float:
    """How long the agent was trained for, without its evaluations."""
    with agent.with_name("progress.csv").open(encoding="utf-8") as file:
        return max(float(row["seconds"]) for row in csv.DictReader(file))


def packed(agent: Path) -> str:
    """A checkpoint as text for a job's result."""
    return base64.b64encode(agent.read_bytes()).decode()


def unpack(weights: str, path: Path) -> None:
    storage.write(path, base64.b64decode(weights))
