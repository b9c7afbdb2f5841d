"""Training as a job: it leaves nothing on the worker's disk, and sends its files back."""

import base64
import platform
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import fields, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from pandaspin_agents import make
from pandaspin_agents.adapters.loading import forget_edited, load_module
from pandaspin_agents.neural.checkpoints import RUN_STATE
from pandaspin_env import Edition, SettingError
from pandaspin_env.errors import shown

from ..jobs.kept import digest
from ..jobs.versions import trainer_fingerprint
from ..tasks import TASKS
from ..tournaments.fingerprints import contents_of
from ..training import TrainOptions, train

# Long enough for some rounds to end, since dmc learns nothing before that.
SAMPLE_RUN: dict[str, Any] = {
    "samples": 256,
    "games": 2,
    "steps": 64,
    "minibatch": 64,
    "evaluations": 1,
    "keep": False,
    "device": "cpu",
}


def training(settings: Mapping[str, Any], **options: Any) -> TrainOptions:
    """Checked options for a silent run on one core, with an environment's settings."""
    game = {key: value for key, value in settings.items() if value is not None}
    for key in game.keys() - {field.name for field in fields(TrainOptions)}:
        raise SettingError(f"the trainers take no setting {shown(key)}")
    quiet = {"threads": 1, "quiet": True, "evaluate": (), "evaluations": 1}
    checked = TrainOptions(**{**game, **quiet, **options})
    checked.check()
    return checked


def on_task(task: str, cards: Edition, **options: Any) -> TrainOptions:
    edition = None if "editions" in TASKS[task].settings else TASKS[task].edition(cards)
    return training({"task": task, "edition": edition}, **options)


def trainer_inputs(options: TrainOptions) -> dict[str, str]:
    """For a job's inputs: hashes of the trainers' source, and of the user's own trainer's."""
    if not (place := options.trainer_place):
        filled = options.filled().as_data()  # as the tuned settings are in no source file
        return {"trainers": trainer_fingerprint(), "settings": digest(filled | {"device": None})}
    forget_edited()
    function = options.algo_name.rpartition(":")[2]
    own = getattr(load_module(place, f"trainer {shown(options.algo)}"), function, None)
    return {"trainers": trainer_fingerprint(), "own": contents_of(own).fingerprint}


def sample_training(options: TrainOptions) -> dict[str, str]:
    """A job's BEHAVIOUR for a trainer: a hash of the weights after a few tiny updates."""
    # The brackets may hold sizes, which must give way to the sample's.
    filled = replace(options.filled(), algo=options.algo_name)
    with trained(replace(filled, **SAMPLE_RUN)) as agent:
        weights = contents_of(make(agent, 0, filled.game_settings()["edition"])).fingerprint
    # Another processor may round differently, so only the same machine's hash is compared.
    return {f"training on {digest(platform.node())}": weights}


@contextmanager
def trained(options: TrainOptions) -> Iterator[Path]:
    """Train, and yield the agent's file, in a run's folder that is then deleted."""
    with TemporaryDirectory(prefix="pandaspin-") as folder:
        try:
            agent = train(replace(options, out=Path(folder)))
        except BaseException as error:
            error.__notes__ = []  # they say how to resume from that folder
            raise
        yield agent


def run_files(options: TrainOptions) -> dict[str, Any]:
    """Train, and give what the run's folder holds, less its logs and what only resuming needs."""
    with trained(options) as agent:
        files = filter(Path.is_file, sorted(agent.parent.glob("[!.]*")))
        wanted = (file for file in files if file.name != RUN_STATE)
        return {"files": packed({file.name: file.read_bytes() for file in wanted})}


def packed(files: Mapping[str, bytes]) -> dict[str, str]:
    """Files by name, as text for a job's result."""
    return {name: base64.b64encode(content).decode() for name, content in files.items()}


def unpacked(files: Mapping[str, str]) -> dict[str, bytes]:
    return {Path(name).name: base64.b64decode(text) for name, text in files.items()}


def words(name: str, given: Sequence[str]) -> list[str]:
    if not isinstance(given, str | list | tuple) or not all(isinstance(w, str) for w in given):
        raise SettingError(f"{name} must be a list of names, not {shown(given)}")
    return [given] if isinstance(given, str) else list(dict.fromkeys(given))
