"""The trainers at equal samples on the suite's tasks, with any other agents beside them."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from pandaspin_agents import make
from pandaspin_env import Edition, PandaSpinError, SettingError
from pandaspin_env.errors import shown
from pandaspin_env.extras import require
from pandaspin_env.formats.arguments import as_edition, whole
from pandaspin_env.typing import FilePath

from .. import storage
from ..jobs.runner import Job, JobRunner
from ..reporting.estimates import Estimate, over_seeds
from ..reporting.provenance import as_data, versions
from ..reporting.reports import Row
from ..tournaments.entrants import Entrant, enter, enter_all
from ..tournaments.tables import sample_play
from ..training import TrainOptions
from ..training.options import SELF
from . import training_jobs
from .algorithms_report import AlgorithmStudy
from .suite import TASKS, task_named
from .training_jobs import sample_training

DEFAULT_ALGORITHMS = ("maskable-ppo", "selfplay-ppo", "dmc")
DEFAULT_TASKS = ("small-v0", "unseen-mandates-v0")
CURVE_POINTS = 6
CURVE_DEALS = 400


def study_algorithms(
    samples: int = 1_000_000,
    seeds: int = 3,
    *,
    tasks: Sequence[str] = DEFAULT_TASKS,
    algorithms: Sequence[str] = DEFAULT_ALGORITHMS,
    agents: Iterable[Any] | Mapping[str, Any] = (),
    edition: Edition | FilePath | None = None,
    out: FilePath | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: bool = False,
    fresh: bool = False,
    device: str = "auto",
) -> AlgorithmStudy:
    """Train each algorithm by self-play on each task, and score it.

    Args:
        samples: The budget of each training run.
        seeds: How many runs each algorithm gets on each task. Their seeds count from 0.
        tasks: Names of the suite's tasks.
        algorithms: Names of trainers. With none, only `agents` are scored.
        agents: Agents to score as they are, in a list or in a dict by name. In a dict, a list of
            agents stands for the seeds of one method.
        edition: An edition or its file. None is the house edition.
        out: A folder for the results and the trained agents. It also keeps finished jobs.
        workers: As for `tournament`, as are `scheduler`, `progress` and `fresh`.
        device: The torch device to train on. By default a GPU, if there is one.

    Returns:
        The scores and the learning curves.

    Raises:
        SettingError: An argument is not allowed, or `out` holds something else.
        AgentError: An agent raised an exception, or played an illegal move.
    """
    cards, samples, seeds = (
        as_edition(edition),
        whole("samples", samples, 1),
        whole("seeds", seeds, 1),
    )
    names = [task_named(name).name for name in _words("tasks", tasks)]
    runner = JobRunner(out, workers, scheduler, progress, fresh)
    methods, algorithms = _methods(agents, cards, runner.remote), _words("algorithms", algorithms)
    if not names or not (algorithms or methods):
        raise SettingError("a study needs a task, and an algorithm or an agent")
    if not all(methods.values()):
        raise SettingError("each name in agents needs at least one agent")
    for name in methods.keys() & set(algorithms):
        raise SettingError(f"{shown(name)} names an algorithm: give the agent another name")
    if algorithms and not runner.remote:
        require("train", "torch")

    jobs = []
    budget = {"samples": samples, "evaluations": CURVE_POINTS, "keep": True, "device": device}
    for task in dict.fromkeys(names):
        settings = {**TASKS[task].settings, "edition": TASKS[task].edition(cards)}
        for algo, seed in product(algorithms, range(seeds)):
            options = training_jobs.training(
                settings, algo=algo, seed=seed, opponents=(SELF,), **budget
            )
            inputs = {"task": task, "method": algo, "seed": seed}
            inputs |= training_jobs.trainer_inputs(options)
            learn = partial(_learn, options, task, settings["edition"])
            jobs.append(runner.long_job(inputs, learn, (algo,), partial(sample_training, options)))
        for method, entrants in methods.items():
            for seed, entrant in enumerate(entrants):
                inputs = {
                    "task": task,
                    "method": method,
                    "seed": seed,
                    "agent": entrant.fingerprint,
                }
                score = partial(_score, entrant, task, settings["edition"])
                suspects = (f"{method}, seed {seed}",) if entrant.opaque else ()
                sample = partial(sample_play, entrant, TASKS[task].game_settings(cards))
                jobs.append(runner.long_job(inputs, score, suspects, sample))

    plan = {"samples": samples, "edition": as_data({"edition": cards})["edition"]}
    with runner.claim({"kind": AlgorithmStudy.kind, **plan}, AlgorithmStudy.files()):
        results = runner.do(jobs)
        about = {
            **plan,
            "tasks": {name: _described(name) for name in names},
            "versions": versions(),
        }
        report = AlgorithmStudy(about, _tables(jobs, results))
        if runner.out:
            entered = [entrant.path for entrants in methods.values() for entrant in entrants]
            _save_agents(runner.out, jobs, results, entered)
            report.save(runner.out)
    return report


def _save_agents(
    out: Path, jobs: Sequence[Job], results: Sequence[Any], entered: Sequence[Path | None]
) -> None:
    """Write the trained agents. Those of an earlier run go, unless they were entered in this."""
    stale = set()
    with suppress(PandaSpinError):
        runs = AlgorithmStudy.load(out).tables["runs"]
        stale = {_agent_file(run) for run in runs if run["samples"] is not None}
    for job, result in zip(jobs, results, strict=True):
        if "weights" in result:
            training_jobs.unpack(result["weights"], out / _agent_file(job.inputs))
            stale.discard(_agent_file(job.inputs))
    storage.discard(out, [file for file in stale if (out / file).resolve() not in entered])


def _agent_file(run: Mapping[str, Any]) -> str:
    name = re.sub(r"[^\w.-]", "_", "{task}-{method}-{seed}".format_map(run))
    return f"agents/{name}.safetensors"


def _words(name: str, words: Sequence[str]) -> list[str]:
    if not isinstance(words, str | list | tuple) or not all(isinstance(w, str) for w in words):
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
    several = {"editions": str(task.settings["editions"])} if "editions" in task.settings else {}
    return {
        "settings": as_data({**task.settings, **several}),
        "deals": task.deals,
        "seed": task.seed,
    }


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
