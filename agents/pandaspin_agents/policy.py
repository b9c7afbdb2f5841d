"""What every agent with a network shares: its temperature, its probabilities and its opinion."""

import math
from abc import abstractmethod
from collections.abc import Mapping
from numbers import Real
from typing import Any, Literal, get_args

import numpy as np

from pandaspin_env import SettingError
from pandaspin_env.errors import shown
from pandaspin_env.typing import Array, Bytes

from .base import Agent, Assessment, drawn, one_hot
from .observations import as_rows

Kind = Literal["policy", "action-values"]
"""What a network's scores are: a policy's logits, or each action's expected return."""
KINDS: tuple[Kind, ...] = get_args(Kind)


class NetworkAgent(Agent):
    """Plays the action that a network scores highest, or draws one if it has a temperature.

    A subclass writes `_logits`, and `_values` if it has a critic.
    """

    kind: Kind = "policy"
    takes_temperature = True
    _temperature = 0.0

    @property
    def temperature(self) -> float:
        """At 0 it takes its best action. At 1 it draws from its policy. More is more random."""
        return self._temperature

    @temperature.setter
    def temperature(self, temperature: float) -> None:
        number = isinstance(temperature, Real) and not isinstance(temperature, bool)
        if not (number and 0 <= temperature < math.inf):
            raise SettingError(f"temperature must be a number from 0 up, not {shown(temperature)}")
        self._temperature = float(temperature)

    def decide(self, observations: Bytes, masks: Bytes, *args: Any, **extras: Any) -> Array:
        logits = self._logits(observations, masks, self._temperature, **extras)
        return drawn(softmax(logits), self.rng) if self._temperature else logits.argmax(axis=1)

    def assess(self, observation: Mapping[str, Any], memory: Any = None) -> Assessment:
        """The policy at its temperature, or at 1 if it has none, and the critic's value."""
        observations, masks = as_rows(observation)
        extras = self._extras(observation, memory, len(masks))
        values = self._values(observations, masks, **extras)  # before the memory moves on
        policy = self._answer(self._opinion, observation, memory, lambda masks: masks * 1.0)
        return Assessment(policy, values).like(observation)

    @abstractmethod
    def _logits(
        self, observations: Bytes, masks: Bytes, temperature: float, *args: Any, **kwargs: Any
    ) -> Array:
        """Each action's log-probability at a temperature, up to a constant; -inf if it is illegal.

        At temperature 0 only the largest counts. The other arguments are those of `decide`.
        """

    def _values(self, observations: Bytes, masks: Bytes, *args: Any, **kwargs: Any) -> Array | None:
        """The reward that each row's seat can expect. This must leave the memory as it is."""
        return None

    def _probabilities(self, observations: Bytes, masks: Bytes, **extras: Any) -> Array:
        logits = self._logits(observations, masks, self._temperature, **extras)
        return softmax(logits) if self._temperature else one_hot(logits.argmax(axis=1))

    def _opinion(self, observations: Bytes, masks: Bytes, **extras: Any) -> Array:
        if self.kind == "action-values":  # their softmax is no policy
            return NetworkAgent._probabilities(self, observations, masks, **extras)
        return softmax(self._logits(observations, masks, self._temperature or 1, **extras))


def tempered(scores: Array, temperature: float) -> Array:
    """Scores as logits at a temperature. At 0 they are left as they are."""
    if temperature in (0, 1):
        return scores
    with np.errstate(over="ignore"):
        return (scores - scores.max(axis=-1, keepdims=True)).astype(float) / temperature


def softmax(logits: Array) -> Array:
    """Few actions are legal, and `exp` is slow at -inf, so the others are left at 0."""
    weights, legal = np.zeros(logits.shape), np.flatnonzero(logits != -np.inf)
    largest = logits.max(axis=-1).take(legal // logits.shape[-1])
    weights.put(legal, np.exp(logits.take(legal) - largest, dtype=float))
    weights /= weights.sum(axis=-1, keepdims=True)
    return weights
