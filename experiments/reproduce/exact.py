"""Measures the pocket tasks.

python experiments/reproduce/exact.py tasks [NAME ...]  solves them, and exploits the agents
python experiments/reproduce/exact.py speed             times the largest, on an idle machine
"""

import resource
import sys
import time
import warnings
from pathlib import Path

import numpy as np

from pandaspin_agents import LADDER, EditionWarning, make
from pandaspin_env import BatchEnv, SettingError
from pandaspin_env.envs.threads import cores
from pandaspin_env.formats.names import VERB_NAMES
from pandaspin_env.pandaspin_v0 import decode
from pandaspin_experiments import storage
from pandaspin_experiments.exact import POCKETS, SmallGame
from pandaspin_experiments.reporting.provenance import versions

TASKS, SPEED = Path("results/exact.json"), Path("results/exact-speed.json")
SMALLEST, LARGEST = "pocket-small-v0", "pocket-large-v0"
AGENTS = [name for name in LADDER if name != "grandmaster"]  # that one would take hours
ROUNDS = 20_000
ITERATIONS_WITHOUT_HISTORY = {SMALLEST: 200, "pocket-medium-v0": 150, LARGEST: 60}
DRAWS, SLOW_DRAWS = {"search": 32}, 2


def usage(game, agent):
    """The shares of rounds in which a spun card is bet, and in which the mandate is activated."""
    batch = BatchEnv(ROUNDS, seed=0, history=agent.history, threads=1, **game.settings)
    step, playing = batch.reset(), np.ones(ROUNDS, bool)
    while playing.any():
        step = batch.step(agent.act(step._asdict()), playing)
        playing &= ~step.terminated
    events = decode(batch.observe(0, final=True)["history"])
    verbs = np.array(["", *VERB_NAMES])[events["verb"]]
    spun = ((verbs == "bet") & (events["cards"] < 0).any(axis=2)).any(axis=1)
    activated = np.isin(verbs, ("activate", "offer")).any(axis=1)
    return {"spun": spun.mean(), "activated": activated.mean()}


def exploited(game, name, task):
    """Those that search give no probabilities. They are slow, so are sampled on one task only."""
    try:
        return {"exploitability": game.exploitability(make(name, 0, game.edition)).mean}
    except SettingError:
        if task != SMALLEST:
            return None
        agent, draws = make(name, 0, game.edition), DRAWS.get(name, SLOW_DRAWS)
        return {"exploitability": game.exploitability(agent, draws).mean, "draws": draws}


def measure_task(task):
    game = SmallGame(task)
    found = game.solve(0.001 if task == LARGEST else 0.0001)
    figures = {name: getattr(found, name) for name in ("value", "exploitability", "purified")}
    figures |= game.size._asdict() | usage(game, found.agent(seed=0))
    del found
    agents = {name: exploited(game, name, task) for name in AGENTS}
    iterations = ITERATIONS_WITHOUT_HISTORY.get(task)  # the search needs two seats
    least = iterations and game.exploitability(game.best_without_history(iterations)).mean
    return figures | {"agents": agents, "without_history": least, "versions": versions()}


def timed(work):
    began = time.perf_counter(), time.process_time()
    result = work()
    seconds = time.perf_counter() - began[0], time.process_time() - began[1]
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
    return result, {"seconds": seconds[0], "cpu_seconds": seconds[1], "peak_bytes": peak}


def measure_speed():
    warm = SmallGame(SMALLEST)  # compiles, if it must
    warm.exploitability(warm.solve(0.1).agent())
    steps = {}
    game, steps["Build the tree"] = timed(lambda: SmallGame(LARGEST))
    found, steps["Solve to 0.001"] = timed(lambda: game.solve(0.001))
    pairs = [(tree, part.plans) for tree, part in zip(game.trees, found.parts, strict=True)]
    _, steps["Both best responses to a given policy"] = timed(
        lambda: [tree.best_response(s, plans) for tree, plans in pairs for s in (0, 1)]
    )
    _, steps["Make the equilibrium's file"] = timed(lambda: len(found.agent().policy.to_bytes()))
    for name, temperature in (("Exploit `ppo`", 0), ("Exploit `ppo` at temperature 1", 1)):
        agent = make("ppo", 0, game.edition, temperature=temperature)
        _, steps[name] = timed(lambda agent=agent: game.exploitability(agent))
    return {"task": LARGEST, "cores": cores(), "steps": steps}


if __name__ == "__main__":
    warnings.simplefilter("ignore", EditionWarning)
    if sys.argv[1] == "speed":
        storage.write_json(SPEED, {"format": 1, **measure_speed(), "versions": versions()})
    for task in (sys.argv[2:] or POCKETS) if sys.argv[1] == "tasks" else ():
        tasks = storage.read_json(TASKS, 1)["tasks"] if TASKS.exists() else {}
        tasks[task] = measure_task(task)
        in_order = {name: tasks[name] for name in POCKETS if name in tasks}
        storage.write_json(TASKS, {"format": 1, "tasks": in_order})
