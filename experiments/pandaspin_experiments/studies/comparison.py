"""A method's trained agents beside the baselines that ship with the package."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any

from pandaspin_env import Edition, SettingError
from pandaspin_env.errors import listed, shown
from pandaspin_env.formats.arguments import whole
from pandaspin_env.typing import FilePath

from ..exact import POCKETS, SmallGame
from ..exact.temperatures import check_used, entrant_to_measure
from ..jobs.runner import Job, JobRunner
from ..reporting.estimates import Estimate, bounded_mean
from ..reporting.provenance import versions
from ..reporting.reports import Row
from ..tasks import TASKS, play_score, task_named
from ..tournaments.entrants import Entrant, enter
from ..tournaments.tables import sample_play
from ..training.algorithm import check_number
from .comparison_report import EXPLOITABILITY, YOURS, Comparison
from .trained import Trained, origin_of

BASELINES = Path(__file__).with_name("baselines")
DEFAULT_TASK = "two-player-v1"
CURVE_DEALS = 256


def compare(
    methods: Mapping[str, Any] | None = None,
    task: str = DEFAULT_TASK,
    *,
    samples: int | None = None,
    temperature: float | None = None,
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
        samples: The decisions that each agent learned from, if it does not record them.
        temperature: On a pocket task, as for `SmallGame.exploitability`.
        baselines: Show the shipped rows, if the task has them for these cards.
        edition: Other cards to play the task with.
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
    check_temperature(temperature, [name])
    table = Table(name, edition, temperature, baselines, runner)
    for taken in methods.keys() & table.shipped_methods:
        raise SettingError(f"{shown(taken)} names a baseline: choose another name, as NAME=AGENT")
    for method, seeds in methods.items():
        table.add(str(method), seeds)
    check_used(temperature, (run.measured for run in table.runs))
    if samples is not None:
        table.assume_samples(whole("samples", samples, 0))
    if not (methods or table.shipped):
        tasks = listed(sorted(file.stem for file in BASELINES.glob("*.json")))
        raise SettingError(
            f"name at least one method. Baselines ship for {tasks}, with the house cards"
        )

    plan = {"kind": Comparison.kind, "task": name, "edition": table.cards.fingerprint}
    with runner.claim(plan, Comparison.files()):
        score_runs([table], runner)
        report = table.report()
        if runner.out:
            report.save(runner.out)
    return report


def check_temperature(temperature: float | None, tasks: Sequence[str]) -> None:
    if temperature is None:
        return
    check_number("temperature", temperature, 0, math.inf)
    if POCKETS.keys().isdisjoint(tasks):
        raise SettingError("temperature is for the exploitability on a pocket task: leave it out")


class Table:
    """The rows of one task: those that ship, and the runs that are yet to be scored."""

    def __init__(
        self,
        task: str,
        edition: Edition | FilePath | None,
        temperature: float | None,
        baselines: bool,
        runner: JobRunner,
    ) -> None:
        self.task, self.cards, self.runner = task, TASKS[task].edition(edition), runner
        self.temperature, self.runs = temperature, list[_Run]()
        file = BASELINES / f"{task}.json"
        ships = baselines and file.exists() and self.cards == TASKS[task].edition()
        self.shipped = Comparison.load(file) if ships else None

    @property
    def shipped_methods(self) -> set[str]:
        return {row["method"] for row in self.shipped.tables["runs"]} if self.shipped else set()

    def add(self, method: str, given: Any) -> None:
        """Enter an agent, or a list with one for each seed."""
        seeds = list(given) if isinstance(given, list | tuple) else [given]
        if not seeds:
            raise SettingError(f"the method {shown(method)} needs at least one agent")
        for seed, each in enumerate(seeds):
            trained = each if isinstance(each, Trained) else Trained(each)
            self.runs.append(_Run(self, method, seed, trained))

    def assume_samples(self, samples: int) -> None:
        unknown = [run for run in self.runs if run.origin.samples is None]
        if not unknown:
            raise SettingError("every agent here records its own samples, so leave out samples")
        for run in unknown:
            run.origin = run.origin._replace(samples=samples)

    def report(self) -> Comparison:
        tables = self._shipped_rows()
        for run in self.runs:
            for name, rows in run.rows().items():
                tables[name] += [{"method": run.method, "seed": run.seed, **row} for row in rows]
        about = {
            "hardware": self.shipped.about["hardware"] if self.shipped else None,
            "task": self.task,
            "edition": self.cards.fingerprint,
            "headline": headline_of(self.task),
            "versions": versions(),
        }
        return Comparison(about, tables)

    def _shipped_rows(self) -> dict[str, list[Row]]:
        """A baseline gives its name up to a method that a study has trained again."""
        names = {run.method: f"{run.method} (shipped)" for run in self.runs}
        return {
            table: [
                row | {"method": names.get(row["method"], row["method"])}
                for row in (self.shipped.tables[table] if self.shipped else ())
            ]
            for table in ("runs", "curves")
        }


def score_runs(tables: Iterable[Table], runner: JobRunner) -> None:
    """Score, all together, those that have no results yet."""
    if runs := [run for table in tables for run in table.runs if not run.results]:
        results = iter(runner.do([job for run in runs for job in run.jobs]))
        for run in runs:
            run.results = [next(results) for _ in run.jobs]


class _Run:
    """The jobs that score one seed: one for each earlier point of its curve, then the last."""

    def __init__(self, table: Table, method: str, seed: int, trained: Trained) -> None:
        self.task, self.method, self.seed = table.task, method, seed
        last_job, self.measured = self._job(table, trained.agent, None)
        self.origin, earlier = origin_of(trained)
        self.points = sorted(whole("samples", samples, 0) for samples in earlier)
        if self.points and (self.origin.samples or 0) <= self.points[-1]:
            raise SettingError("a curve needs the last agent's samples, above the earlier ones'")
        self.jobs = [*(self._job(table, earlier[at], at)[0] for at in self.points), last_job]
        self.results: list[Any] = []

    def rows(self) -> dict[str, list[Row]]:
        incidents = sorted(self.results[-1]["incidents"].items())
        facts = {
            "kind": YOURS,
            **self.origin._asdict(),
            "measured": self.measured,
            "incidents": ", ".join(f"{count:,} {name}" for name, count in incidents) or None,
        }
        points = [] if self.origin.samples is None else [*self.points, self.origin.samples]
        return {
            "runs": [
                facts | {"score": score, "value": Estimate(*value)}
                for score, value in self.results[-1]["scores"].items()
            ],
            "curves": [
                {"samples": samples, "value": own["scores"][headline_of(self.task)][0]}
                for samples, own in zip(points, self.results, strict=False)
            ],
        }

    def _job(self, table: Table, agent: Any, point: int | None) -> tuple[Job, str | None]:
        cards, runner, last = table.cards, table.runner, point is None
        entrant, measured = enter(agent, cards, runner.remote), None
        if self.task in POCKETS:
            entrant, measured = entrant_to_measure(entrant, cards, table.temperature)
        inputs = {"task": self.task, "agent": entrant.fingerprint, "last": last}
        # Two agents with one fingerprint may still differ, so each has its own job to be checked.
        place = f"{self.method}, seed {self.seed}" + ("" if last else f", at {point:,} samples")
        rechecked = (place,) if entrant.opaque else ()
        work = partial(_score, entrant, self.task, cards, last)
        sample = partial(sample_play, entrant, TASKS[self.task].game_settings(cards))
        return runner.long_job(inputs | {"row": rechecked}, work, rechecked, sample), measured


def headline_of(task: str) -> str:
    """The score that the curves show and that methods are ranked by."""
    if task in POCKETS:
        return EXPLOITABILITY
    return "unseen" if "unseen" in TASKS[task].scores else "heuristic"


@cache
def small_game(task: str, cards: Edition) -> SmallGame:
    return SmallGame(task, edition=cards)


def _score(entrant: Entrant, name: str, cards: Edition, last: bool) -> dict[str, Any]:
    task = TASKS[name]
    agent = entrant.agent(task.seed, cards)
    if name in POCKETS:
        before = agent.tallies.copy()
        exact = small_game(name, cards).exploitability(agent).mean
        return {
            "scores": {EXPLOITABILITY: [exact] * 3},
            "incidents": _plain(agent.tallies - before),
        }
    scores, deals = (task.scores, None) if last else ([headline_of(name)], CURVE_DEALS)
    played = {score: play_score(task, score, agent, cards, deals) for score in scores}
    return {
        "scores": {score: bounded_mean(each.shares) for score, each in played.items()},
        "incidents": _plain(sum((each.incidents for each in played.values()), Counter())),
    }


def _plain(incidents: Counter[str]) -> dict[str, int]:
    return {str(name): int(count) for name, count in incidents.items()}
