"""A method's trained agents beside the baselines that ship with the package."""

import csv
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache, partial
from itertools import chain
from pathlib import Path
from typing import Any

from pandaspin_agents.neural.checkpoints import FILE_NAME, Checkpoint
from pandaspin_env import Edition, SettingError
from pandaspin_env.errors import listed, shown
from pandaspin_env.formats.arguments import whole
from pandaspin_env.typing import FilePath

from ..exact import POCKETS, SmallGame
from ..jobs.runner import Job, JobRunner
from ..reporting.estimates import Estimate
from ..reporting.provenance import versions
from ..reporting.reports import Row
from ..tournaments.entrants import Entrant, enter, opaque_names
from ..tournaments.tables import sample_play
from ..training.algorithms import ALGORITHMS
from . import training_jobs
from .comparison_report import EXPLOITABILITY, YOURS, Comparison
from .suite import TASKS, task_named

BASELINES = Path(__file__).with_name("baselines")
CURVE_DEALS = 256


@dataclass(frozen=True)
class Trained:
    """One seed of a method that was trained outside `pandaspin train`.

    Attributes:
        agent: Anything that `pandaspin_agents.make` takes.
        samples: How many decisions it learned from.
        seconds: How long that took.
        earlier: For its curve: the agent at earlier times, by the samples so far.
    """

    agent: Any
    samples: int | None = None
    seconds: float | None = None
    earlier: Mapping[int, Any] = field(default_factory=dict)


def compare(
    methods: Mapping[str, Any] | None = None,
    task: str = "two-player-v1",
    *,
    baselines: bool = True,
    edition: Edition | FilePath | None = None,
    out: FilePath | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: bool = False,
    fresh: bool = False,
) -> Comparison:
    """Score trained agents on a task, and put them beside its baselines. Nothing is trained.

    Args:
        methods: By name, an agent or a list with one for each seed. A run's folder brings its
            budget, and its curve if it was trained with `keep`. For other agents, see `Trained`.
        task: The name of one of the suite's tasks.
        baselines: False leaves out the shipped rows, and allows any task.
        edition: Other cards to play the task with, if the baselines are left out.
        out: A folder for the tables and the plot. It also keeps finished jobs.
        workers: As for `tournament`, as are `scheduler`, `progress` and `fresh`.

    Returns:
        Every run's scores and curve, with their summaries.

    Raises:
        SettingError: An argument is not allowed, or `out` holds something else.
        AgentError: An agent raised an exception, or played an illegal move.

    Example:
        >>> compare(task="two-player-v1").scores["heuristic", "heuristic"].mean
        0.5
    """
    name, runner = task_named(task).name, JobRunner(out, workers, scheduler, progress, fresh)
    if not isinstance(methods := methods or {}, Mapping):
        raise SettingError(f"methods must be a dict by name, not {shown(methods)}")
    cards = TASKS[name].edition(edition)
    if baselines and cards != TASKS[name].edition():
        raise SettingError("the baselines played the house edition: leave them out to use another")
    shipped = _shipped(name) if baselines else Comparison({}, {"runs": [], "curves": []})
    for taken in methods.keys() & {row["method"] for row in shipped.tables["runs"]}:
        raise SettingError(f"{shown(taken)} names a baseline: choose another name, as NAME=AGENT")
    runs = {
        (str(method), seed): _Run(each, name, cards, runner)
        for method, own in methods.items()
        for seed, each in enumerate(_seeds(method, own))
    }
    if not (runs or baselines):
        raise SettingError("with no baselines, name at least one method")

    plan = {"task": name, "edition": cards.fingerprint}
    with runner.claim({"kind": Comparison.kind, **plan}, Comparison.files()):
        results = iter(runner.do(list(chain.from_iterable(run.jobs for run in runs.values()))))
        tables = {table: list(rows) for table, rows in shipped.tables.items()}
        for (method, seed), run in runs.items():
            scores = [next(results)["scores"] for _ in run.jobs]
            for table, rows in run.rows(scores).items():
                tables[table] += [{"method": method, "seed": seed, **row} for row in rows]
        about = plan | {"headline": _headline(name), "versions": versions()}
        report = Comparison({"hardware": shipped.about.get("hardware"), **about}, tables)
        if runner.out:
            report.save(runner.out)
    return report


