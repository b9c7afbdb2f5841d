"""Tunes, trains and scores the baselines that ship in the package.

    python experiments/reproduce/baselines.py {tune,train,references} TASK [ALGORITHM ...]

Each algorithm's rows replace its old ones as soon as they are done. Several of these commands can
run at once. A row's runs are those of `pandaspin train --task TASK --algo ALGORITHM --seed SEED`.
"""

import argparse
import re
import warnings
from itertools import product
from pathlib import Path

from filelock import FileLock

from pandaspin_agents import EditionWarning
from pandaspin_experiments import storage
from pandaspin_experiments.bench.run import processor
from pandaspin_experiments.exact import POCKETS, SmallGame
from pandaspin_experiments.exact.temperatures import AS_IT_PLAYS
from pandaspin_experiments.reporting.estimates import Estimate
from pandaspin_experiments.studies import Comparison, Tuning, compare, study_algorithms, tune
from pandaspin_experiments.studies.comparison import BASELINES
from pandaspin_experiments.studies.comparison_report import BASELINE, REFERENCE
from pandaspin_experiments.studies.suite import TASKS
from pandaspin_experiments.studies.tuning import SHARE_OF_BUDGET
from pandaspin_experiments.training.tuned import OVER_ACTIONS, TRIALS, tuned_on

RUNS = Path("runs/reproduce/baselines")
REFERENCES = ("greedy", "heuristic", "ppo", "master")
PROCESSORS = {
    "AMD EPYC (family 25, model 1)": "AMD EPYC (Zen 3)",
    "AMD EPYC (family 26, model 2)": "AMD EPYC (Zen 5)",
    "Intel(R) Xeon(R) Processor @ 2.60GHz (family 6, model 106)": "Intel Xeon (Ice Lake)",
    "Intel(R) Xeon(R) Processor (family 6, model 167)": "Intel Xeon (2.0 GHz, with AMX)",
}
TUNED = ("selfplay-ppo", "mmd", "rnad", "nfsp", "psro", "dmc", "maskable-ppo")
TUNED += (OVER_ACTIONS.format("selfplay-ppo"),)
RETRIED = 3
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
HIDDEN = {"move-ppo, no ratings": [], "move-ppo, blind": AHEAD + FACE_UP}
CONTROLS = {name: f"move-ppo(ratings=False, without={each})" for name, each in HIDDEN.items()}


def rows_of(task):
    return ("move-ppo", *CONTROLS) if task == "unseen-cards-v0" else (*TUNED, "move-ppo")


def folder(step, task, name, scale):
    return RUNS / re.sub(r"\W+", "-", f"{step} {task} {name} {scale}")


def add_trials(task, name, scale, workers):
    how = {"samples": int(SHARE_OF_BUDGET * TASKS[task].samples / scale), "workers": workers}
    if task != tuned_on(task):
        how |= {"retry": TRIALS / f"{tuned_on(task)}.json", "trials": RETRIED}
    report = tune([name], task, out=folder("tune", task, name, scale), device="cpu", **how)
    ranges, rows = report.about["ranges"], report.tables["trials"]
    with FileLock(RUNS / "lock"):
        if (file := TRIALS / f"{task}.json").exists():
            before = Tuning.load(file)
            ranges = before.about["ranges"] | ranges
            rows = [row for row in before.tables["trials"] if row["algorithm"] != name] + rows
        ranges = {each: ranges[each] for each in TUNED if each in ranges}
        storage.write_json(
            file, Tuning(report.about | {"ranges": ranges}, {"trials": rows}).as_data()
        )
    print(report.ranked(name)[0], flush=True)


def add_runs(task, name, scale, workers):
    study = study_algorithms(
        TASKS[task].samples // scale,
        tasks=[task],
        algorithms=[CONTROLS.get(name, name)],
        baselines=False,
        out=folder("train", task, name, scale),
        workers=workers,
        device="cpu",
    )
    ship(study.comparisons[task], name, BASELINE)


def add_references(task, workers):
    for name in REFERENCES:
        report = compare({name: name}, task, baselines=False, workers=workers)
        ship(report, name, REFERENCE)
    if task in POCKETS:
        floor = Estimate(*[SmallGame(task).solve(0.0001).exploitability] * 3)
        row = report.tables["runs"][0] | {"value": floor, "measured": AS_IT_PLAYS}
        ship(Comparison(report.about, {"runs": [row], "curves": []}), "CFR+", REFERENCE)


def ship(report, name, kind):
    """Put a report's one method in the package."""
    task, here = report.about["task"], PROCESSORS.get(processor(), processor())
    own = {"method": name, "kind": kind} | ({"hardware": here} if kind == BASELINE else {})
    runs = [row | own for row in report.tables["runs"]]
    curves = [row | {"method": name} for row in report.tables["curves"] if kind == BASELINE]
    with FileLock(RUNS / "lock"):
        if (file := BASELINES / f"{task}.json").exists():
            before = Comparison.load(file)
            runs += [row for row in before.tables["runs"] if row["method"] != name]
            curves += [row for row in before.tables["curves"] if row["method"] != name]
        about = report.about | {"hardware": hardware_of(runs)}
        merged = Comparison(about, {"runs": runs, "curves": curves})
        storage.write_json(file, merged.as_data())
    headline = merged.about["headline"]
    print(task, name, f"{merged.scores[name, headline]:.4f}", flush=True)


def hardware_of(runs):
    """The processor of most methods, and then the exceptions."""
    methods = {}
    for name, hardware in sorted({(r["method"], r["hardware"]) for r in runs if "hardware" in r}):
        methods.setdefault(hardware, []).append(name)
    usual, *others = sorted(methods, key=lambda each: -len(methods[each])) or [None]
    return usual and usual + "".join(
        f", but of {each} for {', '.join(methods[each])}" for each in others
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("step", choices=("tune", "train", "references"))
    parser.add_argument("task", choices=TASKS)
    parser.add_argument("algorithms", nargs="*", help="by default, all")
    parser.add_argument("--scale", type=int, default=1, help="divides the budgets, for a trial")
    parser.add_argument("--workers", type=int)
    given = parser.parse_args()
    RUNS.mkdir(parents=True, exist_ok=True)
    warnings.simplefilter("ignore", EditionWarning)
    if given.step == "references":
        add_references(given.task, given.workers)
    else:
        add, usual = (
            (add_trials, TUNED) if given.step == "tune" else (add_runs, rows_of(given.task))
        )
        for name in given.algorithms or usual:
            add(given.task, name, given.scale, given.workers)
