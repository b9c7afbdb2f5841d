"""The disk cache of compiled entries.

numba's own misses changes in other files, and runs whatever it finds in a damaged one. Here a file
is named by all the source that went into it, and begins with its own checksum.
"""

import hashlib
import inspect
import os
import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.core import config, serialize
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult

ENGINE = Path(__file__).parents[1]
CHECKSUM_SIZE = hashlib.sha256().digest_size


class EntryCache(NullCache):
    """What a numba dispatcher asks before it compiles, and tells afterwards."""

    def __init__(self, function: Callable[..., Any]) -> None:
        file = Path(inspect.getfile(function))
        self.name, self.module = f"{file.stem}.{function.__name__}", function.__module__
        self.folders = cache_folders(subpackage_of(function))

    def load_overload(self, signature: Any, context: Any) -> Any:
        """The compiled entry, or None to have it compiled again."""
        context.refresh()
        for folder in self.folders:
            try:
                stored = (folder / self._file(signature, context.codegen())).read_bytes()
            except OSError:
                continue
            checksum, data = stored[:CHECKSUM_SIZE], stored[CHECKSUM_SIZE:]
            if hashlib.sha256(data).digest() == checksum:
                return CompileResult._rebuild(context, *pickle.loads(data))
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        """If it cannot be kept, the next run compiles again."""
        data = serialize.dumps(compiled._reduce())
        file = self.folders[-1] / self._file(signature, compiled.codegen)
        temporary = file.with_suffix(f".{os.getpid()}")
        with suppress(OSError):
            try:
                file.parent.mkdir(parents=True, exist_ok=True)
                temporary.write_bytes(hashlib.sha256(data).digest() + data)
                temporary.replace(file)
            finally:
                temporary.unlink(missing_ok=True)

    def _file(self, signature: Any, codegen: Any) -> str:
        key = f"{self.module} {signature} {codegen.magic_tuple()}"
        return f"{self.name}-{hashlib.sha256(key.encode()).hexdigest()[:16]}.bin"


def subpackage_of(function: Callable[..., Any]) -> Path:
    """The folder of `package.sub`, for a function anywhere below it; or else its own folder."""
    file = Path(inspect.getfile(function))
    depth = function.__module__.count(".") + (file.stem == "__init__")
    return file.parents[max(depth - 2, 0)]


@cache
def cache_folders(source: Path) -> list[Path]:
    """Any that are read-only, as in an image, and then the one to write to.

    They are named by a hash of the engine and of this folder, with all their subfolders.
    """
    tools = numba.version_info, sys.implementation.cache_tag, config.BOUNDSCHECK
    digest = hashlib.sha256(str(tools).encode())
    for folder in dict.fromkeys([ENGINE, source]):
        for path in sorted(folder.rglob("*.py")):
            if not path.name.startswith("."):  # an editor's lock is a link to nowhere
                digest.update(path.read_bytes())
    user_cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    name = Path("pandaspin", digest.hexdigest()[:16])
    folders = []
    for folder in filter(Path.is_absolute, (Path(config.CACHE_DIR, name), Path(user_cache, name))):
        folders.append(folder)
        with suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
            if os.access(folder, os.W_OK):
                return folders
    return [*folders, source / "__pycache__" / name]
