"""Working on several trees at once, in a way that Ctrl-C or an error can stop."""

from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_EXCEPTION, CancelledError, ThreadPoolExecutor, wait
from threading import Event
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")
Check = Callable[[], None]
"""Raises if the work is no longer wanted. Long work calls it often."""


def in_threads(
    work: Callable[[Item, Check], Result], items: Sequence[Item], threads: int
) -> list[Result]:
    stopped = Event()

    def check() -> None:
        if stopped.is_set():
            raise CancelledError

    with ThreadPoolExecutor(threads) as pool:
        try:
            futures = [pool.submit(work, item, check) for item in items]
            for future in wait(futures, return_when=FIRST_EXCEPTION).done:
                future.result()
            return [future.result() for future in futures]
        finally:
            stopped.set()
            pool.shutdown(cancel_futures=True)
