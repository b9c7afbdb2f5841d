"""A trained agent's file. It is safetensors, numbers and a JSON note, so loading runs no code."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy

from pandaspin_env.errors import listed, shown, unknown
from pandaspin_env.typing import Array, FilePath

from ..policy import KINDS, Kind
from .architecture import Architecture, CheckpointError, Critic, Policy, Role, Stored
from .critic import ContextCritic, HoldingCritic, SeatCritic
from .move_network import MoveNetwork
from .network import Network
from .pickled import PickledAgent
from .population import Population

__all__ = ["ARCHITECTURES", "Checkpoint", "CheckpointError"]

ARCHITECTURES: dict[str, type[Architecture]] = {
    "perceptron": Network,
    "seat-critic": SeatCritic,
    "move-scorer": MoveNetwork,
    "holding-critic": HoldingCritic,
    "context-critic": ContextCritic,
    "population": Population,
    "pickled-agent": PickledAgent,
}
"""The kinds of network, by the name that a checkpoint stores. Add an entry for a new kind."""

FORMAT = 3
ENVIRONMENT = "pandaspin_v0"
FILE_NAME, RUN_STATE = "agent.safetensors", "trainer.pt"
SHIPPED = Path(__file__).with_name("ppo.safetensors")
MASTER = SHIPPED.with_name("master.safetensors")
BELIEFS = SHIPPED.with_name("beliefs.safetensors")
NOTE = "pandaspin"
FACTS = {"algo": str, "samples": int, "edition": str, "fingerprint": str, "kind": str}
METHODS: dict[Role, str] = {"policy": "scores", "critic": "values"}
# What reading raises when a file holds something else.
READ_ERRORS = (LookupError, TypeError, ValueError, OverflowError, RecursionError)


@dataclass(frozen=True)
class Checkpoint:
    """A trained agent's networks, and where they came from.

    Attributes:
        policy: The network that plays.
        critic: The network that values positions, if there is one.
        algo: The algorithm that trained it.
        samples: How many decisions it learned from.
        edition: The name of the edition that it was trained on.
        fingerprint: That edition's fingerprint.
        kind: Whether the scores of `policy` are a "policy" or "action-values".
        start_from: The name of the weights that its run began from, if any.

    Example:
        >>> Checkpoint.load(SHIPPED).algo
        'selfplay-ppo'
    """

    policy: Policy
    critic: Critic | None
    algo: str
    samples: int
    edition: str
    fingerprint: str
    kind: Kind = "policy"
    start_from: str | None = None

    def __post_init__(self) -> None:
        if self.kind not in KINDS:
            raise CheckpointError(unknown("kind", self.kind, KINDS))

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(_facts_before_format_3(state["algo"]) | state)

    @classmethod
    def load(cls, path: FilePath) -> "Checkpoint":
        """Read a checkpoint.

        Args:
            path: Its file, or a run's folder or `trainer.pt`.

        Raises:
            CheckpointError: The file is missing or damaged, or needs another version of pandaspin.
        """
        file = Path(path, FILE_NAME) if Path(path).is_dir() else Path(path)
        file = file.with_name(FILE_NAME) if file.name == RUN_STATE else file
        with _reading(file):
            note, tensors = _read(file)
            policy = _network(file, "policy", note, tensors)
            critic = _network(file, "critic", note, tensors) if note["critic"] else None
            if note["format"] < 3:
                note |= _facts_before_format_3(note["algo"])
            return cls(policy, critic, **_facts(note))

    def to_bytes(self) -> bytes:
        """The content of its file.

        Raises:
            CheckpointError: A network's class is not in `ARCHITECTURES`.
        """
        return _file_content(_facts(vars(self)), {"policy": self.policy, "critic": self.critic})

    def save(self, path: FilePath) -> None:
        """Write its file. An old one is replaced only once the new one is whole."""
        file = Path(path).resolve()
        with TemporaryDirectory(prefix=".", dir=file.parent) as folder:
            Path(folder, FILE_NAME).write_bytes(self.to_bytes())
            Path(folder, FILE_NAME).replace(file)


def critic_to_bytes(critic: Critic) -> bytes:
    """A file in the checkpoints' format that holds this network alone."""
    return _file_content({}, {"critic": critic})


def load_critic(file: Path) -> Critic:
    with _reading(file):
        critic: Critic = _network(file, "critic", *_read(file))
        return critic


def architecture_of(network: object) -> str:
    """The name of a network's class. A subclass needs its own, as it may compute something else."""
    for name, kind in ARCHITECTURES.items():
        if type(network) is kind:
            return name
    raise CheckpointError(
        f"a {type(network).__name__} cannot be saved: its class is not in {__name__}.ARCHITECTURES"
    )


