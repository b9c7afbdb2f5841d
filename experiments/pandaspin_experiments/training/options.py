"""The settings that the trainers share. They are also the command line."""

import json
import math
import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, fields, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypeAlias, TypeVar, get_args

import numpy as np
import tyro

from pandaspin_agents.registry import weights_of
from pandaspin_env import SettingError
from pandaspin_env.errors import shown, unknown
from pandaspin_env.formats.arguments import whole
from pandaspin_env.game.settings import check_game

from ..options import GameOptions
from ..tasks import task_named
from .algorithm import ALGORITHMS, SELF, Algorithm, check_number, split_call
from .editions import random_seeds
from .filling import algo_for, fill

Value = TypeVar("Value")
if TYPE_CHECKING:
    from pandaspin_agents import Agent

    Rival = str | Agent
    Trainer = str | Callable[..., object]
    Late: TypeAlias = (
        Value | Any
    )  # None until the run fills it in, which is before any trainer reads it
else:  # all that a command line can give
    Rival, Late = str, tyro.conf.DisallowNone[Value | None]
    Trainer = Annotated[str, tyro.conf.arg(metavar=f"{{{','.join(ALGORITHMS)},MODULE:FUNCTION}}")]

Critic = Literal["observation", "state", "seats", "holdings"]
Network = Literal["moves", "actions"]
DEFAULT_SAMPLES = 2_000_000
MAX_WIDTH = 16_384
MAX_LAYERS = 1000
MAX_THREADS = 1024
MAX_UPDATE = 2**22  # samples, which are all in memory at once, at up to 3 kB each
FIXED_BY_A_TASK = (
    "players",
    "abilities",
    "variant",
    "mandate",
    "suits",
    "panda",
    "mixed",
    "editions",
    "episode",
)
# The most of each.
COUNTS = {
    "games": 10_000_000,
    "steps": 10_000_000,
    "epochs": 100_000,
    "evaluations": 1_000_000,
    "eval_deals": 1_000_000,
}
# The least and the most of each.
NUMBERS = {
    "learning_rate": (1e-9, 1),
    "cooling": (0, 1),
    "lookahead": (0, 1),
    "gae_lambda": (0, 1),
    "entropy": (0, 100),
    "last_entropy": (0, 1),
    "points": (0, 100),
    "minutes": (0.001, math.inf),
}


class Unnamed(str):
    """The default algorithm, which gives way to that of a start or of a resumed run."""


DEFAULT_ALGO = Unnamed("move-ppo")


