"""Splitting a compiled call over threads.

numba's own pools are not used: its OpenMP one aborts in a forked child and fights with torch's,
and its fallback may not be entered from two threads. These threads sleep when idle.
"""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache, lru_cache
from typing import Any

# Waking a thread costs about as much as stepping this many games.
MIN_ROWS = 256


def cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def spread(call: Callable[..., None], rows: int, threads: int, *args: Any) -> None:
    """Run `call(start, stop, *args)` over all rows.

    Each thread takes blocks until none is left, so one that wakes late holds up nobody.
    """
    if threads == 1:
        call(0, rows, *args)
        return
    blocks = iter(_blocks(rows, threads))

    def work() -> None:
        for start, stop in blocks:
            call(start, stop, *args)

    helpers = [_pool().submit(work) for _ in range(threads - 1)]
    try:
        work()
    finally:
        work()  # after Ctrl-C, so that no batch is left half stepped
        for helper in helpers:
            if not helper.cancel():
                helper.result()


@lru_cache
def _blocks(rows: int, threads: int) -> list[tuple[int, int]]:
    """Large blocks first, to make few calls; small ones last, so the threads finish together."""
    blocks, start = [], 0
    while start < rows:
        size = max((rows - start) // (threads + 1), min(MIN_ROWS // 4, rows // threads))
        blocks.append((start, start := min(start + size, rows)))
    return blocks


@cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(max(cores(), 2), "pandaspin")


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.cache_clear)  # a child has none of the threads
