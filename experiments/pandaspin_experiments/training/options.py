"""The settings that the trainers share. They are also the command line."""

import json
import math
import os
from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, get_args

import numpy as np
import tyro

from pandaspin_env import SettingError
from pandaspin_env.errors import shown, unknown
from pandaspin_env.formats.arguments import whole
from pandaspin_env.game.settings import check_game

from ..exact.pockets import pocket_named
from ..options import GameOptions, Options
from .algorithms import ALGORITHMS, SELF, USERS_OWN, Algo, Algorithm
from .editions import random_seeds

__all__ = ["SELF", "Algo", "TrainOptions"]

if TYPE_CHECKING:
    from pandaspin_agents import Agent

    Rival = str | Agent
    Trainer = str | Callable[[Any], object]
else:  # all that a command line can give
    Rival = str
    Trainer = Annotated[str, tyro.conf.arg(metavar=f"{{{','.join(ALGORITHMS)},MODULE:FUNCTION}}")]

Critic = Literal["observation", "state", "seats"]
DEFAULT_SAMPLES = 2_000_000
MAX_WIDTH = 16_384
MAX_LAYERS = 1000
MAX_THREADS = 1024
MAX_UPDATE = 1_000_000_000
FIXED_BY_A_TASK = (
    "players",
    "abilities",
    "variant",
    "mandate",
    "suits",
    "panda",
    "mixed",
    "editions",
)
# The most of each. The run also estimates whether it fits the machine's memory.
COUNTS = {
    "games": 10_000_000,
    "steps": 10_000_000,
    "epochs": 100_000,
    "evaluations": 1_000_000,
    "eval_deals": 1_000_000,
}


def _with_the_algorithms_defaults(cls: type[Options]) -> type[Options]:
    """Make a field that is not given take the chosen algorithm's default, if that has its own."""
    plain = cls.__init__

    @wraps(plain)
    def init(self: Any, **given: Any) -> None:
        plain(self, **{**_algorithm(given.get("algo", self.algo)).defaults, **given})

    cls.__init__ = init  # type: ignore[method-assign]
    return cls


