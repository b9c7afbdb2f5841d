"""Trains the runs that the manual shows, each on one core, and rates them in two-player games.

    python experiments/reproduce/training.py GROUP [SCALE]

Finished runs are kept in results/training.json, so two processes can share the work, and a rerun
goes on. To measure a group again, delete its runs there.
"""

import re
import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import chdir, suppress
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import torch
from filelock import FileLock, Timeout

from pandaspin_agents import make
from pandaspin_experiments import storage
from pandaspin_experiments.studies import training_jobs
from pandaspin_experiments.studies.trained import Trained, origin_of
from pandaspin_experiments.tournaments.matches import win_rate
from pandaspin_experiments.training import run as run_module

ROOT = Path(__file__).parents[2]
FILE, LOCKS, SEED = ROOT / "results/training.json", ROOT / "runs/reproduce/training", 2031
README = "The README's example"
LEARNED = {
    README: {},
    "`maskable-ppo`": {"algo": "maskable-ppo", "samples": 2_000_000},
    "`selfplay-ppo`": {"algo": "selfplay-ppo", "samples": 2_000_000},
    "`dmc`": {"algo": "dmc", "samples": 2_000_000},
    "`move-ppo`": {"algo": "move-ppo", "samples": 2_000_000},
    "`move-ppo`, for longer": {"algo": "move-ppo", "samples": 6_500_000},
}
ABLATIONS = (
    "move-ppo",
    "move-ppo(weight_decay=0.02)",
    "move-ppo(lookahead=0)",
    "move-ppo(largest=1)",
    "move-ppo(largest=0)",
)
# Each has its runs by name, its number of seeds, its opponents, and the deals against each.
GROUPS = {
    "learned": (LEARNED, 1, ("heuristic", "ppo", "master"), 1250),
    "ablation": ({f"`{a}`": {"algo": a, "minutes": 0.8} for a in ABLATIONS}, 3, ("ppo",), 1250),
}


def readmes_example():
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "README.md").read_text("utf-8"), re.DOTALL)
    code, names = next(each for each in blocks if "MaskablePPO" in each), {}
    with TemporaryDirectory() as folder, chdir(folder):
        exec(code, names)
    return make(names["model"]), names["model"].num_timesteps, time.process_time()


def trained(options):
    options = training_jobs.training({"players": 2}, device="cpu", **options)
    training_jobs.sample_training(options)  # so that no compiling is timed
    with training_jobs.trained(options) as file:
        origin, _ = origin_of(Trained(file))
        return make(file), origin.samples, origin.seconds


def measured(group, name, seed, scale):
    runs, _, opponents, deals = GROUPS[group]
    options = runs[name] | {"seed": seed}
    options |= {"samples": options["samples"] // scale} if "samples" in options else {}
    options |= {"minutes": options["minutes"] / scale} if "minutes" in options else {}
    torch.set_num_threads(1)
    run_module.perf_counter = time.process_time  # so that other programs take none of its minutes
    agent, samples, seconds = readmes_example() if name == README else trained(options)
    memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
    rates = {each: win_rate(agent, make(each), deals, SEED, players=2) for each in opponents}
    figures = {"samples": samples, "seconds": seconds, "peak_bytes": memory, "win_rates": rates}
    return {"group": group, "name": name, "seed": seed} | figures


def kept():
    return storage.read_json(FILE, 1)["runs"] if FILE.exists() else []


def add(group, name, seed, scale):
    if (group, name, seed) in [(run["group"], run["name"], run["seed"]) for run in kept()]:
        return
    with ProcessPoolExecutor(1, get_context("spawn")) as fresh:  # for its own peak of memory
        print(row := fresh.submit(measured, group, name, seed, scale).result(), flush=True)
    order = [name for runs, *_ in GROUPS.values() for name in runs]
    with FileLock(LOCKS / "file"):
        runs = sorted([*kept(), row], key=lambda run: (order.index(run["name"]), run["seed"]))
        storage.write_json(FILE, {"format": 1, "seed": SEED, "runs": runs})


if __name__ == "__main__":
    group, scale = sys.argv[1], int(sys.argv[2]) if sys.argv[2:] else 1
    LOCKS.mkdir(parents=True, exist_ok=True)
    for seed in range(GROUPS[group][1]):
        for number, name in enumerate(GROUPS[group][0]):
            with suppress(Timeout), FileLock(LOCKS / f"{group}-{number}-{seed}", blocking=False):
                add(group, name, seed, scale)
