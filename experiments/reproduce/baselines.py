"""Trains and scores the baselines that ship in the package.

    python experiments/reproduce/baselines.py TASK SAMPLES SEEDS [METHOD ...] [--train-only]

Runs that the package already holds, at this budget and with every score, are kept, so a rerun
adds methods or seeds. To time a task on another processor, or after a change to a trainer,
first delete its file from the package. After a change to `master`, give --again.
"""

import argparse
import copy
import runpy
import time
import warnings
from dataclasses import replace
from itertools import product
from operator import itemgetter
from pathlib import Path

import torch
from filelock import FileLock

from pandaspin_agents import EditionWarning
from pandaspin_experiments import storage
from pandaspin_experiments.bench.run import processor
from pandaspin_experiments.exact import POCKETS, SmallGame
from pandaspin_experiments.exact.temperatures import AS_IT_PLAYS
from pandaspin_experiments.reporting.estimates import Estimate
from pandaspin_experiments.studies import Comparison, Trained, compare, training_jobs
from pandaspin_experiments.studies.algorithms import CURVE_POINTS, task_training
from pandaspin_experiments.studies.comparison import BASELINES
from pandaspin_experiments.studies.comparison_report import BASELINE, REFERENCE
from pandaspin_experiments.studies.suite import HELD_OUT, TASKS
from pandaspin_experiments.training import train

ROOT, RUNS = Path(__file__).parents[2], Path("runs/reproduce/baselines")
REFERENCES = ("greedy", "heuristic", "ppo", "master")
PROCESSORS = {"AMD EPYC (family 25, model 1)": "AMD EPYC (Zen 3)"}
# What tells a network a blue side that is not yet face up, or what the mandate does.
AHEAD = [
    *map("_".join, product(("spun", "laid", "returning"), ("values", "symbols"))),
    *("recoverable", "ability"),
]
# The other inputs that vary with the edition. White values and element cards do not.
FACE_UP = [
    *("values", "blue", "bound", "symbols", "public_values", "public_symbols"),
    *("shown_answers", "open_answers", "earns", "points"),
]
HIDDEN = {"move-ppo, faces only": AHEAD, "move-ppo, blind": AHEAD + FACE_UP}
# The package's runs of these are of the network over actions.
OVER_ACTIONS = {
    "maskable-ppo": {"algo": "maskable-ppo(horizon='game')", "network": "actions"},
    "selfplay-ppo": {"algo": "selfplay-ppo", "network": "actions"},
    "dmc": {
        "algo": "dmc(horizon='game', exploration=0.02, weight_decay=0.02)",
        "network": "actions",
    },
}


def methods(task):
    """By name, a trainer's options or a function that yields samples and agents."""
    points = {"points": 0.0 if task in POCKETS else 0.1}
    trainers = {name: own | points for name, own in OVER_ACTIONS.items()}
    trainers["move-ppo"] = {"algo": "move-ppo"}
    if task in POCKETS:
        return {
            f"{algo}, entropy {entropy}": trainers[algo] | {"entropy": entropy}
            for algo in ("selfplay-ppo", "move-ppo", "maskable-ppo")
            for entropy in (0.01, 0.05, 0.2)
        } | {"dmc": trainers["dmc"], "PPO with history": with_history, "NFSP": nfsp}
    controls = {"move-ppo, test editions": {"algo": "move-ppo", "editions": (str(HELD_OUT),)}}
    for name in ("move-ppo, no ratings", *HIDDEN):
        controls[name] = {"algo": f"move-ppo(without={HIDDEN.get(name, [])})", "ratings": False}
    return trainers | (controls if "cards" in task else {})


def with_history(task, samples, seed):
    learn = runpy.run_path(ROOT / "experiments/examples/recurrent.py")["learn"]
    return ((done, agent) for done, agent, _ in learn(task, samples, seed=seed))


def nfsp(task, samples, seed):
    return runpy.run_path(Path(__file__).with_name("nfsp.py"))["learn"](task, samples, seed)


