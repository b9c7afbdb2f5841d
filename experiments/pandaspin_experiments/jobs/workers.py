"""Where jobs run: in this process, in a process for each core, or on a Dask cluster."""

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
from functools import partial
from multiprocessing import resource_tracker
from typing import Any

import cloudpickle
from loky import ProcessPoolExecutor
from threadpoolctl import threadpool_limits

from pandaspin_env import PandaSpinError
from pandaspin_env.errors import shown
from pandaspin_env.extras import require

from .versions import code_fingerprint, trainer_fingerprint

Work = Callable[[], Any]
Finished = Generator[tuple[int, Any], None, None]
"""Each piece of work's place in the list, and its result, in the order that they finish."""

ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL")}
# loky would take the import of torch for a leak, and start the worker again.
NO_LEAK_CHECK = {"LOKY_MAX_MEMORY_LEAK_SIZE": str(2**40)}
CONNECT_SECONDS = 10
LOOK_SECONDS = 5  # for workers that have joined
FEEDER_SECONDS = 1  # it may be stuck on a pipe to a worker that was killed
AHEAD = 2  # jobs handed out for each worker: enough to keep it busy, and few weights in flight
# A Dask worker may have many threads, whose jobs would share torch's generator and the imports.
_ONE_JOB_AT_A_TIME = threading.Lock()


class WorkerError(PandaSpinError):
    """The workers cannot be reached, or cannot do the work."""


def here(works: Sequence[Work]) -> Finished:
    """In this process."""
    # One thread, as on a worker: the number of threads can change a sum's last digit.
    with threadpool_limits(1):
        for index, work in enumerate(works):
            yield index, work()


def on_cores(works: Sequence[Work], workers: int) -> Finished:
    """In new processes on this machine."""
    earlier = set(threading.enumerate())
    with _ctrl_c_deferred():
        if sys.platform != "win32":
            resource_tracker.ensure_running()  # later, it would let Ctrl-C through to a worker
        pool = ProcessPoolExecutor(
            workers, initializer=_serve, initargs=(os.getpid(),), env=ONE_THREAD | NO_LEAK_CHECK
        )

    def submit(pickled: bytes) -> Future[Any]:
        with _ctrl_c_deferred():  # this is where the pool starts its processes
            return pool.submit(_perform, None, pickled)

    try:
        yield from _hand_out(works, submit, lambda: workers)
    except BrokenExecutor as error:
        raise _died(error) from None
    finally:
        with _ctrl_c_deferred():
            pool.shutdown(kill_workers=True)
            # loky's feeder frees a semaphore as it ends. If our exit cuts that short, loky warns.
            for thread in set(threading.enumerate()) - earlier:
                if thread.name == "QueueFeederThread":
                    thread.join(FEEDER_SECONDS)


@contextmanager
def _ctrl_c_deferred() -> Iterator[None]:
    """Hold Ctrl-C back until the end. A process that is started meanwhile never gets it."""
    if threading.current_thread() is not threading.main_thread() or sys.platform == "win32":
        yield
        return
    pressed = []
    handler = signal.signal(signal.SIGINT, lambda *_: pressed.append(True))
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])  # children inherit this
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        signal.signal(signal.SIGINT, handler)
        if pressed:
            signal.raise_signal(signal.SIGINT)


def on_cluster(works: Sequence[Work], address: str) -> Finished:
    """On the workers of the Dask scheduler at an address."""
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

    with _dask_silenced(), client:
        if not workers():
            print("pandaspin: waiting for a worker to join the cluster", file=sys.stderr)
        submit = partial(client.get_executor(pure=False).submit, _perform, _version())
        try:
            yield from _hand_out(works, submit, workers)
        except KilledWorker as error:
            raise _died(error) from None
        except CancelledError:
            raise gone from None


@contextmanager
def _dask_silenced() -> Iterator[None]:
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


def _died(error: Exception) -> WorkerError:
    return WorkerError(f"a worker died in the middle of a job. {' '.join(str(error).split())}")


def _version() -> str:
    return code_fingerprint() + trainer_fingerprint()


def _perform(code: str | None, pickled: bytes) -> Any:
    if code and code != _version():
        raise WorkerError("a worker runs another version of pandaspin: install this one on each")
    with _ONE_JOB_AT_A_TIME:
        work = cloudpickle.loads(pickled)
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
