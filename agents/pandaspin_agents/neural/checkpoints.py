"""A trained agent's file. It is safetensors, numbers and a JSON note, so loading runs no code."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy

from pandaspin_env import PandaSpinError
from pandaspin_env.constants import ACTIONS, MAX_PLAYERS, OBSERVATION_SIZE, POSITION_SIZE
from pandaspin_env.errors import shown
from pandaspin_env.typing import Array, FilePath

from ..compiled.seat_features import Seat
from .critic import SeatCritic
from .network import Layer, Network, Ramps

FORMAT = 1
ENVIRONMENT = "pandaspin_v0"
FILE_NAME = "agent.safetensors"
SHIPPED = Path(__file__).with_name("ppo.safetensors")
NOTE = "pandaspin"


class CheckpointError(PandaSpinError):
    """The file is not a checkpoint that this version can use."""


@dataclass(frozen=True)
class Checkpoint:
    policy: Network
    """From an observation, a score for each action."""
    critic: Network | SeatCritic | None
    """It reads a position. A plain network's first output is the value for the seat to move."""
    algo: str
    samples: int
    edition: str
    fingerprint: str

    @classmethod
    def load(cls, path: FilePath) -> "Checkpoint":
        """Read a checkpoint, or the latest in a run's folder."""
        file = Path(path, FILE_NAME) if Path(path).is_dir() else Path(path)
        try:
            with safetensors.safe_open(file, "numpy") as stored:
                note = json.loads((stored.metadata() or {})[NOTE])
                _check_versions(file, note)
                tensors = {name: stored.get_tensor(name) for name in stored.keys()}  # noqa: SIM118
            policy = _network(tensors, "policy", OBSERVATION_SIZE, {ACTIONS})
            names = str(note["edition"]), str(note["fingerprint"])
            return cls(policy, _critic(tensors), str(note["algo"]), int(note["samples"]), *names)
        except CheckpointError:
            raise
        except OSError as error:
            raise CheckpointError(f"cannot read {file}: {error.strerror or error}") from None
        except (
            safetensors.SafetensorError,
            LookupError,
            TypeError,
            ValueError,
            OverflowError,
        ) as e:
            reason = f"it lacks {e}" if isinstance(e, KeyError) else e
            raise CheckpointError(f"{file} is not a pandaspin checkpoint: {reason}") from None

    def to_bytes(self) -> bytes:
        tensors = _tensors("policy", self.policy) | _tensors("critic", self.critic)
        facts = {
            name: getattr(self, name) for name in ("algo", "samples", "edition", "fingerprint")
        }
        note = {"format": FORMAT, "environment": ENVIRONMENT, **facts}
        return safetensors.numpy.save(tensors, {NOTE: json.dumps(note)})


def _check_versions(file: Path, note: dict[str, Any]) -> None:
    if note["format"] != FORMAT:
        raise CheckpointError(
            f"{file} has format {shown(note['format'])}, and this pandaspin reads {FORMAT}: "
            "upgrade pandaspin"
        )
    if note["environment"] != ENVIRONMENT:
        raise CheckpointError(
            f"{file} was trained on {shown(note['environment'])}, and cannot play {ENVIRONMENT}"
        )


def _tensors(name: str, part: Network | SeatCritic | tuple[Layer, ...] | None) -> dict[str, Array]:
    if isinstance(part, SeatCritic):
        return _tensors(f"{name}.own", part.own) | _tensors(f"{name}.joint", part.joint)
    if isinstance(part, Network):
        ramps = {f"{name}.{key}": values for key, values in part.ramps._asdict().items()}
        return ramps | _tensors(name, part.layers)
    return {
        f"{name}.{depth}.{key}": np.ascontiguousarray(values)
        for depth, layer in enumerate(part or ())
        for key, values in layer._asdict().items()
    }


def _critic(tensors: dict[str, Array]) -> Network | SeatCritic | None:
    if "critic.index" in tensors:
        return _network(tensors, "critic", POSITION_SIZE, {1, MAX_PLAYERS})
    if "critic.own.0.weight" in tensors:
        own = _layers(tensors, "critic.own", Seat.nbytes)
        return SeatCritic(own, _layers(tensors, "critic.joint", 2 * len(own[-1].bias), {1}))
    return None


def _network(tensors: dict[str, Array], name: str, inputs: int, outputs: set[int]) -> Network:
    index, start, slope = (_numbers(tensors, f"{name}.{key}", 1) for key in Ramps._fields)
    if not (len(index) == len(start) == len(slope) and 0 <= index.min() <= index.max() < inputs):
        raise ValueError(f"the {name}'s inputs do not fit")
    ramps = Ramps(index.astype(np.int64), start, slope)
    return Network(ramps, _layers(tensors, name, len(index), outputs))


def _layers(
    tensors: dict[str, Array], name: str, width: int, outputs: set[int] | None = None
) -> tuple[Layer, ...]:
    layers: list[Layer] = []
    while not layers or f"{name}.{len(layers)}.weight" in tensors:
        prefix = f"{name}.{len(layers)}"
        weight, bias = (
            _numbers(tensors, f"{prefix}.weight", 2),
            _numbers(tensors, f"{prefix}.bias", 1),
        )
        if weight.shape != (width, len(bias)):
            raise ValueError(f"{prefix} does not fit what comes before it")
        width = len(bias)
        layers.append(Layer(weight, bias))
    if outputs and width not in outputs:
        raise ValueError(f"{name} has {width} outputs")
    return tuple(layers)


def _numbers(tensors: dict[str, Array], name: str, dimensions: int) -> Array:
    values = tensors[name].astype(np.float32)
    if values.ndim != dimensions or not np.isfinite(values).all():
        raise ValueError(f"{name} has the wrong shape, or numbers that are not finite")
    return values
