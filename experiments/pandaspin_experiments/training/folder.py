"""A run's folder. `trainer.pt` holds all that resuming needs; the other files follow from it."""

import io
import json
import pickle
from dataclasses import asdict, replace
from itertools import count
from pathlib import Path
from typing import Any

import torch
from filelock import FileLock, Timeout

from pandaspin_agents import CheckpointError
from pandaspin_agents.neural.checkpoints import FILE_NAME
from pandaspin_env import SettingError
from pandaspin_env.errors import shown

from .. import storage
from .options import TrainOptions

FORMAT = 1
RUNS = Path("runs")
STATE = "trainer.pt"
# These may differ when a run is resumed. An edition is compared by its cards, not by its path.
FREE = {
    *("samples", "minutes", "out", "resume", "edition", "start_from", "device", "threads"),
    *("cooling", "quiet", "keep", "evaluate", "evaluations", "eval_deals"),
}


class Folder:
    def __init__(self, path: Path) -> None:
        self.path, self.agent = path, path / FILE_NAME
        self._lock = FileLock(path / ".lock")

    @classmethod
    def of(cls, options: TrainOptions) -> "Folder":
        if options.out is not None:
            return cls(Path(options.out))
        if options.resume:
            states = sorted(RUNS.glob(f"*/{STATE}"), key=lambda path: path.stat().st_mtime)
            if not states:
                raise SettingError(f"there is no run to resume in {RUNS}/: name one with --out")
            return cls(states[-1].parent)
        names = (RUNS / f"{options.algo}-{number}" for number in count(1))
        return cls(next(path for path in names if not path.exists()))

    def claim(self, options: TrainOptions) -> dict[str, Any] | None:
        """Take the folder for this process, and return the state to resume from, if any."""
        if options.resume:
            self._need_state()
        elif (self.path / STATE).exists():
            raise SettingError(f"{self.path} holds a run: add --resume, or choose another --out")
        elif self.path.is_file() or any(self.path.glob("[!.]*")):
            raise SettingError(f"{self.path} is not an empty folder: choose another --out")
        self.path.mkdir(parents=True, exist_ok=True)
        try:
            self._lock.acquire(blocking=False)
        except Timeout:
            raise SettingError(f"another process is training in {self.path}") from None
        storage.sweep(self.path)
        if not options.resume:
            return None
        state = self.load()
        _check_same(state, options)
        return state

    def release(self) -> None:
        self._lock.release()

    def load(self) -> dict[str, Any]:
        file = self._need_state()
        try:
            state = torch.load(file, map_location="cpu", weights_only=True)  # runs no code
            stored = state["format"]
        except (pickle.UnpicklingError, RuntimeError, EOFError, LookupError, TypeError, ValueError):
            raise CheckpointError(f"{file} is damaged, or is not a pandaspin run") from None
        if stored != FORMAT:
            raise CheckpointError(
                f"{file} has format {shown(stored)}, and this pandaspin reads {FORMAT}: "
                "upgrade pandaspin"
            )
        return state

    def saved_options(self) -> TrainOptions:
        return TrainOptions(**_as_tuples(self.load()["options"]), out=self.path, resume=True)

    def save(self, options: TrainOptions, state: dict[str, Any]) -> None:
        header = {"format": FORMAT, "options": _plain(options), "cards": _cards(options)}
        data = io.BytesIO()
        torch.save(header | state, data)
        storage.write(self.path / STATE, data.getvalue())
        storage.write_json(self.path / "options.json", header)

    def _need_state(self) -> Path:
        if not (self.path / STATE).is_file():
            raise SettingError(f"there is no run to resume in {self.path}")
        return self.path / STATE


def _plain(options: TrainOptions) -> dict[str, Any]:
    fields = {
        name: value for name, value in asdict(options).items() if name not in {"out", "resume"}
    }
    return json.loads(json.dumps(fields, default=str))


def _as_tuples(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: tuple(v) if isinstance(v, list) else v for name, v in fields.items()}


def _cards(options: TrainOptions) -> str:
    return options.game_settings()["edition"].fingerprint


def _check_same(state: dict[str, Any], options: TrainOptions) -> None:
    if state["cards"] != _cards(options):
        raise SettingError("the run was begun with another edition, so it cannot go on with this")
    options = replace(options, critic=options.critic or state["options"]["critic"])
    for name, value in _plain(options).items():
        if name not in FREE and state["options"].get(name, value) != value:
            raise SettingError(
                f"the run was begun with {name} {shown(state['options'][name])}, not "
                f"{shown(value)}: to change it, begin a new run with --start-from"
            )
