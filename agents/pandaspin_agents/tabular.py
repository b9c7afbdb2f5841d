"""An agent that looks its probabilities up, such as an equilibrium that `pandaspin solve` saves."""

import hashlib
import json
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy

from pandaspin_env import Edition, SettingError
from pandaspin_env.errors import other_format
from pandaspin_env.game.settings import as_history
from pandaspin_env.tree.keys import keys_of
from pandaspin_env.typing import Array, Bytes, FilePath

from .base import Agent, Assessment, drawn
from .neural.checkpoints import READ_ERRORS, CheckpointError

FORMAT = 1
SUFFIX = ".policy"
FILE_NAME = f"equilibrium{SUFFIX}"
NOTE = "pandaspin-policy"
ARRAYS = {"keys": np.uint64, "starts": np.uint32, "shares": np.float32}
UNKNOWN = "positions outside its policy"


@dataclass(frozen=True, eq=False)
class TabularPolicy:
    """Action probabilities for every decision of a small game.

    Attributes:
        keys: A hash of what the seat is shown at each decision, in rising order.
        starts: For each key, where its probabilities begin in `shares`.
        shares: A probability for each legal action of each decision.
        history: How many events of history the keys cover.
        edition: The edition that it plays.
    """

    keys: Array
    starts: Array
    shares: Array
    history: int
    edition: Edition

    @classmethod
    def of(
        cls, keys: Array, starts: Array, shares: Array, history: int, edition: Edition
    ) -> "TabularPolicy":
        """A policy from keys in any order."""
        order = keys.argsort()
        return cls(keys[order], starts[order].astype(np.uint32), shares, history, edition)

    @classmethod
    def load(cls, path: FilePath) -> "TabularPolicy":
        """Read a policy. Loading runs no code.

        Args:
            path: Its file, or the folder that `pandaspin solve` wrote.

        Raises:
            CheckpointError: The file is missing or damaged, or needs a newer pandaspin.
        """
        file = Path(path, FILE_NAME) if Path(path).is_dir() else Path(path)
        if not file.is_file():
            raise CheckpointError(f"there is no saved policy at {file}")
        try:
            with safetensors.safe_open(file, "numpy") as stored:
                note = json.loads((stored.metadata() or {})[NOTE])
                if note["format"] != FORMAT:
                    raise ValueError(other_format(note["format"], FORMAT))
                keys, starts, shares = arrays = [stored.get_tensor(name) for name in ARRAYS]
            if note.pop("checksum") != _checksum(note, arrays):
                raise ValueError("it is damaged, as its checksum does not match")
            return cls(keys, starts, shares, as_history(note["history"]), Edition(note["edition"]))
        except (OSError, safetensors.SafetensorError, *READ_ERRORS) as error:
            reason = f"it lacks {error}" if isinstance(error, KeyError) else error
            raise CheckpointError(f"cannot read the policy {file}: {reason}") from None

    def to_bytes(self) -> bytes:
        """The content of its file."""
        arrays = {name: np.asarray(getattr(self, name), kind) for name, kind in ARRAYS.items()}
        note = {"format": FORMAT, "history": self.history, "edition": self.edition.to_dict()}
        note["checksum"] = _checksum(note, list(arrays.values()))
        return safetensors.numpy.save(arrays, {NOTE: json.dumps(note)})


class TabularAgent(Agent):
    """Draws its actions from a `TabularPolicy`.

    In a position that the policy lacks, such as one with another mandate, it plays at random.
    It warns of that once, and counts such positions in `tallies`.

    Args:
        policy: What it plays.
        seed: Seeds its draws.
        edition: If given, it must be the policy's.

    Raises:
        SettingError: The edition has other cards than the policy's.
    """

    def __init__(
        self,
        policy: TabularPolicy,
        seed: int | None = None,
        edition: Edition | FilePath | None = None,
    ) -> None:
        self.policy, self.history = policy, policy.history
        super().__init__(seed, policy.edition if edition is None else edition)
        if self.edition.fingerprint != policy.edition.fingerprint:
            raise SettingError(
                f"this policy plays only the edition {policy.edition.name!r} "
                f"({policy.edition.fingerprint}), not {self.edition.name!r} "
                f"({self.edition.fingerprint}): give that edition's file as the edition"
            )

    def decide(self, observations: Bytes, masks: Bytes, history: Bytes | None = None) -> Array:
        return drawn(self._probabilities(observations, masks, history=history), self.rng)

    def assess(self, observation: Any, memory: Any = None) -> Assessment:
        return Assessment(self.probabilities(observation), None)

    def _probabilities(self, observations: Bytes, masks: Bytes, **extras: Any) -> Array:
        policy, keys = self.policy, keys_of(observations, masks, extras.get("history"))
        places = policy.keys.searchsorted(keys)
        known = places < len(policy.keys)
        known[known] = policy.keys[places[known]] == keys[known]
        shares = masks / masks.sum(axis=1, keepdims=True)
        rows, actions = (masks * known[:, None]).nonzero()
        ranks = np.arange(len(rows)) - rows.searchsorted(rows)
        shares[rows, actions] = policy.shares[policy.starts[places[rows]] + ranks]
        if not known.all():
            if not self.tallies[UNKNOWN]:
                warnings.warn(
                    "a saved policy met a position of another game than it was solved for, and "
                    "plays at random there. Use the same settings, with the episode 'round'",
                    stacklevel=2,
                )
            self.tallies[UNKNOWN] += int((~known).sum())
        return shares


def is_policy(path: FilePath) -> bool:
    """Whether a path names a saved policy: by its suffix, or as a folder that holds one."""
    return Path(path).suffix == SUFFIX or Path(path, FILE_NAME).is_file()


def _checksum(note: dict[str, Any], arrays: list[Array]) -> str:
    shapes = [(array.dtype.name, array.shape) for array in arrays]
    digest = hashlib.sha256(json.dumps([note, shapes], sort_keys=True).encode())
    for array in arrays:
        digest.update(array.data)
    return digest.hexdigest()