def trained(task, name, samples, seed):
    """Seconds are the processor's, so that other programs count for little."""
    method = methods(task)[name]
    if callable(method):
        earlier, began = {}, time.process_time()
        for done, agent in method(task, samples, seed):
            if samples > done >= len(earlier) * samples / CURVE_POINTS:
                earlier[done] = copy.deepcopy(agent)
        return Trained(agent, done, time.process_time() - began, earlier)
    out = RUNS / f"{task}-{samples}" / f"{name}-{seed}"
    place = {"out": out, "resume": (out / "trainer.pt").exists(), "device": "cpu", "seed": seed}
    options = task_training(task, None, samples=samples, **place, **method)
    training_jobs.sample_training(replace(options, resume=False))  # loads the compiled code
    return train(options)


def shipped(task):
    file = BASELINES / f"{task}.json"
    return Comparison.load(file) if file.exists() else Comparison({}, {"runs": [], "curves": []})


def ship(task, report, seed, kind):
    """Put a report's one run in the package, in place of any of the same method and seed.

    A task's seconds are all from one processor, so a run on another is added without its own.
    If it replaces a run of the same budget, it keeps that one's.
    """
    key, same = (report.tables["runs"][0]["method"], seed), itemgetter("method", "seed", "samples")
    with FileLock(RUNS / "lock"):
        before = shipped(task)
        runs, curves = (
            [row for row in before.tables[name] if (row["method"], row["seed"]) != key]
            for name in ("runs", "curves")
        )
        here, own = PROCESSORS.get(processor(), processor()), {"seed": seed, "kind": kind}
        hardware = before.about["hardware"] if any(row["seconds"] for row in runs) else here
        if hardware != here:
            seconds = {same(row): row["seconds"] for row in before.tables["runs"]}
            own["seconds"] = seconds.get(same(report.tables["runs"][0] | own))
        runs += [row | own for row in report.tables["runs"]]
        curves += [row | {"seed": seed} for row in report.tables["curves"]]
        timed = {"hardware": hardware if any(row["seconds"] for row in runs) else None}
        merged = Comparison(report.about | timed, {"runs": runs, "curves": curves})
        storage.write_json(BASELINES / f"{task}.json", merged.as_data())
    print(key, [f"{row['value'].mean:.3f}" for row in report.tables["runs"]], flush=True)


def add_references(task):
    for name in REFERENCES:
        ship(task, report := compare({name: name}, task, baselines=False, workers=1), 0, REFERENCE)
    if task in POCKETS:
        floor = Estimate(*[SmallGame(task).solve(0.0001).exploitability] * 3)
        row = report.tables["runs"][0] | {"method": "CFR+", "value": floor, "measured": AS_IT_PLAYS}
        ship(task, Comparison(report.about, {"runs": [row], "curves": []}), 0, REFERENCE)


def add_run(task, name, samples, seed, train_only, again):
    own = [
        row for row in shipped(task).tables["runs"] if (row["method"], row["seed"]) == (name, seed)
    ]
    scores = 1 if task in POCKETS else len(TASKS[task].scores)
    if not again and len(own) == scores and 1 <= own[0]["samples"] / samples < 1.1:
        return
    agent = trained(task, name, samples, seed)
    if not train_only:
        ship(task, compare({name: agent}, task, baselines=False, workers=1), seed, BASELINE)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", choices=TASKS)
    parser.add_argument("samples", type=int)
    parser.add_argument("seeds", type=int, help="0 scores the built-in agents")
    parser.add_argument("methods", nargs="*", help="by default, all")
    parser.add_argument("--train-only", action="store_true", help="a later run scores them")
    parser.add_argument("--again", action="store_true", help="replace the runs that are held")
    given = parser.parse_args()
    RUNS.mkdir(parents=True, exist_ok=True)
    torch.set_num_threads(1)
    warnings.simplefilter("ignore", EditionWarning)
    if not given.seeds:
        add_references(given.task)
    for seed in range(given.seeds):
        for name in given.methods or methods(given.task):
            add_run(given.task, name, given.samples, seed, given.train_only, given.again)
