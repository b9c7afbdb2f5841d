"""Asking an agent without holding up the server."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

from starlette.exceptions import HTTPException

Result = TypeVar("Result")


def started(job: Callable[[], Result]) -> Future[Result]:
    """In a daemon thread. A pool's thread would keep Ctrl-C waiting for an agent that hangs."""
    future: Future[Result] = Future()

    def run() -> None:
        try:
            future.set_result(job())
        except BaseException as error:
            future.set_exception(error)

    future.set_running_or_notify_cancel()
    threading.Thread(target=run, daemon=True).start()
    return future


async def result_of(future: Future[Result], seconds: float | None = None) -> Result:
    """Wait for it, or raise `TimeoutError` and leave it running."""
    try:
        return await asyncio.wait_for(asyncio.wrap_future(future), seconds)
    except asyncio.CancelledError:  # by Ctrl-C, where uvicorn would print a traceback
        raise HTTPException(503, "the server has stopped") from None
