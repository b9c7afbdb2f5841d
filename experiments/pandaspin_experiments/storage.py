"""The user's disk: claiming a folder, and writing so that a kill or a full disk loses nothing."""

import errno
import json
import os
import secrets
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from pandaspin_env import PandaSpinError, SettingError

LOCK = ".lock"
UNFINISHED = ".pandaspin-unfinished-"  # how the name of each of our temporary files begins


class DamagedError(PandaSpinError):
    """A stored file is missing, or is not what this project writes."""


@contextmanager
def claim(folder: Path, marker: str) -> Iterator[None]:
    """Hold a folder for this process alone, and delete what a kill left of our temporary files.

    Args:
        folder: It is made if it does not exist. Hidden files in it are left alone.
        marker: The name of the file that shows an earlier run of the same command.

    Raises:
        SettingError: The folder has other files and no marker, or another process holds it.
    """
    lock = folder / LOCK
    if folder.exists() and not folder.is_dir():
        raise SettingError(f"{folder} is not an empty folder, but a file: choose another --out")
    # Locking empties the lock's file, so one with anything in it is the user's.
    foreign = lock.is_symlink() or (lock.exists() and (not lock.is_file() or lock.stat().st_size))
    if foreign or (any(folder.glob("[!.]*")) and not (folder / marker).exists()):
        raise SettingError(
            f"{folder} is not an empty folder, and holds something else: choose another --out"
        )
    with ExitStack() as stack:
        try:
            with _explained(folder):
                folder.mkdir(parents=True, exist_ok=True)
                stack.enter_context(FileLock(lock, blocking=False))
        except Timeout:
            raise SettingError(f"another process is working in {folder}") from None
        sweep(folder)
        yield


def sweep(folder: Path) -> None:
    """Delete our temporary files, but not from a subfolder that is another run's."""
    for parent, subfolders, files in os.walk(folder):
        subfolders[:] = [name for name in subfolders if not Path(parent, name, LOCK).exists()]
        for name in files:
            if name.startswith(UNFINISHED):
                Path(parent, name).unlink(missing_ok=True)


def discard(folder: Path, names: Iterable[str]) -> None:
    """Delete these files of an earlier run, where they exist."""
    for name in names:
        if (folder / name).is_file():
            (folder / name).unlink()


def check_writable(path: Path) -> None:
    """Refuse a folder or a read-only file. Call it before long work whose result goes there."""
    if path.is_dir():
        raise IsADirectoryError(f"cannot write {path}: it is a folder, so give a file's name")
    if path.exists() and not os.access(path, os.W_OK):
        raise PermissionError(f"cannot write {path}: it is read-only")


def write(path: Path, content: str | bytes) -> None:
    """Write a whole file, which takes an old one's place only once it is on disk in full.

    Text is UTF-8. A link stays a link to the same file. A pipe or a device is written to.

    Raises:
        OSError: `path` is a folder or cannot be written. An old file is then still whole.
    """
    # A name from the command line may hold a byte that is not UTF-8.
    data = content.encode(errors="backslashreplace") if isinstance(content, str) else content
    check_writable(path)
    with _explained(path):
        # /dev/stdout is a link to whatever the shell opened, which may be a file to append to.
        stream = os.path.abspath(path).startswith(("/dev/std", "/dev/fd/"))
        if stream or (path.exists() and not path.is_file()):
            with path.open("ab") as file:
                file.write(data)
        else:
            _replace(Path(os.path.realpath(path)), data)


def write_beside(path: Path, content: bytes | Mapping[str, bytes]) -> Path:
    """Write a file, or a folder of files by name, but never over other content.

    Returns:
        `path`; or if that holds something else, the first of NAME-2, NAME-3 and so on that is free
        or already holds this.
    """
    files = {"": content} if isinstance(content, bytes) else content
    suffix = path.suffix if isinstance(content, bytes) else ""
    place, number = path, 1
    while any(_holds_other(place / name, data) for name, data in files.items()):
        number += 1
        place = path.with_name(f"{path.name.removesuffix(suffix)}-{number}{suffix}")
    for name, data in files.items():
        if not (place / name).exists():
            write(place / name, data)
    return place


def set_aside(path: Path, unless: str = "") -> None:
    """Copy a file that is about to go into the subfolder `earlier`, unless it holds this text."""
    if path.is_file() and (content := path.read_bytes()) != unless.encode():
        write_beside(path.parent / "earlier" / path.name, content)


def write_growing(path: Path, data: bytes) -> None:
    """Write a file, or with no data remove it. The old one is set aside, unless this extends it."""
    if path.is_file() and not data.startswith(path.read_bytes()):
        set_aside(path)
    if data:
        write(path, data)
    else:
        discard(path.parent, [path.name])


def _holds_other(path: Path, data: bytes) -> bool:
    return path.exists() and not (path.is_file() and path.read_bytes() == data)


def _replace(target: Path, data: bytes) -> None:
    if target.is_symlink():
        raise OSError(errno.ELOOP, "its links go round in a circle")
    target.parent.mkdir(parents=True, exist_ok=True)
    temporary = target.with_name(f"{UNFINISHED}{secrets.token_hex(6)}")
    try:
        with temporary.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, temporary)
        temporary.replace(target)
    finally:
        temporary.unlink(missing_ok=True)


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except (BrokenPipeError, Timeout):
        raise
    except OSError as error:
        raise OSError(f"cannot write {path}: {error.strerror or error}") from error


def write_json(path: Path, data: Any) -> None:
    """Write JSON data, as `write` does."""
    write(path, json_text(data))


def json_text(data: Any) -> str:
    return json.dumps(data, indent=1, allow_nan=False) + "\n"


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
