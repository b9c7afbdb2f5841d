"""What a class needs in order to be a checkpoint's policy or critic."""

from dataclasses import dataclass
from typing import Any, Literal, Protocol, Self

import numpy as np

from pandaspin_env import Edition, PandaSpinError
from pandaspin_env.typing import Array, Bytes

__all__ = ["Architecture", "Critic", "Policy", "Stored"]

Role = Literal["policy", "critic"]


class CheckpointError(PandaSpinError):
    """The file is not a checkpoint that this version can use, or a network cannot be made one."""


@dataclass(frozen=True)
class Stored:
    """One network as it was read from a checkpoint.

    Attributes:
        role: Whether it is the checkpoint's policy or its critic.
        tensors: The arrays that `to_stored` gave, by the same names.
        settings: The settings that `to_stored` gave, after a passage through JSON.
    """

    role: Role
    tensors: dict[str, Array]
    settings: dict[str, Any]

    def array(self, name: str, *shape: int | None) -> Array:
        """A checked tensor, as float32.

        Args:
            name: The tensor's name.
            shape: The size of each of its axes, or None for any size.

        Raises:
            KeyError: There is no such tensor.
            ValueError: It has another shape, or numbers that are not finite.
        """
        label = f"{self.role}.{name}"
        if name not in self.tensors:
            raise KeyError(label)
        values = self.tensors[name].astype(np.float32)
        sizes = zip(shape, values.shape, strict=False)
        if values.ndim != len(shape) or any(wanted not in (None, size) for wanted, size in sizes):
            raise ValueError(f"{label} has the shape {values.shape}, which does not fit")
        if not np.isfinite(values).all():
            raise ValueError(f"{label} has numbers that are not finite")
        return values

    def part(self, prefix: str) -> "Stored":
        """The tensors whose names begin so, without that beginning: a network inside this one."""
        names = (name for name in self.tensors if name.startswith(prefix))
        return Stored(self.role, {n.removeprefix(prefix): self.tensors[n] for n in names}, {})


class Architecture(Protocol):
    """A kind of network that can be written to a checkpoint and read back."""

    def to_stored(self) -> tuple[dict[str, Array], dict[str, Any]]:
        """Its arrays by name, and any settings that JSON can hold."""

    @classmethod
    def from_stored(cls, stored: Stored) -> Self:
        """The network again. Raise KeyError or ValueError if the file's content does not fit."""


class Policy(Architecture, Protocol):
    """A network that plays."""

    def scores(self, observations: Bytes, masks: Bytes, edition: Edition) -> Array:
        """[rows, actions], with minus infinity for the illegal ones. The highest is played."""


class Critic(Architecture, Protocol):
    """A network that values positions, which are rows of `state()`."""

    def values(self, positions: Bytes, seats: Array, edition: Edition) -> Array:
        """The reward that a seat, counted from the one to move, can expect in each position."""
