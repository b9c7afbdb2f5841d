"""The folder in which a server keeps its games, each as its record, so that a restart loses none.

A game gets its numbered file at the person's first move. Until then it is in a hidden one.
"""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

from starlette.exceptions import HTTPException

from pandaspin_env import SettingError

from ...storage import write
from ..saves import contents, new_file

MAX_PLAYED, MAX_UNPLAYED = 10_000, 64
_PLAYED, _UNPLAYED = "pandaspin-game-*.json", ".unplayed-*.json"
Record = dict[str, Any]


@dataclass
class GameFile:
    """One game's file, and the bytes that this server last read or wrote there."""

    path: Path
    data: bytes | None = None

    @property
    def name(self) -> str:
        """What its record is downloaded as."""
        return _PLAYED.replace("*", "1") if self.path.match(_UNPLAYED) else self.path.name

    @property
    def changed(self) -> bool:
        """Another program has written to it, such as a second server."""
        return contents(self.path) not in (None, self.data)

    def save(self, record: Record, played: bool) -> None:
        """Write the record, or raise `HTTPException` and leave the file as it was."""
        if self.changed:
            raise HTTPException(409, "another program has changed this game's file")
        old, data = self.path, f"{json.dumps(record)}\n".encode()
        try:
            old.parent.mkdir(parents=True, exist_ok=True)
            path = new_file(old.parent) if played and old.match(_UNPLAYED) else old
            write(path, data)
        except OSError as error:
            raise HTTPException(507, f"the game cannot be saved, so it waits: {error}") from None
        self.path, self.data = path, data
        if path != old:
            old.unlink(missing_ok=True)


class GameFolder:
    """Finds each game by the `key` in its record's entry `served`.

    Raises:
        SettingError: The folder cannot be written.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            path.mkdir(parents=True, exist_ok=True)
            TemporaryFile(dir=path).close()
        except OSError as error:
            reason = error.strerror or error
            raise SettingError(f"cannot keep games in {path}: {reason}; choose --games") from None

    def new(self, key: str) -> GameFile:
        """The file of a new game. The oldest deals in which nobody has moved give way to it."""
        if len(list(self.path.glob(_PLAYED))) >= MAX_PLAYED:
            raise HTTPException(429, f"this server's folder is full, with {MAX_PLAYED:,} games")
        for path in self._newest(_UNPLAYED)[MAX_UNPLAYED - 1 :]:
            path.unlink(missing_ok=True)
        return GameFile(self.path / _UNPLAYED.replace("*", key))

    def find(self, key: str) -> tuple[GameFile, Record] | None:
        """The file and the record of the game with this key, if there is one."""
        if re.fullmatch(r"[\w-]{1,40}", key, re.ASCII):
            for pattern in (_PLAYED, _UNPLAYED.replace("*", key)):
                for file, record in self._read(pattern):
                    if record["served"].get("key") == key:
                        return file, record
        return None

    def played(self) -> Iterator[dict[str, Any]]:
        """The entry `served` of each game that a person has moved in, the latest first."""
        return (record["served"] for _, record in self._read(_PLAYED))

    def _read(self, pattern: str) -> Iterator[tuple[GameFile, Record]]:
        """Any file that no server wrote is the user's own, and is left out."""
        for path in self._newest(pattern):
            with suppress(OSError, ValueError, RecursionError):
                record = json.loads(data := path.read_bytes())
                if isinstance(record, dict) and isinstance(record.get("served"), dict):
                    yield GameFile(path, data), record

    def _newest(self, pattern: str) -> list[Path]:
        times = {}
        for path in self.path.glob(pattern):
            with suppress(OSError):
                times[path] = path.stat().st_mtime_ns
        return sorted(times, key=times.__getitem__, reverse=True)
