"""The first rank's work around the updates: evaluating, saving and reporting."""

import shlex
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from pathlib import Path
from time import perf_counter
from typing import Any, Self

from pandaspin_agents import Agent, CheckpointError, make
from pandaspin_agents.neural.architecture import Critic, Policy
from pandaspin_agents.neural.checkpoints import Checkpoint
from pandaspin_env import SettingError
from pandaspin_env.errors import shown

from .. import storage
from .annealing import Annealing
from .evaluation import Evaluator, Measure, Row
from .folder import Folder, State
from .inputs import Inputs
from .options import TrainOptions
from .report import Reporter

SAVE_SECONDS = 30
Export = Callable[[], tuple[Policy, Critic | None] | Agent]


class Monitor:
    """Keeps a run's folder up to date. Its methods are called in the order in which they stand."""

    def __init__(self, options: TrainOptions) -> None:
        self.options, self._cleanup, self._resumable = options, ExitStack(), False

    def __enter__(self) -> Self:
        return self

    def read_inputs(self) -> Inputs:
        if self.options.resume:
            self._claim_folder()
            self._inputs = Inputs.resumed(self.options, self._folder)
        else:
            self._inputs = Inputs.new(self.options)
        return self._inputs

    def make_evaluator(self, options: TrainOptions) -> None:
        """`options` have the edition itself in place of its file."""
        settings = options.game_settings()
        self._edition, entries = settings["edition"], dict.fromkeys(options.evaluate)
        opponents = [self._inputs.agent(entry, self._edition) for entry in entries]
        self._evaluator = Evaluator(options, settings, opponents)

    def begin(
        self,
        now: Annealing,
        export: Export,
        state: Callable[[], State],
        measures: Mapping[str, Measure],
        device: object,
    ) -> None:
        """`state` gives the trainer's part of `trainer.pt`. A new run's folder is made here."""
        self._export, self._state = export, state
        self._rows: list[Row] = self._inputs.saved["rows"] if self._inputs.saved else []
        for name, measure in measures.items():
            self._evaluator.add_measure(name, measure)
        if isinstance(learner := self._exported(now), Checkpoint):
            learner.to_bytes()  # a network that cannot be saved is refused before a folder is made
        elif self.options.keep:
            raise SettingError("keep needs checkpoints, and this trainer exports an Agent")
        if not self.options.resume:
            self._claim_folder()
        self._save(now)
        self._check_resumable()
        self._reporter = Reporter(self._folder.path, self._evaluator, now.samples)
        self._cleanup.callback(self._reporter.close)
        verb = f"Resuming at {now.samples:,} samples" if self.options.resume else "Training"
        self._reporter.console.print(f"{verb} in {self._folder.path}, on {device}.")
        if not self._rows:
            self._evaluate(now)

    def update(self, before: Annealing, now: Annealing, metrics: Mapping[str, float]) -> None:
        self._reporter.update(now, metrics)
        parts = self.options.evaluations
        if int(now.progress * parts) > int(before.progress * parts):
            self._evaluate(now)
        elif perf_counter() - self._saved_at > SAVE_SECONDS:
            self._save(now)

    def finish(self, now: Annealing, name: str, opponent: Agent | None) -> Path:
        """Write the last files, and return the one that holds the agent."""
        if self._rows[-1]["samples"] != now.samples:
            self._evaluate(now)
        agent = self._agent()
        file = self._folder.agent if isinstance(self._learner, Checkpoint) else self._folder.state
        record = self._evaluator.sample_game(agent, opponent or agent, name)
        self._reporter.conclude(self._rows, record, file)
        return file

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        self._cleanup.close()
        if error and self._resumable:
            command = ["pandaspin", "train", "--resume", "--out", str(self._folder.path)]
            error.add_note(f"To go on from the last checkpoint: {shlex.join(command)}")

    def _claim_folder(self) -> None:
        self._folder = Folder.of(self.options)
        self._cleanup.enter_context(self._folder.claimed(self.options.resume))

    def _check_resumable(self) -> None:
        """Now, and not when hours of training depend on it."""
        try:
            self._folder.load()
        except CheckpointError:
            raise CheckpointError(
                "this run could not be resumed: the states of its model and optimisers may hold "
                "only tensors and Python's plain types, not numpy's"
            ) from None
        self._resumable = True

    def _evaluate(self, now: Annealing) -> None:
        self._save(now)  # first, so that an opponent's fault loses no training
        if self.options.keep:
            kept = self._folder.path / f"agent-{now.samples}.safetensors"
            storage.write(kept, self._folder.agent.read_bytes())
        self._rows.append(self._evaluator.rate(self._agent(), now))
        self._save_state(now)
        self._reporter.evaluated(self._rows)

    def _agent(self) -> Agent:
        """The learner as last saved. A checkpoint is read back, so what is rated is the file."""
        if isinstance(self._learner, Checkpoint):
            return make(self._folder.agent, 0, self._edition)
        return make(self._learner, self.options.seed, self._edition)

    def _exported(self, now: Annealing) -> Checkpoint | Agent:
        exported = self._export()
        if isinstance(exported, Agent):
            return exported
        if not isinstance(exported, tuple | list) or len(exported) != 2:
            raise SettingError(
                f"export must give a policy and a critic, or an Agent, not {shown(exported)}"
            )
        name, cards = self._edition.name, self._edition.fingerprint
        kind: Any = "action-values" if self.options.algo == "dmc" else "policy"
        start = self.options.start_from
        return Checkpoint(*exported, self.options.algo_name, now.samples, name, cards, kind, start)

    def _save(self, now: Annealing) -> None:
        self._learner = self._exported(now)
        self._save_state(now)
        if isinstance(self._learner, Checkpoint):
            storage.write(self._folder.agent, self._learner.to_bytes())
        self._saved_at = perf_counter()

    def _save_state(self, now: Annealing) -> None:
        counters = {
            "samples": now.samples,
            "seconds": now.seconds,
            "cpu_seconds": now.cpu_seconds,
            "rows": self._rows,
        }
        self._folder.save(self._inputs.as_state(self.options) | self._state() | counters)
