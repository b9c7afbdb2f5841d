"""What a trainer is handed: its settings, and the loop around its updates."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from time import perf_counter, process_time
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor, nn
from torch.optim import Optimizer

from pandaspin_agents import CheckpointError
from pandaspin_agents.neural.checkpoints import Checkpoint
from pandaspin_agents.policy import Kind
from pandaspin_env import SettingError
from pandaspin_env.formats.arguments import whole
from pandaspin_env.game.settings import check_game
from pandaspin_env.typing import Array

from ..errors import DivergedError, blaming
from .algorithm import ALGORITHMS, SELF
from .annealing import Annealing
from .options import TrainOptions
from .runtime.devices import choose_device
from .runtime.evaluation import Measure
from .runtime.faults import explained
from .runtime.folder import State
from .runtime.monitor import Attached, Export, Monitor
from .runtime.ranks import Ranks

MAX_GRADIENT = 1.0


class Run:
    """One training run, as its trainer sees it. `train` makes it.

    A trainer is a function of a `Run`. It makes a model and attaches it, and then learns for as
    long as the run is going. Nothing is written before `attach`, so raise any refusal before it.

        def train(run):
            learner = Learner(run)
            run.attach(learner, [learner.optimiser()])
            while run.going():
                ...  # play, then call run.descend(loss) for each minibatch
                run.count(samples)

    Attributes:
        options: The run's `TrainOptions`, with the defaults filled in.
        settings: The game's settings, as keywords for `BatchEnv` and the other environments.
        edition: The edition that is played.
        device: This process's torch device.
        ranks: How many processes train together.
        hidden: The widths of the hidden layers: the options', or those of `start`.
        opponents: An agent for each of the options' opponents, and None for `self`.
        now: The `samples` and `progress` so far, and the annealed `learning_rate`, `entropy` and
            `points`. Its `factor` anneals any other setting.
    """

    def __init__(self, options: TrainOptions) -> None:
        self.options = options
        self._rng = np.random.default_rng(options.seed)  # the same on every rank
        self._notes: dict[str, list[float]] = defaultdict(list)
        self._attached = self._descending = self._start_read = False

    def __enter__(self) -> Self:
        options = self.options
        with ExitStack() as stack:
            self._ranks = ranks = stack.enter_context(Ranks())
            # A GPU draws other numbers, and a built-in algorithm's run on a task is a shipped row.
            baseline = options.task and options.algo_name in ALGORITHMS and options.device == "auto"
            self.device = choose_device("cpu" if baseline else options.device, ranks.count)
            self.ranks = ranks.count
            # The threads decide the order of sums, and a task's run must come out the same.
            if threads := options.threads or (options.task and 1):
                stack.callback(torch.set_num_threads, torch.get_num_threads())
                torch.set_num_threads(threads)

            self._monitor = stack.enter_context(Monitor(options))  # only the first rank's is used
            self._inputs = inputs = ranks.agreed(self._monitor.read_inputs)
            options, self._algorithm = inputs.filled(options)
            cards: Any = inputs.edition  # in place of its file, which only the first rank reads
            self.options = replace(options, edition=cards)
            self.settings, self.now = self.options.game_settings(), Annealing(self.options)
            self.edition, self.hidden = self.settings["edition"], tuple(map(int, options.hidden))
            check_game(**self.settings)
            self._named = [
                (SELF, None) if entry == SELF else inputs.agent(entry, self.edition)
                for entry in options.opponents
            ]
            self.opponents = [opponent for _, opponent in self._named]
            ranks.agreed(partial(self._monitor.make_evaluator, self.options))
            self._cleanup = stack.pop_all()
        return self

    def __exit__(self, *error: Any) -> None:
        self._cleanup.__exit__(*error)

    # Before the loop.

    @property
    def start(self) -> Checkpoint | None:
        """The checkpoint that a new run starts from, if any. The trainer copies its weights."""
        self._start_read = True
        return self._inputs.start

    @contextmanager
    def seeded(self) -> Iterator[None]:
        """Make the model inside this, so that the run's seed decides its first weights."""
        with torch.random.fork_rng([]):
            torch.default_generator.manual_seed(self.options.seed % 2**63)
            yield

    def attach(
        self,
        model: nn.Module | Mapping[str, nn.Module],
        optimisers: Sequence[Optimizer] | Mapping[Optimizer, float],
        export: Export | None = None,
        measures: Mapping[str, Measure] | None = None,
        *,
        kind: Kind = "policy",
        files: Mapping[str, Callable[[], bytes]] | None = None,
    ) -> None:
        """Hand over a model, to be saved and evaluated. In a resumed run, this restores it.

        Args:
            model: Everything with weights, and any `Buffer`, on `device`: a module, or several by
                name. Their `state_dict` is saved.
            optimisers: Their states are saved, and `going` sets their learning rates: to the
                run's, or with a dict to each one's own, on the same schedule.
            export: Gives the learner as it is now, for `agent.safetensors`: a `Learner`, a
                `MoveNet`, any `Agent`, or a checkpoint's policy and critic (or None). By default
                it gives the model, or the first of several.
            measures: More columns for the curve, each a function from the agent to a number.
            kind: What the scores of an exported policy are: "policy" or "action-values". A
                `Learner` and a `MoveNet` know their own.
            files: More files for the run's folder, each with a function that gives its content.

        Raises:
            SettingError: The folder is taken, or this was called before.
            CheckpointError: The networks cannot be exported, or the saved run has another model.
        """
        if self._attached:
            raise SettingError("a trainer calls run.attach once, with all its models")
        if self._inputs.start and not self._start_read:
            raise SettingError("this trainer does not read run.start, so leave out start_from")
        self._model = nn.ModuleDict(model) if isinstance(model, Mapping) else model
        first = next(iter(model.values())) if isinstance(model, Mapping) else model
        self._rates = dict.fromkeys(optimisers, self.options.learning_rate)
        self._rates |= optimisers if isinstance(optimisers, Mapping) else {}
        if self._inputs.saved:
            self._restore(self._inputs.saved)
        self._ranks.copy_weights(self._model)
        for optimiser in self._rates if self.ranks > 1 else ():
            optimiser.register_step_pre_hook(self._check_descending)
        self._attached = True
        for name, opponent in self._named:
            if opponent is not None:
                with blaming(name):
                    opponent.reseed(self.draw_seed())
        own = Attached(export or (lambda: first), kind, self._state, measures or {}, files or {})
        self._ranks.agreed(lambda: self._monitor.begin(self.now, own, self.device))

    def draw_seed(self) -> int:
        """A new seed, different on each rank. After `attach`, a resumed run repeats none."""
        return int(self._rng.integers(2**32, size=self._ranks.count)[self._ranks.rank])

    # In the loop.

    def going(self) -> bool:
        """Begin an update, and say whether any of the budget is left."""
        self._need_model()
        for optimiser, rate in self._rates.items():
            for group in optimiser.param_groups:
                group["lr"] = float(rate * self.now.schedule)
        self._began, self._cpu_began = perf_counter(), process_time()
        return self.now.progress < 1

    @cached_property
    def generator(self) -> torch.Generator:
        """For the trainer's draws, on `device`. After `attach`, a resumed run repeats none."""
        self._need_model()
        return torch.Generator(self.device).manual_seed(self.draw_seed())

    def tensor(self, array: Array) -> Tensor:
        """An array on the device. On the CPU, the two share their memory."""
        return torch.from_numpy(array).to(self.device)

    def minibatches(
        self, samples: int, generator: torch.Generator | None = None
    ) -> Iterator[Tensor]:
        """The indices of each minibatch, for all the epochs. Every rank gets equally many.

        Args:
            samples: How many samples this rank has.
            generator: Shuffles them. It must be on `device`. By default, the run's.
        """
        fewest = min(self._ranks.gathered(samples))
        for _ in range(self.options.epochs if fewest else 0):
            order = torch.randperm(
                samples, generator=generator or self.generator, device=self.device
            )
            yield from order.tensor_split(max(1, round(fewest / self.options.minibatch)))

    def descend(self, loss: Tensor, *optimisers: Optimizer) -> None:
        """Step optimisers on a loss's gradient, averaged over the ranks and clipped to norm 1.

        Args:
            loss: One number.
            optimisers: Some of those that were attached. By default, all.

        Raises:
            SettingError: The gradient is not finite.
        """
        self._need_model()
        if not self._rates.keys() >= set(optimisers):
            raise SettingError("run.descend takes only optimisers that were given to run.attach")
        optimisers = optimisers or tuple(self._rates)
        groups = [group for optimiser in optimisers for group in optimiser.param_groups]
        weights = list(dict.fromkeys(weight for group in groups for weight in group["params"]))
        for weight in weights:
            weight.grad = None
        loss.backward()
        self._ranks.average_gradients(weights)
        if not nn.utils.clip_grad_norm_(weights, MAX_GRADIENT).isfinite():
            raise DivergedError("training diverged: try a lower learning_rate")
        self._descending = True
        for optimiser in optimisers:
            optimiser.step()
        self._descending = False

    def note(self, **metrics: Tensor | float) -> None:
        """Log numbers to TensorBoard as `train/NAME`, each averaged over the update."""
        for name, value in metrics.items():
            self._notes[name].append(value.item() if isinstance(value, Tensor) else float(value))

    def count(self, samples: int) -> None:
        """End an update. This evaluates and saves when it is time.

        Args:
            samples: The learner's decisions in this update, on this rank.
        """
        samples = sum(self._ranks.gathered(whole("the samples of an update", samples, 0)))
        seconds = self._ranks.agreed(lambda: perf_counter() - self._began)
        before, self.now = (
            self.now,
            self.now.after(samples, seconds, process_time() - self._cpu_began),
        )
        self.note(samples_per_second=samples / seconds)
        metrics = {name: float(np.mean(values)) for name, values in self._notes.items()}
        self._notes.clear()
        self._ranks.agreed(lambda: self._monitor.update(before, self.now, metrics))

    # For `train`.

    def complete(self) -> Path:
        """Call the trainer, and write the last files. `train` does this; a trainer must not."""
        with explained(self.options, self._named):
            self._algorithm.train(self, **self.options.algo_options)
            self._need_model()
            return self._ranks.agreed(lambda: self._monitor.finish(self.now, *self._named[0]))

    def _state(self) -> State:
        return {
            "model": self._model.state_dict(),
            "optimisers": [optimiser.state_dict() for optimiser in self._rates],
            "random": self._rng.bit_generator.state,
        }

    def _restore(self, saved: State) -> None:
        try:
            self._model.load_state_dict(saved["model"])
            for optimiser, state in zip(self._rates, saved["optimisers"], strict=True):
                optimiser.load_state_dict(state)
            self._rng.bit_generator.state = saved["random"]
        except (RuntimeError, ValueError, LookupError, TypeError) as error:
            raise CheckpointError(
                "the saved run does not fit the trainer's model, so begin a new run: "
                + " ".join(str(error).split())[:300]
            ) from None
        self.now = self.now.after(
            saved["samples"], saved["seconds"], saved.get("cpu_seconds", np.nan)
        )

    def _need_model(self) -> None:
        if not self._attached:
            raise SettingError("a trainer must call run.attach(model, optimisers, export) first")

    def _check_descending(self, *_: Any) -> None:
        if not self._descending:
            raise SettingError(
                "under torchrun, step by run.descend(loss), or the ranks drift apart"
            )