class _Run:
    """The jobs that score one seed: one for each earlier point of its curve, then the last."""

    def __init__(self, given: Any, task: str, cards: Edition, runner: JobRunner) -> None:
        trained = given if isinstance(given, Trained) else Trained(given)
        self.task, self.cards = task, cards
        last = enter(trained.agent, cards, runner.remote)
        self.trained = trained = _with_its_budget(trained, last.path)
        self.points = sorted(whole("samples", samples, 0) for samples in trained.earlier)
        if trained.samples is not None:
            whole("samples", trained.samples, 0)
        if self.points and (trained.samples is None or trained.samples <= self.points[-1]):
            raise SettingError("a curve needs the last agent's samples, above the earlier ones'")
        earlier = [enter(trained.earlier[point], cards, runner.remote) for point in self.points]
        self.jobs = [self._job(runner, each, each is last) for each in (*earlier, last)]

    def rows(self, scores: list[dict[str, Any]]) -> dict[str, list[Row]]:
        budget = {"kind": YOURS, "samples": self.trained.samples, "seconds": self.trained.seconds}
        points = [] if self.trained.samples is None else [*self.points, self.trained.samples]
        return {
            "runs": [
                budget | {"score": score, "value": Estimate(*value)}
                for score, value in scores[-1].items()
            ],
            "curves": [
                {"samples": samples, "value": own[_headline(self.task)][0]}
                for samples, own in zip(points, scores, strict=False)
            ],
        }

    def _job(self, runner: JobRunner, entrant: Entrant, last: bool) -> Job:
        task = TASKS[self.task]
        inputs = {"task": task.name, "agent": entrant.fingerprint, "last": last}
        work, sample = (
            partial(_score, entrant, task.name, self.cards, last),
            task.game_settings(self.cards),
        )
        return runner.long_job(
            inputs, work, opaque_names(entrant), partial(sample_play, entrant, sample)
        )


def _seeds(method: str, given: Any) -> list[Any]:
    seeds = list(given) if isinstance(given, list | tuple) else [given]
    if not seeds:
        raise SettingError(f"the method {shown(method)} needs at least one agent")
    return seeds


def _shipped(task: str) -> Comparison:
    if not (BASELINES / f"{task}.json").exists():
        tasks = listed(sorted(file.stem for file in BASELINES.glob("*.json")))
        raise SettingError(f"baselines ship for {tasks}, not {task}: choose one, or leave them out")
    return Comparison.load(BASELINES / f"{task}.json")


def _with_its_budget(trained: Trained, path: Path | None) -> Trained:
    """Fill in what a run's folder records. A run begun from other weights counts only its own."""
    file = path / FILE_NAME if path and path.is_dir() else path
    if not (file and file.suffix == ".safetensors" and file.is_file()):
        return trained
    samples, seconds, kept = Checkpoint.load(file).samples, None, {}
    if file.name == FILE_NAME and file.with_name("progress.csv").is_file():
        try:
            seconds = training_jobs.seconds(file)
        except (LookupError, TypeError, ValueError, csv.Error):
            raise SettingError(f"cannot read the seconds in {file.parent}/progress.csv") from None
        files = file.parent.glob("agent-*.safetensors")
        kept = {Checkpoint.load(each).samples: each for each in files}
    earlier = trained.earlier or {point: kept[point] for point in kept if point < samples}
    return Trained(trained.agent, trained.samples or samples, trained.seconds or seconds, earlier)


def _headline(task: str) -> str:
    """The score that the curves show and that methods are ranked by."""
    if task in POCKETS:
        return EXPLOITABILITY
    return "unseen" if "unseen" in TASKS[task].scores else "heuristic"


_small_game = cache(SmallGame)


def _score(entrant: Entrant, name: str, cards: Edition, last: bool) -> dict[str, Any]:
    task = TASKS[name]
    agent = entrant.agent(task.seed, cards)
    if name in POCKETS:
        if getattr(agent, "takes_temperature", False) and _learned_to_draw(agent):
            agent.temperature = 1.0  # type: ignore[attr-defined]
        exact = _small_game(name, edition=cards).exploitability(agent).mean
        return {"scores": {EXPLOITABILITY: [exact] * 3}}
    shorter: Any = {} if last else {"deals": CURVE_DEALS, "only": _headline(name)}
    return {"scores": task.measure(agent, cards, **shorter)}


def _learned_to_draw(agent: Any) -> bool:
    """Always taking a PPO's likeliest action would be exploitable even at an equilibrium."""
    algorithm = ALGORITHMS.get(getattr(getattr(agent, "checkpoint", None), "algo", ""))
    return algorithm is not None and algorithm.stochastic and not agent.temperature
