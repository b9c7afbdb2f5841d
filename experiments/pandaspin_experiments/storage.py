"""Writing files so that a kill or a full disk leaves the old one whole."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pandaspin_env import PandaSpinError


class DamagedError(PandaSpinError):
    """A stored file is missing, or is not what this project writes."""


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a temporary path to write. Once that is on disk in full, it takes `path`'s place."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{os.getpid()}.{path.name}")
    try:
        yield temporary
        with temporary.open("rb+") as file:
            os.fsync(file.fileno())
        temporary.replace(path)
    except OSError as error:
        raise OSError(f"cannot write {path}: {error.strerror or error}") from error
    finally:
        temporary.unlink(missing_ok=True)


def write(path: Path, content: str | bytes) -> None:
    with replacing(path) as temporary:
        temporary.write_bytes(content.encode() if isinstance(content, str) else content)


def write_json(path: Path, data: Any) -> None:
    write(path, json.dumps(data, indent=1, allow_nan=False) + "\n")


def read_json(path: Path, newest: int) -> dict[str, Any]:
    """A stored object whose `format` is at most `newest`."""
    try:
        data = json.loads(path.read_bytes())
    except (OSError, ValueError, RecursionError) as error:
        raise DamagedError(
            f"cannot read {path}: {getattr(error, 'strerror', 0) or error}"
        ) from None
    if not isinstance(data, dict) or not isinstance(data.get("format"), int):
        raise DamagedError(f"{path} was not written by pandaspin: it has no format number")
    if data["format"] > newest:
        raise PandaSpinError(
            f"{path} has format {data['format']}, but this pandaspin reads {newest}: upgrade it"
        )
    return data


def sweep(folder: Path) -> None:
    """Delete the temporary files that a kill left in a folder that nobody else is writing to."""
    for path in folder.rglob(".[0-9]*.*"):
        if path.name.split(".")[1].isdigit():
            path.unlink(missing_ok=True)
