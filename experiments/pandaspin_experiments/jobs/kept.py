"""The files that keep finished jobs."""

import hashlib
import json
import re
import secrets
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from .. import storage
from .versions import code_fingerprint

FORMAT = 1
_OUR_NAME = re.compile(r"[0-9a-f]{16}\.json")


class Kept(NamedTuple):
    result: Any
    attempt: str
    """The same for all the jobs that one command did, and so one state of an agent's files."""


class KeptJobs:
    """A folder with a file for each finished job, named by a hash of the job's inputs."""

    def __init__(self, folder: Path) -> None:
        self.folder, self._attempt = folder, secrets.token_hex(4)

    def keep(self, inputs: Mapping[str, Any], result: Any) -> None:
        data = {"format": FORMAT, "inputs": inputs, "attempt": self._attempt, "result": result}
        text = json.dumps(data | {"checksum": digest(data)}, separators=(",", ":"))
        storage.write(self._file(inputs), text)

    def read(self, inputs: Mapping[str, Any]) -> Kept | None:
        """A job's result, or None if its file is missing or damaged."""
        with suppress(storage.DamagedError):
            data = storage.read_json(self._file(inputs), FORMAT)
            checksum = data.pop("checksum", None)
            if checksum == digest(data) and digest(data["inputs"]) == digest(inputs):
                return Kept(data["result"], data["attempt"])
        return None

    def forget(self, inputs: Mapping[str, Any]) -> None:
        self._file(inputs).unlink(missing_ok=True)

    def forget_all(self) -> None:
        for file in self.folder.glob("*.json"):
            if _OUR_NAME.fullmatch(file.name):
                file.unlink()

    def _file(self, inputs: Mapping[str, Any]) -> Path:
        return self.folder / f"{digest([inputs, code_fingerprint()])}.json"


def digest(data: Any) -> str:
    """A short hash of JSON data."""
    return hashlib.sha256(json.dumps(data, sort_keys=True, default=repr).encode()).hexdigest()[:16]
