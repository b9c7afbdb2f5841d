"""Trains move-ppo with one thing changed at a time, for equal CPU time, and rates each against ppo.

    python results/ablation.py MINUTES SEEDS

Finished runs are kept in ablation.json, so two processes can share the work, and a rerun goes on.
"""

import copy
import sys
import time
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np
import torch
from filelock import FileLock, Timeout
from pandaspin_experiments.training.networks.sparse_layers import SparseLayers

from pandaspin_agents import make
from pandaspin_agents.neural import move_network
from pandaspin_experiments import storage
from pandaspin_experiments.tournaments.matches import win_rate
from pandaspin_experiments.training import TrainOptions, run, train
from pandaspin_experiments.training.algorithms import move_ppo
from pandaspin_experiments.training.networks import move_scorer

FILE, LOCKS = Path(__file__).with_name("ablation.json"), Path("runs/reproduce/ablation")
DEALS, SEED = 1500, 2027
AVERAGING, PULL, REFERENCE_STEPS = 0.02, 0.05, 64
ATTACH, POLICY_LOSS, SIDE_BY_SIDE = run.Run.attach, move_ppo.policy_loss, move_scorer._side_by_side


def attach_averaged(self, model, optimisers, export):
    """The agent has a moving average of the weights."""
    averaged = copy.deepcopy(model)

    @torch.no_grad()
    def follow(*_):
        for mean, weight in zip(averaged.parameters(), model.parameters(), strict=True):
            mean.lerp_(weight, AVERAGING)

    optimisers[-1].register_step_post_hook(follow)
    ATTACH(self, model, optimisers, lambda: (averaged.policy.export(), averaged.critic.export()))


def pulled_loss(policy, decisions, batch, run):
    """Adds the annealed divergence from a copy of the policy, which is renewed now and then."""
    run.steps = getattr(run, "steps", -1) + 1
    if run.steps % REFERENCE_STEPS == 0:
        run.reference = copy.deepcopy(policy)
    made = []
    with patch.object(move_ppo, "distribution", partial(noted, move_ppo.distribution, made)):
        loss = POLICY_LOSS(policy, decisions, batch, run)
    ((now, seen),) = made
    with torch.no_grad():
        then = move_ppo.distribution(run.reference, *seen)
    divergence = now.totals(now.logs.exp() * (now.logs - then.logs)).mean()
    return loss + PULL * run.now.factor * divergence


def noted(distribution, made, policy, *seen):
    made.append((distribution(policy, *seen), seen))
    return made[-1][0]


# Each has options, and attributes to replace.
VARIANTS = {
    "The defaults": ({}, []),
    "No lookahead": ({"lookahead": 0}, []),
    "Lookahead, with no PPO term": ({}, [(move_ppo, "policy_loss", lambda *_: torch.zeros(()))]),
    "No card counting": (
        {},
        [
            (move_network, "count_cards", lambda *_: None),
            (move_scorer, "_side_by_side", lambda *parts: SIDE_BY_SIDE(*parts[:-1])),
        ],
    ),
    "No ratings": ({"ratings": False}, []),
    "Dense layers": ({}, [(SparseLayers, "forward", SparseLayers.densely)]),
    "Returns run on through the next deal": (
        {},
        [(move_ppo, "just_dealt", lambda holdings: holdings.counts < 0)],
    ),
    "The policy is fitted to every decision": ({}, [(move_ppo, "POLICY_SHARE", 1.0)]),
    "Ruled-out moves are scored again": ({}, [(move_ppo, "RULED_OUT", -np.inf)]),
    "Added: averaged weights, in place of cooling": (
        {"cooling": 0},
        [(run.Run, "attach", attach_averaged)],
    ),
    "Added: a pull towards an earlier policy": ({}, [(move_ppo, "policy_loss", pulled_loss)]),
}


def trained(replacements, **options):
    with TemporaryDirectory() as folder, ExitStack() as stack:
        for replacement in [(run, "perf_counter", time.process_time), *replacements]:
            stack.enter_context(patch.object(*replacement))
        quiet = {"threads": 1, "evaluate": (), "evaluations": 1, "quiet": True}
        return make(train(TrainOptions(algo="move-ppo", out=Path(folder), **quiet, **options)))


def kept(minutes):
    data = storage.read_json(FILE, 1) if FILE.exists() else {}
    return data["runs"] if data.get("minutes") == minutes else []


def measure(name, minutes, seed):
    options, replacements = VARIANTS[name]
    agent = trained(replacements, minutes=minutes, seed=seed, **options)
    rate = win_rate(agent, make("ppo"), DEALS, SEED, players=2)
    row = {"variant": name, "seed": seed, "samples": agent.checkpoint.samples, "win_rate": rate}
    print(row, flush=True)
    with FileLock(LOCKS / "file"):
        runs = sorted([*kept(minutes), row], key=lambda run: list(VARIANTS).index(run["variant"]))
        storage.write_json(FILE, {"format": 1, "minutes": minutes, "deals": DEALS, "runs": runs})


if __name__ == "__main__":
    minutes, seeds = float(sys.argv[1]), int(sys.argv[2])
    LOCKS.mkdir(parents=True, exist_ok=True)
    trained([], samples=64, games=16, steps=4)  # loads the compiled code before any run is timed
    for seed in range(seeds):
        for number, name in enumerate(VARIANTS):
            try:
                with FileLock(LOCKS / f"{number}-{seed}", blocking=False):
                    if not any(
                        (run["variant"], run["seed"]) == (name, seed) for run in kept(minutes)
                    ):
                        measure(name, minutes, seed)
            except Timeout:
                continue
