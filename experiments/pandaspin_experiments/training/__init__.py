"""Training agents. Importing this needs no torch; `train` does."""

from importlib import import_module
from pathlib import Path

from pandaspin_env.extras import require

from .options import TrainOptions

__all__ = ["TrainOptions", "train"]


def train(options: TrainOptions) -> Path:
    """Train to the end of the budget, and return the path of the agent's checkpoint."""
    options.check()
    require("train", "torch", "sb3_contrib", "tensorboard")
    from .run import Run

    trainer = import_module(f"{__name__}.algorithms.{options.algo.replace('-', '_')}")
    with Run(options) as run:
        trainer.train(run)
        run.finish()
    return run.folder.agent
