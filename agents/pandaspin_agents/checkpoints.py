"""A trained agent's file. It is safetensors, numbers and a JSON note, so loading runs no code."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy

from pandaspin_env import PandaSpinError
from pandaspin_env.engine.actions import ACTIONS, MAX_PLAYERS
from pandaspin_env.engine.layout import Array
from pandaspin_env.engine.observation import OBSERVATION_SIZE, POSITION_SIZE
from pandaspin_env.errors import shown
from pandaspin_env.files import FilePath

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
    critic: Network | None
    """From a position, the value for the seat to move, then perhaps for each after it."""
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
            critic = None
            if "critic.index" in tensors:
                critic = _network(tensors, "critic", POSITION_SIZE, {1, MAX_PLAYERS})
            names = str(note["edition"]), str(note["fingerprint"])
            return cls(policy, critic, str(note["algo"]), int(note["samples"]), *names)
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
        tensors = _tensors(self.policy, "policy")
        if self.critic:
            tensors |= _tensors(self.critic, "critic")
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


def _tensors(network: Network, name: str) -> dict[str, Array]:
    parts = network.ramps._asdict()
    for depth, layer in enumerate(network.layers):
        parts |= {f"{depth}.weight": layer.weight, f"{depth}.bias": layer.bias}
    return {f"{name}.{part}": np.ascontiguousarray(values) for part, values in parts.items()}


def _network(tensors: dict[str, Array], name: str, inputs: int, outputs: set[int]) -> Network:
    def numbers(part: str, dimensions: int) -> Array:
        values = tensors[f"{name}.{part}"].astype(np.float32)
        if values.ndim != dimensions or not np.isfinite(values).all():
            raise ValueError(f"{name}.{part} has the wrong shape, or numbers that are not finite")
        return values

    ramps = Ramps(numbers("index", 1).astype(np.int64), numbers("start", 1), numbers("slope", 1))
    fits = len(set(map(len, ramps))) == 1 and 0 <= ramps.index.min() <= ramps.index.max() < inputs
    width, layers = len(ramps.index), list[Layer]()
    while not layers or f"{name}.{len(layers)}.weight" in tensors:
        layer = Layer(numbers(f"{len(layers)}.weight", 2), numbers(f"{len(layers)}.bias", 1))
        fits &= layer.weight.shape == (width, len(layer.bias))
        width = len(layer.bias)
        layers.append(layer)
    if not fits or width not in outputs:
        raise ValueError(f"the {name}'s shapes do not fit together")
    return Network(ramps, tuple(layers))
