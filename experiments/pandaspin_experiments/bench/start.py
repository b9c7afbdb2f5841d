"""How long a new process takes to reach its first step."""

import os
import subprocess
import sys
from tempfile import TemporaryDirectory
from time import perf_counter

FIRST_STEPS = """
from pandaspin_env import BatchEnv, pandaspin_v0

env = pandaspin_v0.env()
env.reset(seed=0)
env.step(env.last()[0]["action_mask"].argmax())
batch = BatchEnv(seed=0)
batch.reset()
batch.step(batch.sample())
"""


def start_seconds(later: int) -> list[float]:
    """The first start, which compiles into an empty cache, and then some later ones."""
    seconds = []
    with TemporaryDirectory() as cache:
        environment = {**os.environ, "NUMBA_CACHE_DIR": cache}
        for _ in range(1 + later):
            began = perf_counter()
            command = [sys.executable, "-c", FIRST_STEPS]
            subprocess.run(command, env=environment, check=True, stderr=subprocess.DEVNULL)
            seconds.append(perf_counter() - began)
    return seconds
