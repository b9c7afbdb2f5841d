"""The settings that the three trainers share. They are also the command line."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, get_args

from pandaspin_env import SettingError
from pandaspin_env.errors import shown, unknown
from pandaspin_env.formats.arguments import whole
from pandaspin_env.game.settings import check_game

from ..options import GameOptions

if TYPE_CHECKING:
    from pandaspin_agents import Agent

    Rival = str | Agent
else:
    Rival = str  # all that a command line can give

Algo = Literal["maskable-ppo", "selfplay-ppo", "dmc"]
Critic = Literal["observation", "state", "seats"]
SELF = "self"
DEFAULT_SAMPLES = 2_000_000
MAX_WIDTH = 16_384


@dataclass(frozen=True, kw_only=True)
class TrainOptions(GameOptions):
    """Train an agent. The run's folder gets its checkpoint, its curve and TensorBoard logs."""

    algo: Algo = "maskable-ppo"
    """The algorithm."""
    opponents: tuple[Rival, ...] = ()
    """Agents to learn against, or 'self'. By default greedy for maskable-ppo, else self."""
    samples: int | None = None
    """Stop after so many of the learner's decisions. With no other limit, 2,000,000."""
    minutes: float | None = None
    """Stop after so long. Unlike a limit in samples, it makes the result vary from run to run."""
    seed: int = 0
    """The same seed, settings and machine give the same agent."""
    out: Path | None = None
    """The run's folder. By default, a new one in runs/."""
    resume: bool = False
    """Go on with the run in --out, or the latest in runs/."""
    start_from: str | None = None
    """Begin with the weights of a checkpoint, or of ppo, and take its --hidden and --critic."""
    episode: Literal["game", "round"] = "game"
    """Whole games, or single rounds."""
    mixed: bool = False
    """Learn 2 to 5 players at once, some with the variant or no abilities. Not maskable-ppo."""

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
    """The last share of the run, over which the learning rate falls steadily to nothing."""
    entropy: float = 0.05
    """The two PPOs' entropy bonus. It falls with the learning rate, to a fifth."""
    gae_lambda: float = 0.9
    """How far the two PPOs trust what happened over what the critic expected."""
    points: float = 0.1
    """What a point is worth beside the win, until it falls with the learning rate."""
    critic: Critic | None = None
    """What selfplay-ppo's critic sees: the mover's observation; also the opponents' hidden values,
    from state(); or all of state(), seat by seat, which is slower and learns more. By default
    state, or what the critic of --start-from saw."""

    evaluate: tuple[str, ...] = ("random", "greedy", "heuristic", "ppo")
    """The agents that the curve is measured against."""
    evaluations: int = 10
    """How many times, after the one at the start."""
    eval_deals: int = 100
    """Deals in each measurement, each played from every seat. The last has five times as many."""
    keep: bool = False
    """Keep the agent of each evaluation, as agent-SAMPLES.safetensors."""
    device: str = "auto"
    """A torch device. By default a GPU, if there is one."""
    threads: int | None = None
    """torch's threads. By default, torch's own choice."""
    quiet: bool = False
    """Print nothing."""

    @property
    def rivals(self) -> tuple[Rival, ...]:
        return self.opponents or (("greedy",) if self.algo == "maskable-ppo" else (SELF,))

    @property
    def sample_limit(self) -> int | None:
        return self.samples or (None if self.minutes else DEFAULT_SAMPLES)

    def game_settings(self) -> dict[str, Any]:
        return super().game_settings() | {"episode": self.episode}

    def check(self) -> None:
        check_game(**self.game_settings())
        if self.algo not in get_args(Algo):
            raise SettingError(unknown("algo", self.algo, get_args(Algo)))
        if self.critic not in (None, *get_args(Critic)):
            raise SettingError(unknown("critic", self.critic, get_args(Critic)))
        for name in ("opponents", "evaluate", "hidden"):
            if not isinstance(getattr(self, name), tuple | list):
                raise SettingError(f"{name} must be a tuple, not {shown(getattr(self, name))}")
        for name in ("games", "steps", "epochs", "evaluations", "eval_deals"):
            whole(name, getattr(self, name), 1)
        for name in ("samples", "threads"):
            if getattr(self, name) is not None:
                whole(name, getattr(self, name), 1)
        whole("seed", self.seed, 0)
        whole("minibatch", self.minibatch, 2)
        whole("games times steps", self.games * self.steps, 2)
        for width in self.hidden or [None]:
            whole("each of hidden", width, 1, MAX_WIDTH)
        _number("learning_rate", self.learning_rate, 1e-9, 1)
        _number("cooling", self.cooling, 0, 1)
        _number("gae_lambda", self.gae_lambda, 0, 1)
        _number("entropy", self.entropy, 0, 100)
        _number("points", self.points, 0, 100)
        if self.minutes is not None:
            _number("minutes", self.minutes, 0.001, math.inf)
        if self.mixed and (self.algo == "maskable-ppo" or self.suits):
            raise SettingError("mixed goes with neither maskable-ppo nor a choice of suits")


def _number(name: str, value: Any, low: float, high: float) -> None:
    if not isinstance(value, int | float) or not low <= value <= high or math.isinf(value):
        limits = f"of at least {low}" if math.isinf(high) else f"from {low} to {high}"
        raise SettingError(f"{name} must be a number {limits}, not {shown(value)}")
