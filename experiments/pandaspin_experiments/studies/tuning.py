"""Searching for an algorithm's settings on a task, with Optuna."""

import math
import warnings
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from threadpoolctl import threadpool_limits

from pandaspin_agents import make
from pandaspin_env import Edition, SettingError
from pandaspin_env.errors import shown
from pandaspin_env.extras import require
from pandaspin_env.formats.arguments import whole
from pandaspin_env.typing import FilePath

from ..errors import DivergedError
from ..exact import POCKETS
from ..jobs.runner import Job, JobRunner
from ..reporting.provenance import versions
from ..reporting.reports import Row
from ..tasks import TASKS, play_score, task_named
from ..training import TrainOptions
from . import training_jobs
from .comparison import DEFAULT_TASK, small_game
from .comparison_report import EXPLOITABILITY
from .search_space import (
    Range,
    held_settings,
    is_whole,
    middle,
    rounded,
    search_space,
    with_settings,
)
from .tuning_report import Tuning

TRIALS, SHARE_OF_BUDGET = 12, 0.25
FIRST_SEED = 1000  # far from those of a table
OTHER_DEALS = 500_000  # added to the task's seed
AT_ONCE = 2  # of one algorithm. It is fixed, so that the number of workers changes no result.
AT_RANDOM = 4
LEAST_EXPLOITABILITY = 1e-4


def tune(
    algorithms: Sequence[str],
    task: str = DEFAULT_TASK,
    trials: int = TRIALS,
    *,
    samples: int | None = None,
    retry: FilePath | None = None,
    edition: Edition | FilePath | None = None,
    out: FilePath | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: bool = False,
    fresh: bool = False,
    device: str = "auto",
) -> Tuning:
    """Give each algorithm the same number of trials on a task, as the baselines had.

    A trial is one run, with a seed and deals that no table uses. The first has the middle of each
    range, three are drawn at random, and a Gaussian process chooses the rest.

    Args:
        algorithms: Trainers, each as `TrainOptions.algo` takes it. What its brackets give is fixed.
        task: The name of one of the suite's tasks.
        trials: For each algorithm.
        samples: The budget of a trial. By default, a quarter of the task's.
        retry: The results of another tuning. Its best settings are tried here, with no search.
        edition: Other cards to play the task with.
        out: A folder for the results. It also keeps finished jobs.
        workers: As for `tournament`, as are `scheduler`, `progress` and `fresh`.
        device: The torch device to train on, as for `train`.

    Returns:
        Every trial, and each algorithm's best.

    Raises:
        SettingError: An argument is not allowed, or `out` holds something else.
    """
    require("train", "torch", "optuna")
    chosen, trials = task_named(task), whole("trials", trials, 1, 10_000)
    usual = int(SHARE_OF_BUDGET * chosen.samples)
    samples = usual if samples is None else whole("samples", samples, 1)
    if not (names := training_jobs.words("algorithms", algorithms)):
        raise SettingError("name an algorithm to tune")
    cards = chosen.edition(edition)
    earlier = None if retry is None else Tuning.load(retry)
    searches = {
        name: _Retry(earlier, name, chosen.name, trials) if earlier else _Search(name, chosen.name)
        for name in names
    }
    runner, rows = JobRunner(out, workers, scheduler, progress, fresh), list[Row]()
    plan = {"task": chosen.name, "samples": samples, "retry": earlier and earlier.about["task"]}
    plan["edition"] = cards.fingerprint
    with runner.claim({"kind": Tuning.kind, **plan}, Tuning.files()):
        for first in range(0, trials, AT_ONCE):
            asked: list[Row] = [
                {"algorithm": name, "seed": FIRST_SEED + number, "algo": search.ask(number)}
                for name, search in searches.items()
                for number in range(first, min(first + AT_ONCE, trials))
            ]
            budget = {"samples": samples, "device": device}
            jobs = [_job(runner, chosen.name, cards, row, **budget) for row in asked]
            for row, result in zip(asked, runner.do(jobs), strict=True):
                rows.append(row | {"value": result["value"]})
                searches[row["algorithm"]].tell(row["seed"] - FIRST_SEED, result["value"])
        ranges = {name: search.ranges for name, search in searches.items()}
        about = plan | {"score": _score_of(chosen.name), "ranges": ranges, "versions": versions()}
        report = Tuning(about, {"trials": sorted(rows, key=lambda r: names.index(r["algorithm"]))})
        if runner.out:
            report.save(runner.out)
    return report


