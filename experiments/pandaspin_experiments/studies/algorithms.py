"""The trainers at equal samples on the suite's tasks, with any other agents beside them."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import Any, get_args

import numpy as np

from pandaspin_agents import make
from pandaspin_env import Edition, SettingError
from pandaspin_env.errors import shown
from pandaspin_env.extras import require
from pandaspin_env.formats.arguments import as_edition, whole
from pandaspin_env.typing import FilePath

from ..jobs.runner import Job, Run
from ..reporting.estimates import Estimate, over_seeds
from ..reporting.reports import Row, as_data, versions
from ..tournaments.entrants import Entrant, enter, enter_all
from ..training import TrainOptions
from ..training.options import SELF, Algo
from . import training_jobs
from .algorithms_report import AlgorithmStudy
from .suite import TASKS, task_named

ALGORITHMS: tuple[str, ...] = get_args(Algo)
DEFAULT_TASKS = ("small-v0", "unseen-mandates-v0")
CURVE_POINTS = 6
CURVE_DEALS = 400


def study_algorithms(
    samples: int = 1_000_000,
    seeds: int = 3,
    *,
    tasks: Sequence[str] = DEFAULT_TASKS,
    algorithms: Sequence[str] = ALGORITHMS,
    agents: Iterable[Any] | Mapping[str, Any] = (),
    edition: Edition | FilePath | None = None,
    out: FilePath | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: bool = False,
) -> AlgorithmStudy:
    """Train each algorithm by self-play on each task, once for each seed from 0, and score it.

    `agents` are scored too, as they are. In a dict by name, a list of agents stands for the seeds
    of one method. The other arguments are as `tournament`'s.
    """
    cards, samples, seeds = (
        as_edition(edition),
        whole("samples", samples, 1),
        whole("seeds", seeds, 1),
    )
    names = [task_named(name).name for name in _words("tasks", tasks)]
    run = Run(out, workers, scheduler, progress)
    methods, algorithms = _methods(agents, cards, run.remote), _words("algorithms", algorithms)
    if not names or not (algorithms or methods):
        raise SettingError("a study needs a task, and an algorithm or an agent")
    if not all(methods.values()):
        raise SettingError("each name in agents needs at least one agent")
    for name in methods.keys() & set(algorithms):
        raise SettingError(f"{shown(name)} names an algorithm: give the agent another name")
    if algorithms and not run.remote:
        require("train", "torch")

    jobs = []
    for task in dict.fromkeys(names):
        settings = {**TASKS[task].settings, "edition": cards}
        for algo in algorithms:
            for seed in range(seeds):
                budget = {"samples": samples, "evaluations": CURVE_POINTS, "keep": True}
                options = training_jobs.training(
                    settings, algo=algo, seed=seed, opponents=(SELF,), **budget
                )
                inputs = {"task": task, "method": algo, "seed": seed}
                jobs.append(Job(inputs, partial(_learn, options, task, cards)))
        for method, entrants in methods.items():
            for seed, entrant in enumerate(entrants):
                inputs = {
                    "task": task,
                    "method": method,
                    "seed": seed,
                    "agent": entrant.fingerprint,
                }
                jobs.append(Job(inputs, partial(_score, entrant, task, cards)))

    plan = {"samples": samples, "edition": as_data({"edition": cards})["edition"]}
    with run.claim({"kind": AlgorithmStudy.kind, **plan}):
        results = run.do(jobs)
        about = {
            **plan,
            "tasks": {name: _described(name) for name in names},
            "versions": versions(),
        }
        report = AlgorithmStudy(about, _tables(jobs, results))
        if run.out:
            for job, result in zip(jobs, results, strict=True):
                if "weights" in result:
                    name = "{task}-{method}-{seed}.safetensors".format_map(job.inputs)
                    training_jobs.unpack(result["weights"], run.out / "agents" / name)
            report.save(run.out)
    return report


def _words(name: str, words: Sequence[str]) -> list[str]:
    if not isinstance(words, str | list | tuple):
        raise SettingError(f"{name} must be a list of names, not {shown(words)}")
    return [words] if isinstance(words, str) else list(dict.fromkeys(words))


def _methods(
    agents: Iterable[Any] | Mapping[str, Any], cards: Edition, remote: bool
) -> dict[str, list[Entrant]]:
    if not isinstance(agents, Mapping):
        return {entrant.name: [entrant] for entrant in enter_all(agents, cards, remote)}
    return {
        str(name): [
            enter(each, cards, remote) for each in (own if isinstance(own, list | tuple) else [own])
        ]
        for name, own in agents.items()
    }


def _described(name: str) -> dict[str, Any]:
    task = TASKS[name]
    return {"settings": as_data(task.settings), "deals": task.deals, "seed": task.seed}


def _learn(options: TrainOptions, task: str, cards: Edition) -> dict[str, Any]:
    with training_jobs.trained(options) as agent:
        kept = {int(file.stem.split("-")[1]): file for file in agent.parent.glob("agent-*")}
        curve = [
            [samples, TASKS[task].measure(make(kept[samples], 0, cards), cards, CURVE_DEALS)]
            for samples in sorted(kept)[:-1]
        ]
        scores = TASKS[task].measure(make(agent, 0, cards), cards)
        return {
            "scores": scores,
            "samples": max(kept),
            "seconds": training_jobs.seconds(agent),
            "curve": [*curve, [max(kept), scores]],
            "weights": training_jobs.packed(agent),
        }


def _score(entrant: Entrant, task: str, cards: Edition) -> dict[str, Any]:
    return {"scores": TASKS[task].measure(entrant.agent(0, cards), cards)}


def _tables(jobs: Sequence[Job], results: Sequence[Any]) -> dict[str, list[Row]]:
    by_method = defaultdict(list)
    for job, result in zip(jobs, results, strict=True):
        by_method[job.inputs["task"], job.inputs["method"]].append(result)

    tables: dict[str, list[Row]] = {"scores": [], "runs": [], "curves": []}
    for (task, method), runs in by_method.items():
        for score in TASKS[task].scores:
            key = {"task": task, "method": method, "score": score}
            rates = [Estimate(*run["scores"][score]) for run in runs]
            tables["scores"].append(key | {"win_rate": over_seeds(rates), "seeds": len(runs)})
            for seed, (run, rate) in enumerate(zip(runs, rates, strict=True)):
                cost = {name: run.get(name) for name in ("samples", "seconds")}
                tables["runs"].append(key | {"seed": seed, "win_rate": rate} | cost)
            for points in zip(*(run.get("curve", ()) for run in runs), strict=False):
                samples = int(np.mean([samples for samples, _ in points]))
                rate = over_seeds([Estimate(*scores[score]) for _, scores in points])
                tables["curves"].append(key | {"samples": samples, "win_rate": rate})
    return tables
