"""The decorators that compile the engine."""

import sys
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core import config, event
from numba.core.compiler import Compiler
from numba.extending import register_jitable

from .cache import EntryCache

Function = TypeVar("Function", bound=Callable[..., Any])

# Kernels allocate nothing, so they can do without numba's reference counting.
OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}

# The releases that `linking` has been tried on. Others compile more slowly, by numba's usual way.
TRIED = ((0, 61), (0, 68))
if TRIED[0] <= numba.version_info.short <= TRIED[1]:
    from .linking import EntryCompiler, KernelCompiler, QuickCompiler
else:
    EntryCompiler = KernelCompiler = QuickCompiler = Compiler  # type: ignore[misc]


def kernel(function: Function) -> Function:
    """Compile a function into each entry that calls it. Called from Python, it is interpreted."""
    return cast(Function, register_jitable(pipeline_class=KernelCompiler, **OPTIONS)(function))


def entry(function: Function) -> Function:
    """Compile a function for Python to call, on first use, and keep the result on disk.

    It may use the engine, and any module of its own subpackage, such as the agents' `compiled`.
    """
    return _entry(function, EntryCompiler)


def quick_entry(function: Function) -> Function:
    """An `entry` that is optimised less and compiles sooner, for work that a call outweighs."""
    return _entry(function, QuickCompiler)


def _entry(function: Function, compiler: type) -> Function:
    if config.DISABLE_JIT:
        return function
    compiled = numba.njit(nogil=True, pipeline_class=compiler, **OPTIONS)(function)
    compiled._cache = EntryCache(function)
    _notice.entries.add(compiled)
    return cast(Function, compiled)


class _CompileNotice(event.Listener):
    """Explains the wait. numba sends this event only when the cache has missed."""

    def __init__(self) -> None:
        self.entries: set[object] = set()
        self.given = False

    def on_start(self, event: event.Event) -> None:
        if not self.given and event.data["dispatcher"] in self.entries:
            self.given = True
            print(
                "pandaspin: compiling with numba. Each part takes some seconds, the first time "
                "only. `pandaspin compile` does them all ahead.",
                file=sys.stderr,
            )

    def on_end(self, event: event.Event) -> None:
        pass


_notice = _CompileNotice()
event.register("numba:compile", _notice)
