"""The two decorators that compile the engine, and the disk cache behind them."""

import hashlib
import inspect
import os
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import config, event
from numba.core.compiler import Compiler
from numba.extending import register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])

# Kernels allocate nothing, so they can do without numba's reference counting.
OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}

# The releases that `linking` has been tried on. Others compile more slowly, by numba's usual way.
TRIED = ((0, 61), (0, 68))
if TRIED[0] <= numba.version_info.short <= TRIED[1]:
    from .linking import EntryCompiler, KernelCompiler
else:
    EntryCompiler = KernelCompiler = Compiler  # type: ignore[misc]


def kernel(function: Function) -> Function:
    """Compile a function into each entry that calls it. Called from Python, it is interpreted."""
    return cast(Function, register_jitable(pipeline_class=KernelCompiler, **OPTIONS)(function))


def entry(function: Function) -> Function:
    """Compile a function for Python to call, on first use, and keep the result on disk.

    Beside the engine's kernels, it may call those in its own folder.
    """
    if config.DISABLE_JIT:
        return function
    compiled = numba.njit(nogil=True, pipeline_class=EntryCompiler, **OPTIONS)(function)
    folder = _cache_folder(Path(inspect.getfile(function)).parent)
    if folder is not None:
        # numba takes a function's folder from this global, once, when caching is switched on.
        usual, config.CACHE_DIR = config.CACHE_DIR, str(folder)
        try:
            compiled.enable_caching()
        finally:
            config.CACHE_DIR = usual
    _notice.entries.add(compiled)
    return cast(Function, compiled)


@cache
def _cache_folder(source: Path) -> Path | None:
    """A writable folder named by the source's hash, as numba misses changes in other files."""
    digest = hashlib.sha256(f"{numba.__version__} {config.BOUNDSCHECK}".encode())
    for folder in sorted({Path(__file__).parent, source}):
        for path in sorted(folder.glob("*.py")):
            digest.update(path.read_bytes())
    user_cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    for root in (config.CACHE_DIR, user_cache, source / "__pycache__"):
        folder = Path(root, "pandaspin", digest.hexdigest()[:16])
        try:
            if folder.is_absolute():
                folder.mkdir(parents=True, exist_ok=True)
                if os.access(folder, os.W_OK):
                    return folder
        except OSError:
            continue
    return None


class _CompileNotice(event.Listener):
    """Explains the wait. numba sends this event only when the cache has missed."""

    def __init__(self) -> None:
        self.entries: set[object] = set()
        self.given = False

    def on_start(self, event: event.Event) -> None:
        if not self.given and event.data["dispatcher"] in self.entries:
            self.given = True
            print(
                "pandaspin: compiling with numba. This takes up to a minute, the first time only.",
                file=sys.stderr,
            )

    def on_end(self, event: event.Event) -> None:
        pass


_notice = _CompileNotice()
event.register("numba:compile", _notice)
