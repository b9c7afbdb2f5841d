"""`BatchEnv` with threads, in the places where thread pools hang."""

import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from pandaspin_env import BatchEnv
from pandaspin_env.envs.threads import spread
from support.processes import run_python

WORKERS = """
import hashlib
import multiprocessing

from pandaspin_env import BatchEnv


def play(batch, between=lambda: None):
    for _ in range(30):
        step = batch.step(batch.sample())
        between()
    return hashlib.sha256(step.observation).hexdigest()


def in_a_worker(method):
    with multiprocessing.get_context(method).Pool(1) as pool:
        return pool.apply_async(play, [batch]).get(timeout=120)


if __name__ == "__main__":
    batch = BatchEnv(600, seed=0, threads=2)
    batch.reset()  # the threads are running before any fork
    print(in_a_worker("spawn"))

    import torch

    torch.set_num_threads(2)
    weights = torch.ones(256, 256)
    weights @ weights  # and now so are torch's
    print(in_a_worker("fork" if "fork" in multiprocessing.get_all_start_methods() else "spawn"))
    print(play(batch, lambda: weights @ weights))
"""


def test_it_plays_alike_in_spawned_and_forked_workers_and_beside_torch(tmp_path):
    script = tmp_path / "workers.py"
    script.write_text(WORKERS)
    games = run_python(f"import runpy; runpy.run_path({str(script)!r}, run_name='__main__')")
    spawned, forked, beside_torch = games.split()
    assert spawned == forked == beside_torch


def test_several_threads_may_each_step_a_threaded_batch():
    def play(threads):
        batch = BatchEnv(300, seed=0, threads=threads)
        batch.reset()
        return [batch.step(batch.sample()).observation.tobytes() for _ in range(20)]

    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(play, [2, 3, 8])) == [play(1)] * 3


@pytest.mark.parametrize(("rows", "threads"), [(1, 1), (2, 2), (7, 3), (1000, 2), (100_000, 64)])
def test_every_row_is_run_once(rows, threads):
    def visit(start, stop, visits):
        visits[start:stop] += 1

    spread(visit, rows, threads, visits := np.zeros(rows, int))
    assert (visits == 1).all()


def test_an_interrupt_leaves_no_row_behind():
    visits, interrupts = np.zeros(5000, int), [KeyboardInterrupt]
    began = threading.Event()

    def visit(start, stop):
        visits[start:stop] += 1
        if threading.current_thread() is not threading.main_thread():
            began.wait(60)
        elif interrupts:
            began.set()
            raise interrupts.pop()

    with pytest.raises(KeyboardInterrupt):
        spread(visit, len(visits), 2)
    assert (visits == 1).all()
