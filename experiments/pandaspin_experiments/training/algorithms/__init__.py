"""The trainers. Each is one file with a function `train(run)`, and an entry in `ALGORITHMS`."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

SELF = "self"


@dataclass(frozen=True)
class Algorithm:
    """What must be known of a trainer before torch is imported.

    Attributes:
        defaults: The fields of `TrainOptions` for which it has defaults of its own.
        opponents: Whom it learns against, unless the options say.
        mixed: It can learn several player counts at once.
        torchrun: It steps its optimisers by `Run.descend`, so it can train on several ranks.
        stochastic: It learns a policy that draws its actions, though its agent takes the likeliest.
    """

    defaults: Mapping[str, Any] = field(default_factory=dict)
    opponents: tuple[str, ...] = (SELF,)
    mixed: bool = True
    torchrun: bool = True
    stochastic: bool = True


Algo = Literal["maskable-ppo", "selfplay-ppo", "dmc", "move-ppo"]
ALGORITHMS = {
    "maskable-ppo": Algorithm(opponents=("greedy",), mixed=False, torchrun=False),
    "selfplay-ppo": Algorithm(),
    "dmc": Algorithm(stochastic=False),
    "move-ppo": Algorithm(
        {
            "hidden": (128, 64),
            "games": 1024,
            "steps": 16,
            "epochs": 1,
            "learning_rate": 6e-3,
            "entropy": 0.03,
            "gae_lambda": 0.7,
            "lookahead": 0.5,
        }
    ),
}
"""By name. The module has the same name, with `_` for `-`."""
USERS_OWN = Algorithm(stochastic=False)
