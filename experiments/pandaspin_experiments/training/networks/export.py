"""The passage between a trainer's torch layers and a checkpoint's numpy ones."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from torch import nn

from pandaspin_agents import CheckpointError
from pandaspin_agents.neural.checkpoints import architecture_of
from pandaspin_agents.neural.inputs import ramps
from pandaspin_agents.neural.network import Layer, Network
from pandaspin_agents.nn.action_net import ActionLayer
from pandaspin_agents.nn.layers import alike, as_layer, from_numpy

__all__ = ["layers_of", "take_policy", "to_numpy"]

DENSE = (nn.Linear, ActionLayer)
IDLE_IN_PLAY = (nn.Identity, nn.Dropout)


def to_numpy(modules: Iterable[nn.Module]) -> Network:
    """A `perceptron` for a checkpoint.

    Args:
        modules: As for `layers_of`. The first takes the standard inputs.

    Raises:
        CheckpointError: A layer cannot be exported, or the first takes other inputs.
    """
    inputs, layers = ramps(), layers_of(modules)
    if len(layers[0].weight) != len(inputs.index):
        raise CheckpointError(
            f"the first layer has {len(layers[0].weight)} inputs, not the {len(inputs.index)} "
            "standard ones: export Network(your_ramps, layers_of(modules))"
        )
    return Network(inputs, layers)


def layers_of(modules: Iterable[nn.Module]) -> tuple[Layer, ...]:
    """A copy of the weights of some dense layers.

    Args:
        modules: `Linear` layers with a `ReLU` between each two. Dropout is left out, as in play.

    Raises:
        CheckpointError: The modules are anything else, so the copy would compute something else.
    """
    layers = []
    for layer in _dense(modules):
        weight = layer.whole_weight() if isinstance(layer, ActionLayer) else layer.weight
        bias = weight.new_zeros(len(weight)) if layer.bias is None else layer.bias
        layers.append(as_layer(weight, bias))
    return tuple(layers)


def take_policy(policy: object, modules: Sequence[nn.Module] | nn.Sequential) -> None:
    """Begin from a checkpoint's policy.

    Args:
        policy: Such as `run.start.policy`.
        modules: New layers, of the widths in `run.hidden`.

    Raises:
        CheckpointError: The policy is not a `perceptron` of this shape with the standard inputs.
    """
    if not isinstance(policy, Network):
        raise CheckpointError(
            f"this algorithm starts from a 'perceptron', not a {architecture_of(policy)!r}: "
            "use the --algo that trained the checkpoint"
        )
    if not (
        all(map(np.array_equal, policy.ramps, ramps())) and alike(policy.layers, _dense(modules))
    ):
        raise CheckpointError(
            "the checkpoint has other inputs or layers than this algorithm trains"
        )
    from_numpy(policy.layers, modules)


def _dense(modules: Iterable[nn.Module]) -> list[nn.Linear]:
    chain = [module for module in _flat(modules) if type(module) not in IDLE_IN_PLAY]
    for place, module in enumerate(chain):
        # By exact type, since a subclass may compute anything.
        fits = type(module) in ((nn.ReLU,) if place % 2 else DENSE)
        if not fits or (place % 2 and place == len(chain) - 1):
            raise CheckpointError(
                f"the layer {' '.join(str(module).split())} cannot be exported: a perceptron is "
                "Linear layers with a ReLU between each two. Export any other network as an "
                "Agent, with pandaspin_agents.make(model, inputs=network_inputs)"
            )
    if not chain:
        raise CheckpointError("there are no layers to export")
    return [module for module in chain if isinstance(module, nn.Linear)]


def _flat(modules: Iterable[nn.Module]) -> Iterator[nn.Module]:
    for module in modules:
        yield from _flat(module) if type(module) is nn.Sequential else [module]
