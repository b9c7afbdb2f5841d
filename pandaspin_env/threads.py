"""Splitting a compiled call over threads.

numba's own pools are not used: its OpenMP one aborts in a forked child and fights with torch's,
and its fallback may not be entered from two threads. These threads sleep when idle.
"""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from functools import cache
from typing import Any

# Waking a thread costs about as much as stepping this many games.
MIN_ROWS = 256


def cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


@cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(max(cores(), 2), "pandaspin")


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.cache_clear)  # a child has none of the threads


def spread(call: Callable[..., None], rows: int, threads: int, *args: Any) -> None:
    """Run `call(start, stop, *args)` over all rows, in equal parts."""
    if threads == 1:
        call(0, rows, *args)
        return
    cuts = [rows * part // threads for part in range(threads + 1)]
    parts = [_pool().submit(call, *cuts[part : part + 2], *args) for part in range(1, threads)]
    try:
        call(0, cuts[1], *args)
    finally:
        wait(parts)
    for part in parts:
        part.result()
