"""What the trainers share: the loop around their updates, with its evaluations and checkpoints."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from time import perf_counter
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor, nn

from pandaspin_agents import Agent, make
from pandaspin_agents.neural.checkpoints import SHIPPED, Checkpoint
from pandaspin_agents.neural.critic import SeatCritic
from pandaspin_agents.neural.network import Network
from pandaspin_agents.neural.trained import TrainedAgent
from pandaspin_env import Edition, SettingError
from pandaspin_env.constants import OBSERVATION_SIZE
from pandaspin_env.typing import Array

from .. import storage
from .evaluation import Evaluator, Row
from .folder import Folder
from .networks.encoding import ramps
from .options import SELF, Critic, TrainOptions
from .ranks import Ranks
from .report import Report
from .schedule import Schedule

SAVE_SECONDS = 30
MAX_GRADIENT = 1.0
Export = Callable[[], tuple[Network, Network | SeatCritic | None]]


class Run:
    """A trainer attaches its model, then counts samples for as long as the run is `going`."""

    def __init__(self, options: TrainOptions) -> None:
        self.options, self.settings = options, options.game_settings()
        self.edition: Edition = self.settings["edition"]
        self.now = Schedule(options)
        self._rows: list[Row] = []
        self._rng = np.random.default_rng(options.seed)  # the same on every rank
        self._notes: dict[str, list[float]] = defaultdict(list)

    def __enter__(self) -> Self:
        options = self.options
        with ExitStack() as stack:
            self.ranks = Ranks(options.device)
            stack.callback(self.ranks.close)
            self.device = self.ranks.device
            if self.ranks.count > 1 and options.algo != "selfplay-ppo":
                raise SettingError(f"only selfplay-ppo trains under torchrun, not {options.algo}")
            if options.threads:
                stack.callback(torch.set_num_threads, torch.get_num_threads())
                torch.set_num_threads(options.threads)

            # All that can be refused comes before the folder is made.
            self.opponents = [self._opponent(rival) for rival in options.rivals]
            self._evaluator = Evaluator(options)
            self.start = None if options.resume else _starting_point(options.start_from)
            self.folder = Folder(self.ranks.agreed(lambda: Folder.of(options).path))
            stack.callback(self.folder.release)
            self._saved = self.ranks.agreed(lambda: self.folder.claim(options))
            self.hidden = self.start.policy.hidden if self.start else tuple(options.hidden)
            critic = options.critic or _critic_of(self.start)
            if saved := self._saved:
                self.hidden, critic = tuple(saved["hidden"]), saved["options"]["critic"]
            self.options = replace(options, critic=critic)
            self._cleanup = stack.pop_all()
        return self

    def __exit__(self, *error: Any) -> None:
        self._cleanup.close()

    def _opponent(self, rival: str | Agent) -> Agent | None:
        if isinstance(rival, Agent):
            return rival
        return None if rival == SELF else make(rival, 0, self.edition)

    # Before the loop.

    @contextmanager
    def seeded(self) -> Iterator[None]:
        """For making a model: torch draws its first weights from the global generator."""
        with torch.random.fork_rng([]):
            torch.default_generator.manual_seed(self.options.seed % 2**63)
            yield

    def attach(
        self, model: nn.Module, optimisers: Sequence[torch.optim.Optimizer], export: Export
    ) -> None:
        """Take charge of a model, and bring it to where a resumed run left off."""
        self._model, self._optimisers, self._export = model, optimisers, export
        if saved := self._saved:
            model.load_state_dict(saved["model"])
            for optimiser, state in zip(optimisers, saved["optimisers"], strict=True):
                optimiser.load_state_dict(state)
            self.now, self._rows = self.now.after(saved["samples"], saved["seconds"]), saved["rows"]
            self._rng.bit_generator.state = saved["random"]
        for opponent in filter(None, self.opponents):
            opponent.reseed(self.draw_seed())
        if self.ranks.leading:
            self._save()
            self._report = Report(self.folder.path, self.options, self.now.samples)
            self._cleanup.callback(self._report.close)
            verb = f"Resuming at {self.now.samples:,} samples" if saved else "Training"
            self._report.console.print(f"{verb} in {self.folder.path}, on {self.device}.")
            if not self._rows:
                self._evaluate()

    def draw_seed(self) -> int:
        """The next seed of this rank."""
        return int(self._rng.integers(2**32, size=self.ranks.count)[self.ranks.rank])

    # In the loop.

    def going(self) -> bool:
        for optimiser in self._optimisers:
            for group in optimiser.param_groups:
                group["lr"] = self.now.learning_rate
        self._began = perf_counter()
        return self.now.progress < 1

    def tensor(self, array: Array) -> Tensor:
        return torch.from_numpy(array).to(self.device)

    def minibatches(self, samples: int, generator: torch.Generator) -> Iterator[Tensor]:
        for _ in range(self.options.epochs if samples else 0):
            order = torch.randperm(samples, generator=generator, device=self.device)
            yield from order.tensor_split(max(1, round(samples / self.options.minibatch)))

    def descend(self, loss: Tensor) -> None:
        self._model.zero_grad()
        loss.backward()
        size = nn.utils.clip_grad_norm_(self._model.parameters(), MAX_GRADIENT)
        if not size.isfinite():
            raise SettingError("training diverged: try a lower learning_rate")
        for optimiser in self._optimisers:
            optimiser.step()

    def note(self, **metrics: Tensor | float) -> None:
        """Metrics for TensorBoard, averaged over the update."""
        for name, value in metrics.items():
            self._notes[name].append(value.item() if isinstance(value, Tensor) else float(value))

    def count(self, samples: int) -> None:
        """End an update of so many samples a rank. Evaluate and save when it is time."""
        samples, seconds = samples * self.ranks.count, perf_counter() - self._began
        before = self.now
        self.now = before.after(samples, self.ranks.agreed(lambda: seconds))
        self.note(samples_per_second=samples / seconds)
        metrics = {name: float(np.mean(values)) for name, values in self._notes.items()}
        self._notes.clear()
        if self.ranks.leading:
            self._report.update(self.now, metrics)
            parts = self.options.evaluations
            if int(self.now.progress * parts) > int(before.progress * parts):
                self._evaluate()
            elif perf_counter() - self._saved_at > SAVE_SECONDS:
                self._save()

    # After the loop.

    def finish(self) -> None:
        if self.ranks.leading:
            if self._rows[-1]["samples"] != self.now.samples:
                self._evaluate()
            agent, name = self._agent(), str(self.options.rivals[0])
            record = self._evaluator.sample_game(agent, self.opponents[0] or agent, name)
            self._report.conclude(self._rows, record)

    def _agent(self) -> TrainedAgent:
        return TrainedAgent(0, self.edition, self._checkpoint())

    def _checkpoint(self) -> Checkpoint:
        (policy, critic), name, cards = self._export(), self.edition.name, self.edition.fingerprint
        return Checkpoint(policy, critic, self.options.algo, self.now.samples, name, cards)

    def _evaluate(self) -> None:
        agent = self._agent()
        self._rows.append(self._evaluator.rate(agent, self.now))
        if self.options.keep:
            kept = self.folder.path / f"agent-{self.now.samples}.safetensors"
            storage.write(kept, agent.checkpoint.to_bytes())
        self._save()
        self._report.evaluated(self._rows)

    def _save(self) -> None:
        state = {
            "hidden": self.hidden,
            "model": self._model.state_dict(),
            "optimisers": [optimiser.state_dict() for optimiser in self._optimisers],
            "random": self._rng.bit_generator.state,
            "samples": self.now.samples,
            "seconds": self.now.seconds,
            "rows": self._rows,
        }
        self.folder.save(self.options, state)
        storage.write(self.folder.agent, self._checkpoint().to_bytes())
        self._saved_at = perf_counter()


def _starting_point(name: str | None) -> Checkpoint | None:
    if not name:
        return None
    checkpoint = Checkpoint.load(SHIPPED if name == "ppo" else name)
    if not all(map(np.array_equal, checkpoint.policy.ramps, ramps())):
        raise SettingError(f"{name} has other inputs than this version trains")
    return checkpoint


def _critic_of(start: Checkpoint | None) -> Critic:
    """The kind that a checkpoint came with. A new critic's noise would spoil a trained policy."""
    if start is None or start.critic is None:
        return "state"
    if isinstance(start.critic, SeatCritic):
        return "seats"
    return "observation" if start.critic.ramps.index.max() < OBSERVATION_SIZE else "state"
