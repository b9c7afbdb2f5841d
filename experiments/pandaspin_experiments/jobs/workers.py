"""Where jobs run: in this process, in a process for each core, or on a Dask cluster."""

import hashlib
import logging
import os
import signal
import sys
import threading
import time
import warnings
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, CancelledError, Future, wait
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from typing import Any

import cloudpickle
from loky import ProcessPoolExecutor
from threadpoolctl import threadpool_limits

import pandaspin_agents
import pandaspin_env
from pandaspin_env import PandaSpinError
from pandaspin_env.errors import shown
from pandaspin_env.extras import require

Work = Callable[[], Any]
Finished = Generator[tuple[int, Any], None, None]
"""Each piece of work's place in the list, and its result, in the order that they finish."""

ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL")}
# loky would take the import of torch for a leak, and start the worker again.
ROOMY = {"LOKY_MAX_MEMORY_LEAK_SIZE": str(2**40)}
CONNECT_SECONDS = 10
LOOK_SECONDS = 5  # for workers that have joined
AHEAD = 2  # jobs handed out for each worker: enough to keep it busy, and few weights in flight
DIED = "a worker died in the middle of a job: an agent may have crashed it, or memory ran out"


class WorkerError(PandaSpinError):
    """The workers cannot be reached, or cannot do the work."""


@cache
def code_fingerprint() -> str:
    """A hash of the rules, the built-in agents and their weights."""
    digest = hashlib.sha256()
    for folder in (Path(pandaspin_env.__path__[0], "engine"), Path(pandaspin_agents.__path__[0])):
        for file in sorted(folder.rglob("*"), key=Path.as_posix):
            if file.suffix in (".py", ".safetensors") and not file.name.startswith("."):
                digest.update(file.read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()[:16]


def here(works: Sequence[Work]) -> Finished:
    # One thread, as on a worker: the number of threads can change a sum's last digit.
    with threadpool_limits(1):
        for index, work in enumerate(works):
            yield index, work()


def on_cores(works: Sequence[Work], workers: int) -> Finished:
    pool = ProcessPoolExecutor(
        workers, initializer=_serve, initargs=(os.getpid(),), env=ONE_THREAD | ROOMY
    )
    try:
        yield from _hand_out(works, partial(pool.submit, _perform, None), lambda: workers)
    except BrokenExecutor:
        raise WorkerError(DIED) from None
    finally:
        pool.shutdown(kill_workers=True)


def on_cluster(works: Sequence[Work], address: str) -> Finished:
    require("cluster", "distributed")
    from distributed import Client, KilledWorker

    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise WorkerError(f"no Dask scheduler answers at {shown(address)}: {error}") from None
    gone = WorkerError(f"the Dask scheduler at {shown(address)} has gone")

    def workers() -> int:
        try:
            return sum(client.nthreads().values())
        except (OSError, AttributeError):  # a closed client has no `scheduler`
            raise gone from None

    with _hushed(), client:
        if not workers():
            print("pandaspin: waiting for a worker to join the cluster", file=sys.stderr)
        submit = partial(client.get_executor(pure=False).submit, _perform, code_fingerprint())
        try:
            yield from _hand_out(works, submit, workers)
        except KilledWorker:
            raise WorkerError(DIED) from None
        except CancelledError:
            raise gone from None


@contextmanager
def _hushed() -> Iterator[None]:
    """Dask warns of a checkpoint's size, and logs a traceback for a scheduler that has gone."""

    def plain(record: logging.LogRecord) -> bool:
        return not record.exc_info

    log = logging.getLogger("distributed.client")
    log.addFilter(plain)
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            yield
    finally:
        log.removeFilter(plain)


def _hand_out(
    works: Sequence[Work], submit: Callable[[bytes], Future[Any]], workers: Callable[[], int]
) -> Finished:
    """Keep the workers busy. If a job fails, those before it still finish, as in one process."""
    waiting, failure = deque(enumerate(works)), None
    running: dict[Future[Any], int] = {}
    while waiting or running:
        for _ in range(min(len(waiting), AHEAD * max(workers(), 1) - len(running))):
            index, work = waiting.popleft()
            running[submit(cloudpickle.dumps(work))] = index
        done = wait(running, LOOK_SECONDS, FIRST_COMPLETED).done
        for future in sorted(done, key=running.__getitem__, reverse=True):
            index = running.pop(future)
            if error := future.exception():
                failure = error
                waiting.clear()
                running = {other: place for other, place in running.items() if place < index}
            else:
                yield index, future.result()
    if failure:
        raise failure


def _perform(code: str | None, parcel: bytes) -> Any:
    if code and code != code_fingerprint():
        raise WorkerError("a worker runs another version of pandaspin: install this one on each")
    work = cloudpickle.loads(parcel)
    threadpool_limits(1)
    return work()


def _serve(parent: int) -> None:
    """Leave Ctrl-C to the parent process, and do not outlive it if it is killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
