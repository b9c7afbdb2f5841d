"""`ppo`, `master`, and any other checkpoint."""

import warnings
from functools import cache

import numpy as np

from pandaspin_env import Edition
from pandaspin_env.typing import Array, Bytes, FilePath

from ..policy import Kind, NetworkAgent, tempered
from .checkpoints import MASTER, SHIPPED, Checkpoint
from .move_network import MoveNetwork
from .rollouts import Rollouts

REDEALS = 64


class EditionWarning(UserWarning):
    """An agent is playing with other cards than it learned."""


class TrainedAgent(NetworkAgent):
    """Plays a checkpoint whose network scores actions or whole moves.

    Args:
        seed: Seeds its draws, if it is given a temperature.
        edition: The edition that it will play. One that scores actions warns once of new cards.
        checkpoint: The network. None is the shipped `ppo`.
    """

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
        """The edition that it plays."""
        return self._edition

    @edition.setter
    def edition(self, edition: Edition) -> None:
        if edition is not getattr(self, "_edition", None):
            self._edition = edition
            self._warn_if_new()

    @property
    def kind(self) -> Kind:  # type: ignore[override]
        return self.checkpoint.kind

    def _logits(self, observations: Bytes, masks: Bytes, temperature: float) -> Array:
        policy = self.checkpoint.policy
        if isinstance(policy, MoveNetwork):  # its temperature applies to whole moves
            return policy.logits(observations, masks, self.edition, temperature)
        return tempered(policy.scores(observations, masks, self.edition), temperature)

    def _values(self, observations: Bytes, masks: Bytes) -> Array | None:
        critic, values = self.checkpoint.critic, np.zeros(len(masks))
        if self.kind == "action-values":
            return self._logits(observations, masks, 0).max(axis=1).astype(float)
        if critic is None:
            return None
        for row, (observation, mask) in enumerate(zip(observations, masks, strict=True)):
            # The critic may need the hidden cards, so it is shown redeals of them.
            rollouts = Rollouts(observation, mask, np.arange(REDEALS), self.edition)
            rollouts.show()
            values[row] = rollouts.values(critic).mean()
        return values

    def _warn_if_new(self) -> None:
        learned, edition = self.checkpoint, self.edition
        reads_cards = isinstance(learned.policy, MoveNetwork)
        if not reads_cards and edition.fingerprint not in self._warned_of:
            self._warned_of.add(edition.fingerprint)
            warnings.warn(
                f"this agent was trained on the edition {learned.edition!r} "
                f"({learned.fingerprint}), and may play {edition.name!r} "
                f"({edition.fingerprint}) badly",
                EditionWarning,
                stacklevel=3,
            )


class MasterAgent(TrainedAgent):
    """`master`: the shipped network over whole moves."""

    def __init__(self, seed: int | None = None, edition: Edition | FilePath | None = None) -> None:
        super().__init__(seed, edition, _master())


@cache
def _master() -> Checkpoint:
    """Several built-in agents share it, and its weights are packed only once."""
    return Checkpoint.load(MASTER)
