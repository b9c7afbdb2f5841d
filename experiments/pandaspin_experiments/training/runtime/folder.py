"""A run's folder. `trainer.pt` holds all that resuming needs; the other files follow from it."""

import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Any

import torch

from pandaspin_agents import CheckpointError
from pandaspin_agents.neural.checkpoints import FILE_NAME
from pandaspin_agents.neural.checkpoints import RUN_STATE as STATE
from pandaspin_env import SettingError
from pandaspin_env.errors import shown

from ... import storage
from ..options import TrainOptions
from .migrations import from_format_1

FORMAT = 2
RUNS = Path("runs")
State = dict[str, Any]
"""What `trainer.pt` holds."""
HEADER = ("format", "options", "cards")
PARTS = {
    "options": dict,
    "cards": str,
    "model": dict,
    "optimisers": list,
    "random": dict,
    "samples": int,
    "seconds": float | int,
    "rows": list,
}


class Folder:
    def __init__(self, path: Path) -> None:
        self.path, self.agent, self.state = path, path / FILE_NAME, path / STATE

    @classmethod
    def of(cls, options: TrainOptions) -> "Folder":
        """The folder that the options name; or else the latest to resume, or a new one."""
        if options.out is not None:
            return cls(Path(options.out))
        if options.resume:
            states = sorted(RUNS.glob(f"*/{STATE}"), key=lambda path: path.stat().st_mtime)
            if not states:
                raise SettingError(f"there is no run to resume in {RUNS}/: name one with --out")
            return cls(states[-1].parent)
        RUNS.mkdir(exist_ok=True)
        name = re.sub(r"[^\w.]+", "-", Path(options.algo_name).name.replace(".py:", ":"))
        for number in count(1):
            with suppress(FileExistsError):  # so runs that start together get a folder each
                (RUNS / f"{name}-{number}").mkdir()
                break
        return cls(RUNS / f"{name}-{number}")

    @contextmanager
    def claimed(self, resume: bool) -> Iterator[None]:
        """Hold the folder for this process."""
        if resume:
            self._need_state()
        with storage.claim(self.path, STATE):
            if not resume and self.state.exists():
                raise SettingError(
                    f"{self.path} holds a run: add --resume, or choose another --out"
                )
            yield

    def load(self) -> State:
        self._need_state()
        data = io.BytesIO(self.state.read_bytes())
        try:
            # The file is a zip archive with a checksum of each part, which torch does not check.
            if zipfile.ZipFile(data).testzip():
                raise zipfile.BadZipFile
            data.seek(0)
            state = torch.load(data, map_location="cpu", weights_only=True)  # runs no code
            stored = int(state["format"])
        except Exception:  # the two readers raise many kinds
            raise self.damaged() from None
        if stored not in range(1, FORMAT + 1):
            raise CheckpointError(
                f"{self.state} has format {shown(stored)}, and this pandaspin reads up to "
                f"{FORMAT}: upgrade pandaspin"
            )
        if not all(isinstance(state.get(name), kind) for name, kind in PARTS.items()):
            raise self.damaged()
        try:
            return from_format_1(state) if stored == 1 else state
        except (LookupError, TypeError, ValueError):
            raise self.damaged() from None

    def damaged(self) -> CheckpointError:
        return CheckpointError(
            f"{self.state} is damaged, or is not a pandaspin run: restore a copy, or begin a new "
            f"run with --start-from {self.agent}"
        )

    def saved_options(self) -> TrainOptions:
        saved = self.load()["options"]
        fields: Any = {name: tuple(v) if isinstance(v, list) else v for name, v in saved.items()}
        try:
            return TrainOptions(**fields, out=self.path, resume=True)
        except TypeError:
            raise CheckpointError(
                f"{self.state} has options that this version lacks: upgrade pandaspin"
            ) from None

    def save(self, state: State) -> None:
        state, data = {"format": FORMAT} | state, io.BytesIO()
        checksums = torch.serialization.get_crc32_options()
        torch.serialization.set_crc32_options(True)
        try:
            torch.save(state, data)
        finally:
            torch.serialization.set_crc32_options(checksums)
        storage.write(self.state, data.getvalue())
        storage.write_json(self.path / "options.json", {name: state[name] for name in HEADER})

    def _need_state(self) -> None:
        if not self.state.is_file():
            raise SettingError(f"there is no run to resume in {self.path}")
