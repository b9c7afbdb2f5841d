"""`ppo`, and any other checkpoint: plays the action that its network rates highest."""

import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np

from pandaspin_env import Edition
from pandaspin_env.constants import NONE
from pandaspin_env.typing import Array, Bytes, FilePath

from ..base import Agent, Assessment
from ..observations import as_rows
from .checkpoints import SHIPPED, Checkpoint
from .network import legal_scores, softmax
from .rollouts import Rollouts

REDEALS = 64


class EditionWarning(UserWarning):
    """An agent is playing with other cards than it learned."""


class TrainedAgent(Agent):
    def __init__(
        self,
        seed: int | None = None,
        edition: Edition | FilePath | None = None,
        checkpoint: Checkpoint | None = None,
    ) -> None:
        self.checkpoint = checkpoint or Checkpoint.load(SHIPPED)
        self._warned_of = {self.checkpoint.fingerprint}
        super().__init__(seed, edition)

    @property
    def edition(self) -> Edition:
        return self._edition

    @edition.setter
    def edition(self, edition: Edition) -> None:
        if edition is not getattr(self, "_edition", None):
            self._edition = edition
            self._warn_if_new()

    def decide(self, observations: Bytes, masks: Bytes) -> Array:
        return legal_scores(self.checkpoint.policy, observations, masks).argmax(axis=1)

    def assess(self, observation: Mapping[str, Any], memory: Any = None) -> Assessment:
        observations, masks = as_rows(observation)
        scores = legal_scores(self.checkpoint.policy, observations, masks)[0]
        critic = self.checkpoint.critic
        if critic is None:  # dmc's scores are values
            return super().assess(observation)._replace(value=float(scores.max()))
        # The critic may need the hidden cards, so it is shown redeals of them.
        rollouts = Rollouts(observations[0], masks[0], np.arange(REDEALS), self.edition)
        rollouts.play(np.full(REDEALS, NONE))
        return Assessment(softmax(scores), float(rollouts.values(critic).mean()))

    def _warn_if_new(self) -> None:
        learned, edition = self.checkpoint, self.edition
        if edition.fingerprint not in self._warned_of:
            self._warned_of.add(edition.fingerprint)
            warnings.warn(
                f"this agent was trained on the edition {learned.edition!r} "
                f"({learned.fingerprint}), and may play {edition.name!r} "
                f"({edition.fingerprint}) badly",
                EditionWarning,
                stacklevel=3,
            )
