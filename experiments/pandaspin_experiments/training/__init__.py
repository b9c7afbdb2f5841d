"""Training agents, and the parts of a trainer. Those that need torch are imported on use."""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pandaspin_env.extras import require

from .agent_files import agents_of
from .algorithm import LIBRARIES, Count, Share, Weight, defaults, ranges
from .options import TrainOptions

if TYPE_CHECKING:
    from .arena import Arena
    from .buffer import Buffer
    from .lookahead import look_ahead
    from .losses import ppo_loss, value_loss
    from .networks.learner import Learner
    from .payoffs import mean_rewards
    from .rollouts import Turn, collect, play
    from .run import Run
    from .samples import Samples
    from .transitions import Transitions

__all__ = [
    "Arena",
    "Buffer",
    "Count",
    "Learner",
    "Run",
    "Samples",
    "Share",
    "TrainOptions",
    "Transitions",
    "Turn",
    "Weight",
    "agents_of",
    "collect",
    "defaults",
    "look_ahead",
    "mean_rewards",
    "play",
    "ppo_loss",
    "ranges",
    "train",
    "value_loss",
]

MODULES = {
    "arena": ["Arena"],
    "buffer": ["Buffer"],
    "lookahead": ["look_ahead"],
    "losses": ["ppo_loss", "value_loss"],
    "networks.learner": ["Learner"],
    "payoffs": ["mean_rewards"],
    "rollouts": ["Turn", "collect", "play"],
    "run": ["Run"],
    "samples": ["Samples"],
    "transitions": ["Transitions"],
}


def train(options: TrainOptions) -> Path:
    """Train an agent to the end of the budget.

    Args:
        options: The algorithm, the game, the budget and the run's folder.

    Returns:
        The agent's file, which `pandaspin_agents.make` loads. For a trainer of your own that
        exports an `Agent`, it is the run's `trainer.pt`, which also holds the model's weights.

    Raises:
        SettingError: An option is wrong, or the folder holds something else.
        CheckpointError: The file to start from or to resume from cannot be used.
        AgentError: An opponent raised an exception or played an illegal move.
        OSError: A file cannot be written. The run's last save is still whole.

    Example:
        >>> from tempfile import TemporaryDirectory
        >>> with TemporaryDirectory() as out:
        ...     tiny = {"samples": 64, "games": 8, "steps": 8, "hidden": (8,), "evaluate": ()}
        ...     train(TrainOptions(algo="selfplay-ppo", out=out, quiet=True, **tiny)).name
        'agent.safetensors'
    """
    options.check_training()
    require("train", *LIBRARIES)
    from .run import Run

    with Run(options) as run:
        return run.complete()


def __getattr__(name: str) -> Any:
    for module, names in MODULES.items():
        if name in names:
            require("train", *LIBRARIES)
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
