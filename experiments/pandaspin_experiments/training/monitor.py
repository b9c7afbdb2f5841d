"""The first rank's work between updates: evaluating, saving and reporting."""

from collections.abc import Callable, Mapping
from pathlib import Path
from time import perf_counter
from typing import Any

from pandaspin_agents import Agent, CheckpointError, make
from pandaspin_agents.neural.checkpoints import Checkpoint

from .. import storage
from .annealing import Annealing
from .evaluation import Evaluator, Row
from .folder import Folder, State
from .report import Reporter

SAVE_SECONDS = 30


class Monitor:
    """Keeps a run's folder up to date.

    Args:
        folder: The run's folder, already claimed.
        evaluator: Measures the agent.
        export: Gives the learner as it is now.
        state: Gives the trainer's part of `trainer.pt`.
        rows: The evaluations so far.
    """

    def __init__(
        self,
        folder: Folder,
        evaluator: Evaluator,
        export: Callable[[], Checkpoint | Agent],
        state: Callable[[], State],
        rows: list[Row],
    ) -> None:
        self.folder, self.evaluator, self.options = folder, evaluator, evaluator.options
        self._export, self._state, self._rows = export, state, rows
        self._reporter: Reporter | None = None

    def begin(self, now: Annealing, device: object) -> None:
        self._save(now)
        try:
            self.folder.load()  # now, and not when hours of training depend on it
        except CheckpointError:
            raise CheckpointError(
                "this run could not be resumed: the states of its model and optimisers may hold "
                "only tensors and Python's plain types, not numpy's"
            ) from None
        self._reporter = Reporter(self.folder.path, self.evaluator, now.samples)
        verb = f"Resuming at {now.samples:,} samples" if self.options.resume else "Training"
        self._reporter.console.print(f"{verb} in {self.folder.path}, on {device}.")
        if not self._rows:
            self._evaluate(now)

    def update(self, before: Annealing, now: Annealing, metrics: Mapping[str, float]) -> None:
        assert self._reporter
        self._reporter.update(now, metrics)
        parts = self.options.evaluations
        if int(now.progress * parts) > int(before.progress * parts):
            self._evaluate(now)
        elif perf_counter() - self._saved_at > SAVE_SECONDS:
            self._save(now)

    def finish(self, now: Annealing, opponent: Agent | None, name: str) -> Path:
        """Write the last files, and return the one that holds the agent."""
        assert self._reporter
        if self._rows[-1]["samples"] != now.samples:
            self._evaluate(now)
        agent = self._agent()
        file = self.folder.agent if isinstance(self._learner, Checkpoint) else self.folder.state
        record = self.evaluator.sample_game(agent, opponent or agent, name)
        self._reporter.conclude(self._rows, record, file)
        return file

    def close(self) -> None:
        if self._reporter:
            self._reporter.close()

    def _evaluate(self, now: Annealing) -> None:
        assert self._reporter
        self._save(now)  # first, so that an opponent's fault loses no training
        if self.options.keep:
            kept = self.folder.path / f"agent-{now.samples}.safetensors"
            storage.write(kept, self.folder.agent.read_bytes())
        self._rows.append(self.evaluator.rate(self._agent(), now))
        self._save_state(now)
        self._reporter.evaluated(self._rows)

    def _agent(self) -> Agent:
        """The learner as last saved. A checkpoint is read back, so what is rated is the file."""
        if isinstance(self._learner, Agent):
            self._learner.reseed(self.options.seed)
            return self._learner
        return make(self.folder.agent, 0, self.evaluator.settings["edition"])

    def _save(self, now: Annealing) -> None:
        self._learner = self._export()
        self._save_state(now)
        if isinstance(self._learner, Checkpoint):
            storage.write(self.folder.agent, self._learner.to_bytes())
        self._saved_at = perf_counter()

    def _save_state(self, now: Annealing) -> None:
        counters: dict[str, Any] = {"samples": now.samples, "seconds": now.seconds}
        self.folder.save(self._state() | counters | {"rows": self._rows})
