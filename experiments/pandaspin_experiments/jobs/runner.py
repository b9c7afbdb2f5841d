"""Seeded jobs, and the folder that keeps the finished ones so that a rerun does only the rest."""

import hashlib
import json
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from pandaspin_env import SettingError
from pandaspin_env.envs.threads import cores
from pandaspin_env.errors import listed
from pandaspin_env.formats.arguments import SEEDS, whole
from pandaspin_env.typing import FilePath

from .. import storage
from ..errors import AgentError
from . import workers

FORMAT = 1


@dataclass(frozen=True)
class Job:
    """Work that gives the same JSON data wherever it runs. `inputs` is all that decides it."""

    inputs: Mapping[str, Any]
    work: workers.Work


class Run:
    """Runs jobs, and keeps each one's result in `out`, if that is given."""

    def __init__(
        self,
        out: FilePath | None,
        workers: int | None = None,
        scheduler: str | None = None,
        progress: bool = False,
    ) -> None:
        self.out = None if out is None else Path(out).expanduser()
        self.workers = cores() if workers is None else whole("workers", workers, 1)
        self.scheduler, self.remote, self.progress = scheduler, scheduler is not None, progress
        self.results: dict[int, Any] = {}
        """By the job's place in the list. After an error, those that had finished."""

    @contextmanager
    def claim(self, plan: Mapping[str, Any]) -> Iterator[None]:
        """Hold the folder for this plan. One that holds anything else is refused, untouched."""
        if self.out is None:
            yield
            return
        with storage.claim(self.out, "plan.json"):
            self._check(self.out, plan)
            storage.write_json(self.out / "plan.json", {"format": FORMAT, **plan})
            (self.out / "fault.json").unlink(missing_ok=True)
            try:
                yield
            except AgentError as error:
                storage.write_json(self.out / "fault.json", error.record)
                error.reason += f". The game up to that move is in {self.out / 'fault.json'}"
                raise

    def do(self, jobs: Sequence[Job]) -> list[Any]:
        """The jobs' results, in order."""
        kept = (self._kept(job) for job in jobs)
        self.results = {index: result for index, result in enumerate(kept) if result is not None}
        rest = [index for index in range(len(jobs)) if index not in self.results]
        if self.progress and self.results:
            done = f"{len(self.results):,} of {len(jobs):,} jobs are already done"
            print(f"pandaspin: {done} in {self.out}", file=sys.stderr)

        console = Console(stderr=True)
        columns = (*Progress.get_default_columns(), MofNCompleteColumn())
        hidden = not (self.progress and console.is_terminal)
        bar = Progress(*columns, console=console, transient=True, disable=hidden)
        task = bar.add_task("jobs", total=len(jobs), completed=len(self.results))
        with bar, closing(self._start([jobs[index].work for index in rest])) as finished:
            for place, result in finished:
                self._keep(jobs[rest[place]], result)
                self.results[rest[place]] = result
                bar.advance(task)
        return [self.results[index] for index in range(len(jobs))]

    def _start(self, works: Sequence[workers.Work]) -> workers.Finished:
        if self.scheduler is not None and works:
            return workers.on_cluster(works, self.scheduler)
        processes = min(self.workers, len(works))
        return workers.on_cores(works, processes) if processes > 1 else workers.here(works)

    def _check(self, out: Path, plan: Mapping[str, Any]) -> None:
        if (out / "plan.json").exists():
            kept = storage.read_json(out / "plan.json", FORMAT)
            asked = json.loads(json.dumps(plan))
            if others := [key for key in asked if kept.get(key) != asked[key]]:
                raise SettingError(
                    f"{out} holds a run that differs in {listed(others)}: choose another folder"
                )

    def _file(self, job: Job) -> Path | None:
        name = digest([job.inputs, workers.code_fingerprint()])
        return self.out and self.out / "jobs" / f"{name}.json"

    def _keep(self, job: Job, result: Any) -> None:
        if file := self._file(job):
            data = {"format": FORMAT, "inputs": job.inputs, "result": result}
            storage.write(file, json.dumps(data, separators=(",", ":")))

    def _kept(self, job: Job) -> Any:
        file = self._file(job)
        try:
            return storage.read_json(file, FORMAT).get("result") if file else None
        except storage.DamagedError:  # missing, or cut short by a copy: it is done again
            return None


def digest(data: Any) -> str:
    return hashlib.sha256(json.dumps(data, sort_keys=True, default=repr).encode()).hexdigest()[:16]


def job_seeds(seed: int, place: Sequence[int], count: int) -> list[int]:
    """Seeds for the agents of one job, which depend on its place and not on where it runs."""
    sequence = np.random.SeedSequence(seed, spawn_key=(2, *place))
    return (sequence.generate_state(count, np.uint64) % SEEDS).tolist()


def parts(deals: int, size: int) -> list[range]:
    return [range(first, min(first + size, deals)) for first in range(0, deals, size)]
