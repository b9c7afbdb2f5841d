"""sb3-contrib's MaskablePPO, as it is. The learner has one seat, and its opponents the others."""

from typing import Literal

from stable_baselines3.common.callbacks import ConvertCallback
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.utils import set_random_seed

from pandaspin_env import SettingError

from .. import Run, defaults
from ..networks.stable_baselines import ArenaModel, ArenaVecEnv, global_generators_kept


@defaults(
    opponents=("heuristic",),
    network="moves",
    hidden=(128, 64),
    ratings=False,
    games=1024,
    steps=8,
    minibatch=1024,
    epochs=1,
    learning_rate=4e-3,
    cooling=1.0,
    entropy=0.01,
    gae_lambda=0.65,
    points=2.0,
)
def train(run: Run, horizon: Literal["round", "game"] = "round") -> None:
    """sb3-contrib's MaskablePPO, in one seat. It also leaves model.zip.

    Args:
        horizon: Where SB3's episodes end. Points are all that most rounds pay, so only with "game"
            is their reward annealed.
    """
    if run.ranks > 1:
        raise SettingError("maskable-ppo cannot train under torchrun: try selfplay-ppo")
    options = run.options
    with global_generators_kept():
        model = ArenaModel(
            ArenaVecEnv(run, by_round=horizon == "round"),
            learning_rate=lambda _: run.now.learning_rate,
            n_steps=options.steps,
            batch_size=min(options.minibatch, options.games * options.steps),
            n_epochs=options.epochs,
            gamma=1.0,
            gae_lambda=options.gae_lambda,
            seed=options.seed % 2**32,
        )
        model.set_logger(Logger(None, []))
        policy = model.policy
        run.attach(policy, [policy.optimizer], model.export, files={"model.zip": model.as_zip})
        callback = ConvertCallback(None)

        while run.going():
            set_random_seed(run.draw_seed())
            model.ent_coef, model.num_timesteps = run.now.entropy, run.now.samples
            model.learn(options.games * options.steps, callback, reset_num_timesteps=False)
            callback.locals.clear()  # they hold the callback, and that cycle would leak the arrays
            logged = model.logger.name_to_value
            run.note(
                policy_loss=logged["train/policy_gradient_loss"],
                value_loss=logged["train/value_loss"],
                entropy=-logged["train/entropy_loss"],
                approx_kl=logged["train/approx_kl"],
                explained=logged["train/explained_variance"],
            )
            run.count(options.games * options.steps)
