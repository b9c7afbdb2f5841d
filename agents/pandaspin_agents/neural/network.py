"""A trained network, run with numpy alone."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple, Self

import numpy as np
from threadpoolctl import ThreadpoolController

from pandaspin_env import Edition
from pandaspin_env.constants import ACTIONS, MAX_PLAYERS, OBSERVATION_SIZE, POSITION_SIZE
from pandaspin_env.typing import Array, Bytes

from .architecture import Stored

# By role: how much of a position a network may read, and how many outputs it may have.
SIZES = {"policy": (OBSERVATION_SIZE, {ACTIONS}), "critic": (POSITION_SIZE, {1, MAX_PLAYERS})}

_thread_pools = cache(ThreadpoolController)


class Ramps(NamedTuple):
    """A network's inputs. Each rises from 0 to 1 as one number of the observation crosses a span.

    They are stored with the weights, so a trainer is free to choose others.
    """

    index: Array  # type: ignore[assignment]
    start: Array
    slope: Array


class Layer(NamedTuple):
    """A dense layer."""

    weight: Array
    """[inputs, outputs]."""
    bias: Array


@dataclass(frozen=True)
class Network:
    """The architecture `perceptron`: ramps, then dense layers with a ReLU between each two.

    As a policy it has an output for each action. As a critic it has one for each seat, counted
    from the seat to move, or only the first of those.
    """

    ramps: Ramps
    layers: tuple[Layer, ...]

    @property
    def hidden(self) -> tuple[int, ...]:
        """The widths of the hidden layers."""
        return tuple(len(layer.bias) for layer in self.layers[:-1])

    def __call__(self, rows: Bytes) -> Array:
        signal = rows.take(self.ramps.index, axis=1).astype(np.float32)
        signal -= self.ramps.start
        signal *= self.ramps.slope
        signal.clip(0, 1, out=signal)
        return dense(self.layers, signal)

    def scores(self, observations: Bytes, masks: Bytes, edition: Edition) -> Array:
        return legal_scores(self, observations, masks)

    def values(self, positions: Bytes, seats: Array, edition: Edition) -> Array:
        return self(positions)[np.arange(len(positions)), seats]

    def to_stored(self) -> tuple[dict[str, Array], dict[str, Any]]:
        return self.ramps._asdict() | layer_tensors("", self.layers), {}

    @classmethod
    def from_stored(cls, stored: Stored) -> Self:
        readable, outputs = SIZES[stored.role]
        ramps = read_ramps(stored, "")
        if not 0 <= ramps.index.min() <= ramps.index.max() < readable:
            raise ValueError(f"the {stored.role}'s inputs do not fit")
        return cls(ramps, read_layers(stored, "", len(ramps.index), outputs))


def read_ramps(stored: Stored, prefix: str) -> Ramps:
    """From the tensors `{prefix}index`, `{prefix}start` and `{prefix}slope`."""
    index = stored.array(f"{prefix}index", None)
    start, slope = (stored.array(prefix + name, len(index)) for name in ("start", "slope"))
    return Ramps(index.clip(-1, 2**31).astype(np.int64), start, slope)


def layer_tensors(prefix: str, layers: tuple[Layer, ...]) -> dict[str, Array]:
    """Layers as the tensors `{prefix}0.weight`, `{prefix}0.bias`, `{prefix}1.weight` and so on."""
    return {
        f"{prefix}{depth}.{name}": values
        for depth, layer in enumerate(layers)
        for name, values in layer._asdict().items()
    }


def read_layers(
    stored: Stored, prefix: str, inputs: int, outputs: Collection[int] = ()
) -> tuple[Layer, ...]:
    """The inverse of `layer_tensors`. The last layer's width must be among `outputs`, if given."""
    layers: list[Layer] = []
    while not layers or f"{prefix}{len(layers)}.weight" in stored.tensors:
        bias = stored.array(f"{prefix}{len(layers)}.bias", None)
        layers.append(Layer(stored.array(f"{prefix}{len(layers)}.weight", inputs, len(bias)), bias))
        inputs = len(bias)
    if outputs and inputs not in outputs:
        raise ValueError(f"{stored.role}.{prefix}{len(layers) - 1} has {inputs} outputs")
    return tuple(layers)


def dense(layers: tuple[Layer, ...], signal: Array) -> Array:
    """Through the layers, with a ReLU between each two."""
    # Threads that wait for a busy core make products this small many times slower.
    with _thread_pools().limit(limits=1, user_api="blas"):
        for layer in layers:
            signal = signal @ layer.weight
            signal += layer.bias
            if layer is not layers[-1]:
                np.maximum(signal, 0, out=signal)
    return signal


def legal_scores(policy: Network, observations: Bytes, masks: Bytes) -> Array:
    """The policy's output for each action, and minus infinity for the illegal ones."""
    return np.where(masks, policy(observations), -np.inf)
