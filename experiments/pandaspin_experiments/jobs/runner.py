"""Running seeded jobs, so that a rerun does only those that are not yet done."""

import json
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from pandaspin_env import SettingError
from pandaspin_env.envs.threads import cores
from pandaspin_env.errors import listed, shown
from pandaspin_env.formats.arguments import SEEDS, whole
from pandaspin_env.typing import FilePath

from .. import storage
from ..errors import AgentError
from . import workers
from .kept import Kept, KeptJobs

FORMAT = 1
PLAN, FAULT, RESULTS = "plan.json", "fault.json", "results.json"
BEHAVIOUR = "behaviour"


@dataclass(frozen=True)
class Job:
    """Work that gives the same JSON data wherever it runs.

    `inputs` cannot show every change in a user's agent, which may read any file at any time. So
    such a job's result has the key BEHAVIOUR: a dict of hashes of what was played. Before kept
    jobs are used, one of them is played again, and those hashes must come out the same.
    """

    inputs: Mapping[str, Any]
    """What is known to decide the result."""
    work: workers.Work
    rechecked: tuple[str, ...] = ()
    """The names of the agents and trainers in it that may change while `inputs` do not."""
    recheck: workers.Work | None = None
    """Shorter work whose result has the same BEHAVIOUR, if the job is too long to do again."""


class JobRunner:
    """Runs jobs, and keeps each one's result.

    Args:
        out: The folder that keeps them. With None, nothing is kept.
        workers: How many processes to use. None is one for each core.
        scheduler: The address of a Dask scheduler, to use its workers instead.
        progress: Show a progress bar, and say which kept jobs are used.
        fresh: Delete the folder's kept jobs first.
    """

    def __init__(
        self,
        out: FilePath | None,
        workers: int | None = None,
        scheduler: str | None = None,
        progress: bool = False,
        fresh: bool = False,
    ) -> None:
        self.out = None if out is None else Path(out).expanduser()
        self.workers = cores() if workers is None else whole("workers", workers, 1)
        self.scheduler, self.remote = scheduler, scheduler is not None
        self.progress, self.fresh = progress, fresh
        self.results: dict[int, Any] = {}
        """By the job's place in the list. After an error, those that had finished."""
        self._kept = None if self.out is None else KeptJobs(self.out / "jobs")

    @contextmanager
    def claim(self, plan: Mapping[str, Any], outputs: Sequence[str] = ()) -> Iterator[None]:
        """Hold the folder for this plan. One that holds anything else is refused, untouched.

        Args:
            plan: What must be the same in every run in the folder.
            outputs: The files of results. If an agent fails before there are new ones, the old
                ones are set aside, since they are no longer true of it.
        """
        if self.out is None or self._kept is None:
            yield
            return
        with storage.claim(self.out, PLAN):
            _check_plan(self.out, plan)
            storage.write_json(self.out / PLAN, {"format": FORMAT, **plan})
            storage.discard(self.out, [FAULT])
            if self.fresh:
                self._kept.forget_all()
            try:
                yield
            except AgentError as error:
                if error.results is None:
                    storage.set_aside(self.out / RESULTS)
                    storage.discard(self.out, outputs)
                if error.record:
                    storage.write_json(self.out / FAULT, error.record)
                    error.reason += f". The game up to that move is in {self.out / FAULT}"
                raise

    def long_job(
        self,
        inputs: Mapping[str, Any],
        work: workers.Work,
        rechecked: tuple[str, ...],
        *samples: workers.Work,
    ) -> Job:
        """A job that is checked by short `samples` of work, each of which gives some BEHAVIOUR."""
        if self.out is None:
            return Job(inputs, work)
        return Job(inputs, partial(_sampled, samples, work), rechecked, partial(_sampled, samples))

    def do(self, jobs: Sequence[Job]) -> list[Any]:
        """The jobs' results, in order."""
        self.results = {}
        self.results = {index: kept.result for index, kept in self._still_true(jobs).items()}
        rest = [index for index in range(len(jobs)) if index not in self.results]
        if self.results:
            self._say(f"{len(self.results):,} of {len(jobs):,} jobs are already done in {self.out}")

        console = Console(stderr=True)
        columns = (*Progress.get_default_columns(), MofNCompleteColumn())
        hidden = not (self.progress and console.is_terminal)
        bar = Progress(*columns, console=console, transient=True, disable=hidden)
        task = bar.add_task("jobs", total=len(jobs), completed=len(self.results))
        with bar, closing(self._start([jobs[index].work for index in rest])) as finished:
            for place, result in finished:
                if self._kept:
                    self._kept.keep(jobs[rest[place]].inputs, result)
                self.results[rest[place]] = result
                bar.advance(task)
        return [self.results[index] for index in range(len(jobs))]

    def _still_true(self, jobs: Sequence[Job]) -> dict[int, Kept]:
        """The kept jobs, without those of any agent or trainer that now behaves differently."""
        if self._kept is None:
            return {}
        found = (self._kept.read(job.inputs) for job in jobs)
        kept = {index: each for index, each in enumerate(found) if each}
        groups: dict[tuple[object, ...], int] = {}
        for index, each in kept.items():
            if jobs[index].rechecked:
                groups.setdefault((jobs[index].rechecked, each.attempt), index)
        samples, changed = list(groups.values()), set[str]()
        with closing(self._start([jobs[i].recheck or jobs[i].work for i in samples])) as finished:
            for place, result in finished:
                then, now = kept[samples[place]].result[BEHAVIOUR], result[BEHAVIOUR]
                if any(then[key] != now[key] for key in then.keys() & now.keys()):
                    changed.update(jobs[samples[place]].rechecked)
        if changed:
            names = listed(map(shown, sorted(changed)))
            self._say(f"kept jobs with {names} did not come out the same, so they are done again")
        for index in [index for index in kept if changed.intersection(jobs[index].rechecked)]:
            self._kept.forget(jobs[index].inputs)
            del kept[index]
        return kept

    def _start(self, works: Sequence[workers.Work]) -> workers.Finished:
        if self.scheduler is not None and works:
            return workers.on_cluster(works, self.scheduler)
        processes = min(self.workers, len(works))
        return workers.on_cores(works, processes) if processes > 1 else workers.here(works)

    def _say(self, message: str) -> None:
        if self.progress:
            print(f"pandaspin: {message}", file=sys.stderr)


def _sampled(samples: Sequence[workers.Work], work: workers.Work = dict) -> dict[str, Any]:
    behaviour = {key: hashed for sample in samples for key, hashed in sample().items()}
    return work() | {BEHAVIOUR: behaviour}


def _check_plan(out: Path, plan: Mapping[str, Any]) -> None:
    if not (out / PLAN).exists():
        return
    try:
        kept = storage.read_json(out / PLAN, FORMAT)
    except storage.DamagedError as error:
        raise storage.DamagedError(f"{error}. Choose another folder, or delete this one") from None
    asked = json.loads(json.dumps(plan))
    if others := [key for key in asked if kept.get(key) != asked[key]]:
        raise SettingError(
            f"{out} holds a run that differs in {listed(others)}: choose another folder"
        )


def job_seeds(seed: int, place: Sequence[int], count: int) -> list[int]:
    """Seeds for the agents of one job, which depend on its place and not on where it runs."""
    sequence = np.random.SeedSequence(seed, spawn_key=(2, *place))
    return (sequence.generate_state(count, np.uint64) % SEEDS).tolist()


def parts(deals: int, size: int) -> list[range]:
    """The deals, cut into the ranges of their jobs."""
    return [range(first, min(first + size, deals)) for first in range(0, deals, size)]
