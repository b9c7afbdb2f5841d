"""The first rank's work around the updates: evaluating, saving and reporting."""

import shlex
import sys
import warnings
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from time import perf_counter
from types import ModuleType
from typing import Any, NamedTuple, Self

import numpy as np

from pandaspin_agents import Agent, CheckpointError, EditionWarning, Mixture, TrainedAgent, make
from pandaspin_agents.adapters.sources import is_library
from pandaspin_agents.neural.checkpoints import Checkpoint
from pandaspin_agents.neural.move_network import MoveNetwork
from pandaspin_agents.neural.network import Network
from pandaspin_agents.neural.pickled import PickledAgent
from pandaspin_agents.neural.population import Population
from pandaspin_agents.policy import Kind
from pandaspin_agents.registry import kind_of
from pandaspin_env import SettingError
from pandaspin_env.errors import shown

from ... import storage
from ..annealing import Annealing
from ..options import TrainOptions
from .evaluation import Evaluator, Measure, Row
from .folder import Folder, State
from .inputs import Inputs
from .report import Reporter

SAVE_SECONDS = 30
Export = Callable[[], Any]
"""Gives a `Learner`, a `MoveNet`, an `Agent`, or a checkpoint's policy and critic."""


class Attached(NamedTuple):
    """What the trainer has handed over."""

    export: Export
    kind: Kind
    state: Callable[[], State]
    """Gives the trainer's part of `trainer.pt`."""
    measures: Mapping[str, Measure]
    files: Mapping[str, Callable[[], bytes]]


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
        """`options` are filled in, and have the edition itself in place of its file."""
        self.options, settings = (
            replace(options, edition=self.options.edition),
            options.game_settings(),
        )
        self._edition, entries = settings["edition"], dict.fromkeys(options.evaluate)
        # A yardstick need not know the cards, and the warning would seem to be of the learner.
        with warnings.catch_warnings(action="ignore", category=EditionWarning):
            opponents = [self._inputs.agent(entry, self._edition) for entry in entries]
        self._evaluator = Evaluator(options, settings, opponents)

    def begin(self, now: Annealing, attached: Attached, device: object) -> None:
        """A new run's folder is made here."""
        self._attached, saved = attached, self._inputs.saved or {}
        # It leads back to the run. That cycle would keep the buffers while the next run trains.
        self._cleanup.callback(delattr, self, "_attached")
        self._rows: list[Row] = saved.get("rows", [])
        self._due = saved.get("due", False) or not self._rows
        for name, measure in attached.measures.items():
            self._evaluator.add_measure(name, measure)
        self._export(now)  # a network that cannot be saved is refused before a folder is made
        if not self.options.resume:
            self._claim_folder()
        self._save(now)
        self._check_resumable()
        self._reporter = Reporter(self._folder.path, self._evaluator, now.samples)
        self._cleanup.callback(self._reporter.close)
        verb = f"Resuming at {now.samples:,} samples" if self.options.resume else "Training"
        self._reporter.console.print(f"{verb} in {self._folder.path}, on {device}.")
        if self._due:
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
        record = self._evaluator.sample_game(agent, opponent or agent, name)
        self._reporter.conclude(self._rows, record, self._folder.agent)
        return self._folder.state if self._live else self._folder.agent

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
        """The run is saved as due for this until all is written, so a kill loses no row."""
        self._due = True
        self._save(now)
        if self.options.keep:
            storage.write(self._folder.path / f"agent-{now.samples}.safetensors", self._content)
        self._rows.append(self._evaluator.rate(self._agent(), self._file(), now))
        self._reporter.evaluated(self._rows)
        self._due = False
        self._save_state(now)

    def _agent(self) -> Agent:
        """The learner as last saved. A checkpoint is read back, so what is rated is the file."""
        if self._live:
            return make(self._live, self.options.seed, self._edition)
        return make(self._folder.agent, 0, self._edition)

    def _file(self) -> Path | None:
        return self._folder.agent if self._content else None

    def _export(self, now: Annealing) -> None:
        exported, kind = self._attached.export(), self._attached.kind
        exported = _as_population(exported) or exported
        self._live = exported if isinstance(exported, Agent) else None
        if self._live:
            exported, kind = (self._pickled(self._live), None), kind_of(self._live) or kind
        elif hasattr(exported, "export"):  # a Learner or a MoveNet
            exported, kind = exported.export(), exported.kind
        if not isinstance(exported, tuple | list) or len(exported) != 2:
            raise SettingError(
                "export must give a Learner, a MoveNet, an Agent, or a policy and a critic, "
                f"not {shown(exported)}"
            )
        facts = self.options.algo_name, now.samples, self._edition.name, self._edition.fingerprint
        policy, critic = exported
        saved = Checkpoint(policy, critic, *facts, kind, self.options.start_from)
        self._content = b"" if policy is None and self._live else saved.to_bytes()

    def _pickled(self, agent: Agent) -> PickledAgent | None:
        loaded = [name for name, each in sys.modules.copy().items() if _is_users(name, each)]
        try:
            return PickledAgent.of(agent, loaded)
        except CheckpointError as error:
            if self.options.keep:
                raise
            warnings.warn(f"{error}. Its weights are only in trainer.pt", stacklevel=2)
            return None

    def _save(self, now: Annealing) -> None:
        self._export(now)
        self._save_state(now)
        if self._content:
            storage.write(self._folder.agent, self._content)
        for name, content in self._attached.files.items():
            storage.write(self._folder.path / name, content())
        self._saved_at = perf_counter()

    def _save_state(self, now: Annealing) -> None:
        counters = {"samples": now.samples, "seconds": now.seconds, "cpu_seconds": now.cpu_seconds}
        curve = {"rows": self._rows, "due": self._due}
        own = self._inputs.as_state(self.options)
        self._folder.save(own | self._attached.state() | counters | curve)


def _as_population(exported: object) -> tuple[Population, None] | None:
    """A mixture of plain networks needs no pickle."""
    members: Any = exported.weighted_members() if type(exported) is Mixture else []
    if not members or any(type(member) is not TrainedAgent for _, member in members):
        return None
    weights, policies, temperatures = zip(
        *((share, each.checkpoint.policy, each.temperature) for share, each in members), strict=True
    )
    if any(type(policy) not in (MoveNetwork, Network) for policy in policies):
        return None
    return Population(policies, np.array(weights), np.array(temperatures)), None


def _is_users(name: str, module: object) -> bool:
    """Such a module may be edited, or be out of reach, when the agent is loaded."""
    own = vars(module) if type(module) is ModuleType else {}
    return own.get("__name__") == name and bool(own.get("__file__")) and not is_library(name)
