"""How long a new process takes to reach its first results."""

import os
import subprocess
import sys
from tempfile import TemporaryDirectory
from time import perf_counter

FIRST_GAME = """
from pandaspin_env import pandaspin_v0

env = pandaspin_v0.env(players=3)
env.reset(seed=0)
for seat, agent in enumerate(env.agents):
    env.action_space(agent).seed(seat)
for agent in env.agent_iter():
    observation, reward, terminated, truncated, info = env.last()
    over = terminated or truncated
    env.step(None if over else env.action_space(agent).sample(observation["action_mask"]))
"""
FIRST_STEPS = """
from pandaspin_env import BatchEnv, pandaspin_v0

env = pandaspin_v0.env()
env.reset(seed=0)
env.step(env.last()[0]["action_mask"].argmax())
batch = BatchEnv(seed=0)
batch.reset()
batch.step(batch.sample())
"""


def start_seconds(program: str, later: int) -> list[float]:
    """The first start, which compiles into an empty cache, and then some later ones."""
    seconds = []
    with TemporaryDirectory() as cache:
        environment = {**os.environ, "NUMBA_CACHE_DIR": cache}
        for _ in range(1 + later):
            began = perf_counter()
            command = [sys.executable, "-c", program]
            subprocess.run(command, env=environment, check=True, stderr=subprocess.DEVNULL)
            seconds.append(perf_counter() - began)
    return seconds
