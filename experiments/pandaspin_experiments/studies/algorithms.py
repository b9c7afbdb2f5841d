"""Training several methods on the suite's tasks, and then comparing them."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from pandaspin_agents.neural.pickled import TRUSTED
from pandaspin_env import Edition, SettingError
from pandaspin_env.errors import shown
from pandaspin_env.extras import require
from pandaspin_env.formats.arguments import as_edition, whole
from pandaspin_env.typing import FilePath

from .. import storage
from ..exact.temperatures import check_used
from ..jobs.runner import Job, JobRunner
from ..reporting.provenance import as_data, versions
from ..tasks import TASKS, task_named
from ..tournaments.entrants import enter_all
from ..training.algorithm import ALGORITHMS
from . import training_jobs
from .algorithms_report import AlgorithmStudy
from .comparison import DEFAULT_TASK, Table, check_temperature, score_runs

DEFAULT_ALGORITHMS = tuple(ALGORITHMS)
DEFAULT_TASKS = (DEFAULT_TASK,)
CURVE_POINTS = 5


def study_algorithms(
    samples: int | None = None,
    seeds: int | None = None,
    *,
    tasks: Sequence[str] = DEFAULT_TASKS,
    algorithms: Sequence[str] = DEFAULT_ALGORITHMS,
    agents: Iterable[Any] | Mapping[str, Any] = (),
    temperature: float | None = None,
    baselines: bool = True,
    edition: Edition | FilePath | None = None,
    out: FilePath | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: bool = False,
    fresh: bool = False,
    device: str = "auto",
) -> AlgorithmStudy:
    """Train each algorithm on each task, under its protocol, and then `compare` the runs.

    Args:
        samples: The budget of each training run. By default, the task's.
        seeds: How many runs each algorithm gets on each task. By default, the task's five.
        tasks: Names of the suite's tasks.
        algorithms: Trainers, each as `TrainOptions.algo` takes it. With none, nothing is trained.
        agents: Agents to score as they are, in a list or in a dict by name. In a dict, a list of
            agents stands for the seeds of one method.
        temperature: As for `compare`, as are `baselines` and `edition`.
        out: A folder for the results and the runs. It also keeps finished jobs.
        workers: As for `tournament`, as are `scheduler`, `progress` and `fresh`.
        device: The torch device to train on, as for `train`.

    Returns:
        A comparison for each task.

    Raises:
        SettingError: An argument is not allowed, or `out` holds something else.
        AgentError: An agent raised an exception, or played an illegal move.
    """
    cards = as_edition(edition)
    samples = None if samples is None else whole("samples", samples, 1)
    seeds = None if seeds is None else whole("seeds", seeds, 1)
    names = list(
        dict.fromkeys(task_named(name).name for name in training_jobs.words("tasks", tasks))
    )
    runner = JobRunner(out, workers, scheduler, progress, fresh)
    methods, algorithms = _methods(agents, cards), training_jobs.words("algorithms", algorithms)
    if not names or not (algorithms or methods):
        raise SettingError("a study needs a task, and an algorithm or an agent")
    for name in methods.keys() & set(algorithms):
        raise SettingError(f"{shown(name)} names an algorithm: give the agent another name")
    if algorithms and not runner.remote:
        require("train", "torch")
    check_temperature(temperature, names)
    tables = {task: Table(task, cards, temperature, baselines, runner) for task in names}
    for table, (method, given) in product(tables.values(), methods.items()):
        table.add(method, given)
    if not algorithms:
        check_used(temperature, (run.measured for table in tables.values() for run in table.runs))
    runs = [
        (task, algo, seed)
        for task, algo in product(names, algorithms)
        for seed in range(seeds or TASKS[task].seeds)
    ]
    jobs = [_training_job(runner, *run, cards, samples=samples, device=device) for run in runs]

    plan = {"samples": samples, "edition": as_data({"edition": cards})["edition"]}
    claim = runner.claim({"kind": AlgorithmStudy.kind, **plan}, AlgorithmStudy.files())
    with claim, TemporaryDirectory() as scratch:
        score_runs(tables.values(), runner)  # an agent that cannot be scored wastes no training
        home, folders = runner.out or Path(scratch), dict[tuple[str, str], list[FilePath]]()
        for (task, algo, seed), result in zip(runs, runner.do(jobs), strict=True):
            folder = home / "agents" / re.sub(r"[^\w.-]+", "_", f"{task}-{algo}-{seed}")
            files = training_jobs.unpacked(result["files"])
            # A worker signs a pickled agent with its own key, and it ran the caller's own code.
            run = storage.write_beside(folder, files)
            folders.setdefault((task, algo), []).append(f"{TRUSTED}{run}" if runner.remote else run)
        for (task, algo), own in folders.items():
            tables[task].add(algo, own)
        about = {**plan, "tasks": {name: _described(name) for name in names}}
        score_runs(tables.values(), runner)
        comparisons = [table.report() for table in tables.values()]
        report = AlgorithmStudy._of(about | {"versions": versions()}, comparisons)
        if runner.out:
            report.save(runner.out)
    return report


def _training_job(
    runner: JobRunner, task: str, algo: str, seed: int, cards: Edition, **budget: Any
) -> Job:
    curve = {"evaluations": CURVE_POINTS, "keep": True}
    options = training_jobs.on_task(task, cards, algo=algo, seed=seed, **curve, **budget)
    inputs = {"task": task, "method": algo, "seed": seed, **training_jobs.trainer_inputs(options)}
    work = partial(training_jobs.run_files, options)
    return runner.long_job(inputs, work, (algo,), partial(training_jobs.sample_training, options))


def _methods(agents: Iterable[Any] | Mapping[str, Any], cards: Edition) -> dict[str, Any]:
    """By name. Those in a list are named as in a tournament."""
    if isinstance(agents, Mapping):
        return {str(name): given for name, given in agents.items()}
    if isinstance(agents, Iterable) and not isinstance(agents, str):
        agents = list(agents)
    entrants = enter_all(agents, cards, remote=False)
    return {entrant.name: given for entrant, given in zip(entrants, agents, strict=True)}


def _described(name: str) -> dict[str, Any]:
    task = TASKS[name]
    several = {"editions": str(task.settings["editions"])} if "editions" in task.settings else {}
    return {
        "settings": as_data({**task.settings, **several}),
        "samples": task.samples,
        "deals": task.deals,
        "seed": task.seed,
    }