@_with_the_algorithms_defaults
@dataclass(frozen=True, kw_only=True)
class TrainOptions(GameOptions):
    """Train an agent. The run's folder gets its checkpoint, its curve and TensorBoard logs."""

    algo: Trainer = "maskable-ppo"
    """The algorithm, or a trainer of your own. Some have other defaults than those shown here."""
    opponents: tuple[Rival, ...] = ()
    """Agents to learn against, or 'self'. By default greedy for maskable-ppo, else self."""
    samples: int | None = None
    """Stop after so many of the learner's decisions. With no other limit, 2,000,000."""
    minutes: float | None = None
    """Stop after so long. Unlike a limit in samples, it makes the result vary from run to run."""
    seed: int = 0
    """The same seed, settings and machine give the same agent, on a CPU."""
    out: Path | None = None
    """The run's folder. By default, a new one in runs/."""
    resume: bool = False
    """Go on with the run in --out, or the latest in runs/."""
    start_from: str | None = None
    """Begin with the weights of a checkpoint, ppo or master, and take its --hidden and --critic."""
    episode: Literal["game", "round"] = "game"
    """Whole games, or single rounds."""
    task: str | None = None
    """A pocket task, such as pocket-small-v0, in place of the game's other settings."""
    mixed: bool = False
    """Learn 2 to 5 players at once, some with the variant or no abilities. Not maskable-ppo."""
    editions: tuple[str, ...] = ()
    """Share the games among these: house, random:SEED, or random:FIRST-LAST for the editions that
    Edition.random makes from those seeds. The curve is still measured on the house edition."""

    hidden: tuple[int, ...] = (256, 256)
    """The widths of the hidden layers, in the policy and in the critic."""
    games: int = 512
    """Games played at once, by each process."""
    steps: int = 32
    """The learner's decisions in each game between updates."""
    minibatch: int = 2048
    """Samples in a gradient step."""
    epochs: int = 2
    """Passes over each update's samples."""
    learning_rate: float = 1e-3
    """The size of the gradient steps."""
    cooling: float = 0.5
    """The last share of the run, over which the learning rate falls steadily to zero."""
    entropy: float = 0.05
    """The PPOs' entropy bonus. It is annealed with the learning rate, to a fifth."""
    gae_lambda: float = 0.9
    """The PPOs' lambda, in generalised advantage estimation."""
    points: float = 0.1
    """The shaping reward for a point, where a win is 1. It is annealed with the learning rate."""
    critic: Critic | None = None
    """What selfplay-ppo's critic sees: the mover's observation; also the opponents' hidden values,
    from state(); or all of state(), seat by seat, which is slower and learns more. By default
    state, or what the critic of --start-from saw."""
    ratings: bool = True
    """move-ppo also reads the heuristic's rating of each move, and at first plays like it."""
    lookahead: float = 0.0
    """The share of move-ppo's self-play decisions in which its critic also values moves that were
    not made, for the policy to learn from."""

    evaluate: tuple[Rival, ...] = ("random", "greedy", "heuristic", "ppo")
    """The agents that the curve is measured against."""
    evaluations: int = 10
    """How many times, after the one at the start."""
    eval_deals: int = 100
    """Deals in each measurement, each played from every seat. The last has five times as many."""
    exact: bool = False
    """Also plot the exact exploitability. The game must be small, as a pocket task is."""
    keep: bool = False
    """Keep the agent of each evaluation, as agent-SAMPLES.safetensors."""
    device: str = "auto"
    """A torch device. By default a CUDA GPU if there is one, or else the CPU."""
    threads: int | None = None
    """torch's threads. By default, torch's own choice."""
    quiet: bool = False
    """Print nothing."""

    @property
    def algorithm(self) -> Algorithm:
        """What is known of the algorithm in advance."""
        return _algorithm(self.algo)

    @property
    def algo_name(self) -> str:
        """`algo` as text, also when it is a function."""
        return as_text(self.algo)

    @property
    def trainer_place(self) -> str | None:
        """The module or file of a trainer of your own, or None for a built-in one."""
        return self.algo_name.partition("(")[0].rpartition(":")[0] or None

    @property
    def rivals(self) -> tuple[Rival, ...]:
        """The opponents, with the algorithm's default filled in."""
        return self.opponents or self.algorithm.opponents

    @property
    def sample_limit(self) -> int | None:
        """The budget in samples, with the default filled in."""
        return self.samples or (None if self.minutes else DEFAULT_SAMPLES)

    def game_settings(self) -> dict[str, Any]:
        """The keywords of `Game` and of the environments."""
        settings = super().game_settings() | {"episode": self.episode}
        if self.task is not None:
            settings |= pocket_named(self.task).settings(settings["edition"])
        return settings

    def as_data(self) -> dict[str, Any]:
        """The options as a run stores them: in JSON's types, and without `out` and `resume`."""
        names = (field.name for field in fields(self) if field.name not in ("out", "resume"))
        data = {name: getattr(self, name) for name in names}
        return json.loads(json.dumps(data, default=_as_json))

    def check(self) -> None:
        """Check every option.

        Raises:
            SettingError: An option is wrong. The message names it.
        """
        check_game(**self.game_settings())
        self.check_training()

    def check_training(self) -> None:
        """As `check`, but without the game's settings, so that no file is read."""
        known = isinstance(self.algo, str) and (self.algo in ALGORITHMS or ":" in self.algo)
        if not (known or callable(self.algo)):
            raise SettingError(unknown("algo", self.algo, [*ALGORITHMS, "module:function"]))
        if self.critic not in (None, *get_args(Critic)):
            raise SettingError(unknown("critic", self.critic, get_args(Critic)))
        for name in ("opponents", "evaluate", "hidden", "editions"):
            if not isinstance(getattr(self, name), tuple | list):
                raise SettingError(f"{name} must be a tuple, not {shown(getattr(self, name))}")
        for name, most in COUNTS.items():
            whole(name, getattr(self, name), 1, most)
        if self.samples is not None:
            whole("samples", self.samples, 1)
        if self.threads is not None:
            whole("threads", self.threads, 1, MAX_THREADS)
        whole("seed", self.seed, 0)
        whole("minibatch", self.minibatch, 2)
        whole("games times steps", self.games * self.steps, 2, MAX_UPDATE)
        whole("the number of hidden layers", len(self.hidden), 1, MAX_LAYERS)
        for width in self.hidden:
            whole("each of hidden", width, 1, MAX_WIDTH)
        _number("learning_rate", self.learning_rate, 1e-9, 1)
        _number("cooling", self.cooling, 0, 1)
        _number("lookahead", self.lookahead, 0, 1)
        _number("gae_lambda", self.gae_lambda, 0, 1)
        _number("entropy", self.entropy, 0, 100)
        _number("points", self.points, 0, 100)
        if self.minutes is not None:
            _number("minutes", self.minutes, 0.001, math.inf)
        if self.mixed and not self.algorithm.mixed:
            raise SettingError(f"mixed does not go with {self.algo}: try --algo selfplay-ppo")
        if self.exact and self.mixed:
            raise SettingError("exact needs two players, so it does not go with mixed")
        if self.task is not None:
            pocket_named(self.task)
            for name in FIXED_BY_A_TASK:
                if (getattr(self, name) or None) != (getattr(TrainOptions, name) or None):
                    raise SettingError(f"a task has its own settings, so leave out {name}")
        for entry in self.editions:
            random_seeds(entry)
            if self.edition is not None or self.critic == "seats":
                raise SettingError("editions does not go with edition, nor with the critic seats")
        if self.mixed and self.suits:
            raise SettingError("mixed does not go with suits, whose number depends on the players")


def as_text(value: Any) -> str:
    """A name for an option's value that is the same in the next process, so has no address."""
    if isinstance(value, str | os.PathLike):
        return str(value)
    if hasattr(value, "__qualname__"):
        return f"{value.__module__}:{value.__qualname__}"
    return f"<{type(value).__name__}>" if " at 0x" in str(value) else str(value)


def _as_json(value: Any) -> Any:
    return value.item() if isinstance(value, np.generic) else as_text(value)


def _algorithm(algo: Any) -> Algorithm:
    return ALGORITHMS[algo] if isinstance(algo, str) and algo in ALGORITHMS else USERS_OWN


def _number(name: str, value: Any, low: float, high: float) -> None:
    if not isinstance(value, int | float) or not low <= value <= high or math.isinf(value):
        limits = f"of at least {low}" if math.isinf(high) else f"from {low} to {high}"
        raise SettingError(f"{name} must be a number {limits}, not {shown(value)}")