@dataclass(frozen=True, kw_only=True)
class TrainOptions(GameOptions):
    """Train an agent. The run's folder gets its checkpoint, its curve and TensorBoard logs.

    An option that is left as None gets the algorithm's default when the run begins.
    """

    algo: Trainer = DEFAULT_ALGO
    """The algorithm, or a trainer of your own, with any options of its own in brackets:
    'dmc(exploration=0.1)'. With --start-from, by default one that can train those weights."""
    algo_options: Annotated[Mapping[str, Any], tyro.conf.Suppress] = field(
        default_factory=dict, hash=False
    )
    """The algorithm's own options, by name."""
    opponents: tuple[Rival, ...] = ()
    """Agents to learn against, or 'self'. By default heuristic for maskable-ppo, else self."""
    samples: int | None = None
    """Stop after so many of the learner's decisions. With no other limit, 2,000,000, which is also
    every task's budget."""
    minutes: float | None = None
    """Stop after so long. Unlike a limit in samples, it makes the result vary from run to run."""
    seed: int = 0
    """The same seed, settings and machine give the same agent, on a CPU."""
    out: Path | None = None
    """The run's folder. By default, a new one in runs/."""
    resume: bool = False
    """Go on with the run in --out, or the latest in runs/."""
    start_from: str | None = None
    """Begin with the weights of a checkpoint, ppo or master. The run keeps their network, and by
    default takes small steps, so as not to spoil them."""
    episode: Literal["game", "round"] = "game"
    """Whole games, or single rounds."""
    task: str | None = None
    """A task of the suite, such as pocket-small-v0 or two-player-v1. The run has its game and its
    budget, and by default the algorithm's tuned settings for it, self-play and one thread."""
    mixed: bool = False
    """Learn 2 to 5 players at once, some with the variant or no abilities. Each is rated."""
    editions: tuple[str, ...] = ()
    """Share the games among these: house, random:SEED, or random:FIRST-LAST for the editions that
    Edition.random makes from those seeds. The curve is still measured on the house edition."""

    network: Late[Network] = None
    """The policy scores whole moves, as MoveNet does, or has an output for each action."""
    hidden: Late[tuple[int, ...]] = None
    """The widths of the hidden layers, in the policy and in the critic."""
    games: Late[int] = None
    """Games played at once, by each process."""
    steps: Late[int] = None
    """The learner's decisions in each game between updates."""
    minibatch: Late[int] = None
    """Samples in a gradient step."""
    epochs: Late[int] = None
    """Passes over each update's samples."""
    learning_rate: Late[float] = None
    """The size of the gradient steps."""
    warmup: Late[int] = None
    """The first samples of the run, over which the learning rate rises steadily from zero."""
    cooling: Late[float] = None
    """The last share of the run, over which the learning rate falls steadily to zero."""
    entropy: Late[float] = None
    """The PPOs' entropy bonus. It is annealed with the learning rate."""
    last_entropy: Late[float] = None
    """The share of that bonus which is left at the end."""
    gae_lambda: Late[float] = None
    """The PPOs' lambda, in generalised advantage estimation."""
    points: Late[float] = None
    """The shaping reward for a point, where a win is 1. It is annealed with the learning rate."""
    critic: Critic | None = None
    """What a self-play critic sees: the mover's observation; also the opponents' hidden values,
    from state(); each seat's cards; or each seat's values and symbols, which suit any edition."""
    ratings: Late[bool] = None
    """The network over moves also reads the heuristic's rating of each, and its card counting."""
    lookahead: Late[float] = None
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
    """A torch device. By default a CUDA GPU if there is one, but the CPU for a built-in algorithm
    on a task, as for the baselines."""
    threads: int | None = None
    """torch's threads. By default, torch's own choice."""
    quiet: bool = False
    """Print nothing."""

    def __post_init__(self) -> None:
        with suppress(SettingError):  # `check` names an unknown task
            for name, value in self._of_the_task().items():
                if getattr(self, name) == getattr(TrainOptions, name):
                    object.__setattr__(self, name, value)

    def _of_the_task(self) -> dict[str, Any]:
        if self.task is None:
            return {}
        settings = task_named(self.task).settings
        editions = (str(settings["editions"]),) if "editions" in settings else ()
        return {"players": settings["players"], "editions": editions}

    @property
    def algorithm(self) -> Algorithm:
        """The trainer that `algo` names. Asking for it imports its module."""
        return Algorithm.named(self.algo)

    @property
    def algo_name(self) -> str:
        """`algo` as text, also when it is a function, and without its options."""
        algo = self.algo.func if isinstance(self.algo, partial) else self.algo
        return split_call(algo)[0] if isinstance(algo, str) else as_text(algo)

    @property
    def trainer_place(self) -> str | None:
        """The module or file of a trainer of your own, or None for a built-in one."""
        return self.algo_name.rpartition(":")[0] or None

    @property
    def rivals(self) -> tuple[Rival, ...]:
        """The opponents, with the algorithm's default filled in."""
        own = {} if self.task else self.algorithm.defaults or {}
        return self.opponents or own.get("opponents", (SELF,))

    @property
    def sample_limit(self) -> int | None:
        """The budget in samples, with the default filled in."""
        usual = DEFAULT_SAMPLES if self.task is None else task_named(self.task).samples
        return self.samples or (None if self.minutes else usual)

    def game_settings(self) -> dict[str, Any]:
        """The keywords of `Game` and of the environments."""
        settings = super().game_settings() | {"episode": self.episode}
        if self.task is not None:
            settings |= task_named(self.task).game_settings(settings["edition"])
        return settings

    def filled(self) -> "TrainOptions":
        """The options as a new run has them, with a value for each that its algorithm reads.

        Raises:
            SettingError: An option is wrong, or the algorithm would not use it.
        """
        self.check_training()
        start = weights_of(self.start_from) if self.start_from else None
        named = replace(self, algo=algo_for(start)) if isinstance(self.algo, Unnamed) else self
        return fill(named, named.algorithm, start)

    def as_data(self) -> dict[str, Any]:
        """The options as a run stores them: in JSON's types, and without `out` and `resume`."""
        names = (each.name for each in fields(self) if each.name not in ("out", "resume"))
        data = {name: getattr(self, name) for name in names} | {"algo": self.algo_name}
        if isinstance(self.algo, str):
            data["algo_options"] = {**split_call(self.algo)[1], **self.algo_options}
        return json.loads(json.dumps(data, default=_as_json))

    def check(self) -> None:
        """Check every option.

        Raises:
            SettingError: An option is wrong. The message names it.
        """
        check_game(**self.game_settings())
        self.filled()

    def check_training(self) -> None:
        """As `check`, but only what can be told without reading a file."""
        name = self.algo_name if isinstance(self.algo, str) else ""
        if not (name in ALGORITHMS or ":" in name or callable(self.algo)):
            raise SettingError(unknown("algo", name or self.algo, [*ALGORITHMS, "module:function"]))
        for name, words in {"critic": get_args(Critic), "network": get_args(Network)}.items():
            if getattr(self, name) not in (None, *words):
                raise SettingError(unknown(name, getattr(self, name), words))
        self._check_sizes()
        self._check_together()

    def _check_sizes(self) -> None:
        given = {name: value for name, value in vars(self).items() if value is not None}
        for name in given.keys() & {"opponents", "evaluate", "hidden", "editions"}:
            if not isinstance(given[name], tuple | list):
                raise SettingError(f"{name} must be a tuple, not {shown(given[name])}")
        limits = {"samples": (1,), "threads": (1, MAX_THREADS), "minibatch": (2,), "warmup": (0,)}
        for name, limit in (limits | {name: (1, most) for name, most in COUNTS.items()}).items():
            if name in given:
                whole(name, given[name], *limit)
        whole("seed", self.seed, 0)
        if self.games and self.steps:
            whole("games times steps", self.games * self.steps, 2, MAX_UPDATE)
        if self.hidden is not None:
            whole("the number of hidden layers", len(self.hidden), 1, MAX_LAYERS)
            for width in self.hidden:
                whole("each of hidden", width, 1, MAX_WIDTH)
        for name in NUMBERS.keys() & given.keys():
            check_number(name, given[name], *NUMBERS[name])

    def _check_together(self) -> None:
        if self.ratings and self.network == "actions":
            raise SettingError("only the network over moves reads ratings, so leave it out")
        if self.lookahead and self.opponents and SELF not in self.opponents:
            raise SettingError("lookahead is for self-play: leave it out, or add the opponent self")
        if self.exact and self.mixed:
            raise SettingError("exact needs one number of players, so it does not go with mixed")
        if self.task is not None:
            own = {**task_named(self.task).settings, **self._of_the_task()}
            for name in FIXED_BY_A_TASK:
                value, default = getattr(self, name) or None, getattr(TrainOptions, name) or None
                if _plain(value) not in (default, own.get(name) or default):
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


def _plain(value: Any) -> Any:
    return tuple(value) if isinstance(value, list) else value


def _as_json(value: Any) -> Any:
    return value.item() if isinstance(value, np.generic) else as_text(value)
