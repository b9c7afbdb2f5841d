"""Training agents. Importing this needs no torch; `train`, `Run` and `Arena` are loaded on use."""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pandaspin_env.extras import require

from .agent_files import agents_of
from .options import TrainOptions

if TYPE_CHECKING:
    from .arena import Arena
    from .run import Run

__all__ = ["Arena", "Run", "TrainOptions", "agents_of", "train"]

LIBRARIES = ("torch", "sb3_contrib", "tensorboard", "psutil")


def train(options: TrainOptions) -> Path:
    """Train an agent to the end of the budget.

    Args:
        options: The algorithm, the game, the budget and the run's folder.

    Returns:
        The agent's checkpoint, which `pandaspin_agents.make` loads. For a trainer of your own
        that exports no checkpoint, the `trainer.pt` that holds its weights.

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
    if name not in ("Arena", "Run"):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    require("train", *LIBRARIES)
    return getattr(import_module(f"{__name__}.{name.lower()}"), name)
