"""The file that a game is saved to."""

import json
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any

from pandaspin_env import SettingError

from ..storage import write


def contents(path: Path) -> bytes | None:
    """A regular file's bytes, or None if there is no such file."""
    return path.read_bytes() if path.is_file() else None


class SaveFile:
    """Saves a game again and again, and never overwrites what another program has written.

    Args:
        path: The file. With None, the first save makes a new pandaspin-game-N.json.
        found: The bytes of the file when its game was resumed.
        record: That game, which need not be written again.
    """

    def __init__(
        self, path: Path | None, found: bytes | None = None, record: dict[str, Any] | None = None
    ) -> None:
        self.path, self._record = path, record
        # By file, the contents that may be replaced.
        self._ours = {path.resolve(): {found}} if path and found is not None else {}

    def save(self, record: dict[str, Any]) -> Path:
        """Save the game if it has changed, and return the file.

        If another program has changed the file, the game moves to a new one.

        Raises:
            OSError: The file cannot be written.
        """
        if self.path and record == self._record and self.path.exists():
            return self.path
        if self.path is None or not self._may_write(self.path):
            self.path = new_file(Path())
            self._ours[self.path.resolve()] = {b""}
        self.copy(record, self.path)
        self._record = record
        return self.path

    def copy(self, record: dict[str, Any], path: Path) -> None:
        """Save the game to a file of the person's choice.

        Raises:
            SettingError: The file holds something that this game did not write.
            OSError: It cannot be written.
        """
        if not self._may_write(path):
            raise SettingError(f"the file {path} already exists; choose another name")
        data = f"{json.dumps(record)}\n".encode()
        ours = self._ours.setdefault(path.resolve(), set())
        ours.add(data)  # Ctrl-C may leave the old contents or the new
        write(path, data)
        ours.intersection_update({data})

    def _may_write(self, path: Path) -> bool:
        return not path.exists() or contents(path) in self._ours.get(path.resolve(), ())


def new_file(folder: Path) -> Path:
    """Make the file at once, so that another game that begins now takes the next name."""
    for number in count(1):
        with suppress(FileExistsError):
            path = folder / f"pandaspin-game-{number}.json"
            path.touch(exist_ok=False)
            break
    return path