def _facts(source: dict[str, Any]) -> dict[str, Any]:
    start_from = source["start_from"] and str(source["start_from"])
    return {name: as_type(source[name]) for name, as_type in FACTS.items()} | {
        "start_from": start_from
    }


def _facts_before_format_3(algo: str) -> dict[str, Any]:
    """Those formats record neither. Of their trainers, only `dmc` fitted action values."""
    return {"kind": "action-values" if algo == "dmc" else "policy", "start_from": None}


def _file_content(facts: dict[str, Any], networks: dict[Role, Architecture | None]) -> bytes:
    note: dict[str, Any] = {"format": FORMAT, "environment": ENVIRONMENT, "critic": None} | facts
    tensors: dict[str, Array] = {}
    for role, network in networks.items():
        if network is not None:
            architecture, (arrays, settings) = architecture_of(network), network.to_stored()
            note[role] = {"architecture": architecture, "settings": settings}
            tensors |= {f"{role}.{name}": np.array(a, order="C") for name, a in arrays.items()}
    note["checksum"] = _checksum(json.loads(json.dumps(note)), tensors)
    return safetensors.numpy.save(tensors, {NOTE: json.dumps(note)})


@contextmanager
def _reading(file: Path) -> Iterator[None]:
    try:
        yield
    except CheckpointError:
        raise
    except OSError as error:
        raise CheckpointError(f"cannot read {file}: {error.strerror or error}") from None
    except (safetensors.SafetensorError, *READ_ERRORS) as error:
        reason = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise CheckpointError(f"{file} is not a pandaspin checkpoint: {reason}") from None


def _read(file: Path) -> tuple[dict[str, Any], dict[str, Array]]:
    """A file's note, as the newest format has it, and its tensors."""
    if file.exists() and not file.is_file():  # opening a pipe would wait for ever
        raise ValueError("it is not a plain file")
    with safetensors.safe_open(file, "numpy") as stored:
        note = json.loads((stored.metadata() or {})[NOTE])
        _check_versions(file, note)
        tensors = {name: stored.get_tensor(name) for name in stored.keys()}  # noqa: SIM118
    if note["format"] == 1 and "checksum" not in note:
        return note | _architectures_of_format_1(tensors), tensors
    if note.pop("checksum") != _checksum(note, tensors):
        raise CheckpointError(f"{file} is damaged: its checksum does not match. Use another copy")
    return note, tensors


def _check_versions(file: Path, note: dict[str, Any]) -> None:
    if note["format"] not in range(1, FORMAT + 1):
        raise CheckpointError(
            f"{file} has format {shown(note['format'])}, and this pandaspin reads up to {FORMAT}: "
            "upgrade pandaspin"
        )
    if note["environment"] != ENVIRONMENT:
        raise CheckpointError(
            f"{file} was trained on {shown(note['environment'])}, and cannot play {ENVIRONMENT}"
        )


def _architectures_of_format_1(tensors: dict[str, Array]) -> dict[str, Any]:
    """That format names none, so the tensors' names tell."""
    plain: dict[str, Any] = {"architecture": "perceptron", "settings": {}}
    critic = plain | {"architecture": "seat-critic"} if "critic.own.0.weight" in tensors else None
    return {"policy": plain, "critic": plain if "critic.index" in tensors else critic}


def _network(file: Path, role: Role, note: dict[str, Any], tensors: dict[str, Array]) -> Any:
    name, prefix = note[role]["architecture"], f"{role}."
    if name not in ARCHITECTURES:
        raise CheckpointError(
            f"{file} has a {role} of the architecture {shown(name)}, and this program knows only "
            f"{listed(ARCHITECTURES)}: import the module that adds it, or upgrade pandaspin"
        )
    if not hasattr(ARCHITECTURES[name], METHODS[role]):
        raise ValueError(f"a {role} needs the method {METHODS[role]}, which {name!r} lacks")
    own = {key.removeprefix(prefix): a for key, a in tensors.items() if key.startswith(prefix)}
    return ARCHITECTURES[name].from_stored(Stored(role, own, note[role]["settings"]))


def _checksum(note: dict[str, Any], tensors: dict[str, Array]) -> str:
    """SHA-256 of the note, then of each tensor's name, type, shape and bytes."""
    digest = hashlib.sha256(json.dumps(note, sort_keys=True).encode())
    for name, values in sorted(tensors.items()):
        digest.update(json.dumps([name, values.dtype.name, values.shape]).encode())
        digest.update(values.tobytes())
    return digest.hexdigest()