class _Search:
    def __init__(self, algo: str, task: str) -> None:
        import optuna

        self.algo, self.exact, self.space = algo, task in POCKETS, search_space(algo, task)
        self.ranges = {name: _in_words(each) for name, each in self.space.items()}
        with warnings.catch_warnings(action="ignore"):  # that the sampler is experimental
            sampler = optuna.samplers.GPSampler(seed=0, n_startup_trials=AT_RANDOM)
        verbosity = optuna.logging.get_verbosity()
        optuna.logging.set_verbosity(optuna.logging.WARNING)
        self.study = optuna.create_study(sampler=sampler)
        optuna.logging.set_verbosity(verbosity)
        # A list's values are named by their places, as Optuna takes only plain ones.
        self.places = {
            name: list(range(len(each))) if isinstance(each, list) else each
            for name, each in self.space.items()
        }
        self.study.enqueue_trial({name: middle(each) for name, each in self.places.items()})

    def ask(self, number: int) -> str:
        with threadpool_limits(1):
            trial = self.study.ask()
            settings = {name: self._drawn(trial, name) for name in self.space}
        return with_settings(self.algo, settings)

    def tell(self, number: int, value: float) -> None:
        loss = math.log(max(value, LEAST_EXPLOITABILITY)) if self.exact else -value
        self.study.tell(number, loss)

    def _drawn(self, trial: Any, name: str) -> Any:
        if isinstance(each := self.space[name], list):
            return each[trial.suggest_categorical(name, self.places[name])]
        suggest = trial.suggest_int if is_whole(each) else trial.suggest_float
        return min(max(rounded(suggest(name, *each, log=each[0] > 0)), each[0]), each[1])


class _Retry:
    def __init__(self, earlier: Tuning, algo: str, task: str, trials: int) -> None:
        held = held_settings(algo, task)
        self.best = [with_settings(row["algo"], held) for row in earlier.ranked(algo)]
        if len(self.best) < trials:
            raise SettingError(
                f"the results to retry have {len(self.best)} trials of {shown(algo)}, not {trials}"
            )
        self.ranges = earlier.about["ranges"][algo]

    def ask(self, number: int) -> str:
        return self.best[number]

    def tell(self, number: int, value: float) -> None:
        """The order is already known."""


def _in_words(each: Range) -> str:
    return " or ".join(map(repr, each)) if isinstance(each, list) else "{} to {}".format(*each)


def _score_of(task: str) -> str:
    """Never a held-out score."""
    if task in POCKETS:
        return EXPLOITABILITY
    return "seen" if "seen" in TASKS[task].scores else "heuristic"


def _job(runner: JobRunner, task: str, cards: Edition, row: Row, **budget: Any) -> Job:
    options = training_jobs.on_task(task, cards, algo=row["algo"], seed=row["seed"], **budget)
    inputs = {"task": task, **row, **training_jobs.trainer_inputs(options)}
    rechecked = (row["algorithm"],) if options.trainer_place else ()
    samples = [partial(training_jobs.sample_training, options)] * len(rechecked)
    return runner.long_job(inputs, partial(_trial, options, task, cards), rechecked, *samples)


def _trial(options: TrainOptions, name: str, cards: Edition) -> dict[str, float]:
    """A run that diverges has the worst score that there is."""
    task = replace(TASKS[name], seed=TASKS[name].seed + OTHER_DEALS)
    try:
        with training_jobs.trained(options) as file:
            if name in POCKETS:
                return {"value": small_game(name, cards).exploitability(file).mean}
            agent = make(file, 0, cards)
    except DivergedError:
        return {"value": float(name in POCKETS)}
    return {"value": play_score(task, _score_of(name), agent, cards, None).shares.mean()}
