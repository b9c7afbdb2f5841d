"""`MoveNet` as a policy for sb3-contrib's MaskablePPO. Importing this imports torch."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium import spaces

from pandaspin_env import Edition, IllegalMoveError, SettingError
from pandaspin_env.constants import ACTIONS
from pandaspin_env.extras import require
from pandaspin_env.typing import FilePath

from .policy import NetworkAgent

require("train", "torch", "sb3_contrib")

import torch  # noqa: E402
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy  # noqa: E402
from stable_baselines3.common.type_aliases import Schedule  # noqa: E402
from torch import Tensor  # noqa: E402

from .nn import Categorical, MoveNet, Muon  # noqa: E402

__all__ = ["MovePolicy"]


class MovePolicy(MaskableActorCriticPolicy):
    """A `MoveNet` as MaskablePPO's policy and critic. Give its arguments as `policy_kwargs`.

    A deterministic prediction is the next action of the best whole move.

    Args:
        observation_space: The environment's dict, or its `"observation"` box.
        action_space: The environment's.
        lr_schedule: The model's.
        edition: As for `MoveNet`. It must be the environment's.
        hidden: As for `MoveNet`.
        ratings: As for `MoveNet`.
        optimizer_class: Any torch optimiser.
        optimizer_kwargs: Its keywords, other than the learning rate.

    Attributes:
        net: The `MoveNet`. `model.policy.net.save(path)` writes a checkpoint.

    Example:
        >>> from sb3_contrib import MaskablePPO
        >>> from pandaspin_env.envs.sb3 import PandaSpinVecEnv
        >>> env = PandaSpinVecEnv(8, players=2, opponents="greedy")
        >>> model = MaskablePPO(MovePolicy, env, n_steps=8).learn(64)
    """

    def __init__(
        self,
        observation_space: spaces.Space[Any],
        action_space: spaces.Space[Any],
        lr_schedule: Schedule,
        edition: Edition | FilePath | None = None,
        hidden: Sequence[int] = (128, 64),
        ratings: bool = False,
        optimizer_class: type[torch.optim.Optimizer] = Muon,
        optimizer_kwargs: dict[str, Any] | None = None,
    ) -> None:
        super().__init__(
            observation_space,
            action_space,
            lr_schedule,
            optimizer_class=optimizer_class,
            optimizer_kwargs=optimizer_kwargs,
        )
        self.net = MoveNet(edition, hidden, ratings)
        settings = {"lr": lr_schedule(1), **self.optimizer_kwargs}
        self.optimizer = optimizer_class(self.parameters(), **settings)

    def forward(
        self, obs: Any, deterministic: bool = False, action_masks: Any = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Actions, values and log-probabilities."""
        places, policy, values = self._policy(obs, action_masks)
        if deterministic:
            chosen = self._policy(obs, action_masks, best=True)[1].best()
        else:
            chosen = policy.sample()
        return places[policy.starts + chosen] % ACTIONS, values, policy.log_prob(chosen)

    def evaluate_actions(
        self, obs: Any, actions: Tensor, action_masks: Any = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Values, log-probabilities and entropies."""
        places, policy, values = self._policy(obs, action_masks)
        wanted = torch.arange(len(values), device=places.device) * ACTIONS + actions.flatten()
        found = torch.searchsorted(places, wanted).clamp(max=len(places) - 1)
        if not torch.equal(places[found], wanted):
            raise IllegalMoveError("an action to evaluate is not legal in its observation")
        return values, policy.log_probs.index_select(0, found), policy.entropy()

    def get_distribution(self, obs: Any, action_masks: Any = None) -> Any:
        """sb3-contrib's distribution over all the actions."""
        distribution = self.action_dist.proba_distribution(action_logits=self.net(obs)[0])
        if action_masks is not None:
            distribution.apply_masking(action_masks)
        return distribution

    def predict_values(self, obs: Any) -> Tensor:
        """`[rows, 1]`."""
        return self._policy(obs, None)[2]

    def as_agent(self) -> NetworkAgent:
        """What `make` plays: it shares the weights."""
        return self.net.as_agent()

    def _predict(
        self, observation: Any, deterministic: bool = False, action_masks: Any = None
    ) -> Tensor:
        places, policy, _ = self._policy(observation, action_masks, best=deterministic)
        chosen = policy.best() if deterministic else policy.sample()
        return places[policy.starts + chosen] % ACTIONS

    def _policy(
        self, obs: Any, masks: Any, best: bool = False
    ) -> tuple[Tensor, Categorical, Tensor]:
        """The legal actions that the masks allow, the distribution over them, and the values."""
        try:
            places, logits, values = self.net.legal_actions(obs, best)
        except SettingError as error:
            raise SettingError(
                f"{error}. With MovePolicy, VecNormalize needs norm_obs=False, and other cards "
                "need policy_kwargs={'edition': ...}"
            ) from None
        assert values is not None
        if masks is not None:
            flags = masks if isinstance(masks, Tensor) else torch.from_numpy(np.asarray(masks))
            allowed = flags.to(places.device).flatten()[places] != 0
            if not allowed.all():
                places, logits = places[allowed], logits[allowed]
        counts = torch.bincount(places // ACTIONS, minlength=len(values))
        if not counts.all():
            raise IllegalMoveError("a mask allows none of the legal actions of its observation")
        return places, Categorical(logits, counts), values[:, None]

    def _build(self, lr_schedule: Schedule) -> None:
        """The base class would make layers over actions."""

    def _get_constructor_parameters(self) -> dict[str, Any]:
        return {
            "observation_space": self.observation_space,
            "action_space": self.action_space,
            "lr_schedule": self._dummy_schedule,
            "edition": self.net.edition,
            "hidden": self.net.hidden,
            "ratings": self.net.ratings,
            "optimizer_class": self.optimizer_class,
            "optimizer_kwargs": self.optimizer_kwargs,
        }
