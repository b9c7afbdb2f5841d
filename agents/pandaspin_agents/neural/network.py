"""A trained network, run with numpy alone."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pandaspin_env.typing import Array, Bytes


class Ramps(NamedTuple):
    """A network's inputs. Each rises from 0 to 1 as one number of the observation crosses a span.

    They are stored with the weights, so a trainer is free to choose others.
    """

    index: Array  # type: ignore[assignment]
    start: Array
    slope: Array


class Layer(NamedTuple):
    weight: Array
    """[inputs, outputs]."""
    bias: Array


@dataclass(frozen=True)
class Network:
    """Ramps, then dense layers."""

    ramps: Ramps
    layers: tuple[Layer, ...]

    @property
    def hidden(self) -> tuple[int, ...]:
        return tuple(len(layer.bias) for layer in self.layers[:-1])

    def __call__(self, rows: Bytes) -> Array:
        signal = rows.take(self.ramps.index, axis=1).astype(np.float32)
        signal -= self.ramps.start
        signal *= self.ramps.slope
        signal.clip(0, 1, out=signal)
        return dense(self.layers, signal)


def dense(layers: tuple[Layer, ...], signal: Array) -> Array:
    """Through the layers, with a ReLU between each two."""
    for layer in layers:
        signal = signal @ layer.weight
        signal += layer.bias
        if layer is not layers[-1]:
            np.maximum(signal, 0, out=signal)
    return signal


def legal_scores(policy: Network, observations: Bytes, masks: Bytes) -> Array:
    """The policy's output for each action, and minus infinity for the illegal ones."""
    return np.where(masks, policy(observations), -np.inf)


def softmax(scores: Array) -> Array:
    weights = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return weights / weights.sum(axis=-1, keepdims=True)
