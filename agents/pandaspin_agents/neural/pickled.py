"""Any agent, as a checkpoint's policy.

Reading a pickle runs code, and naming a checkpoint must never do that for a stranger. So each is
signed with a key of its user's, as Jupyter signs notebooks, and opens by itself only for them.
"""

import hmac
import os
import secrets
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import cloudpickle
import numpy as np

from pandaspin_env import Edition
from pandaspin_env.typing import Array, Bytes

from ..base import Agent
from ..pickling import pickle_by_value
from .architecture import CheckpointError, Stored

KEY_FILE = "~/.config/pandaspin/signing-key"
TRUSTED = "pickle:"
"""The prefix of a name whose file is trusted, whoever signed it."""


@dataclass(frozen=True)
class PickledAgent:
    """The architecture `pickled-agent`."""

    data: bytes
    signature: str

    @classmethod
    def of(cls, agent: Agent, modules: Iterable[str] = ()) -> Self:
        """The code that it uses from these modules goes into the pickle too."""
        try:
            data = pickle_by_value(agent, modules)
        except Exception as error:  # an object's own code may raise anything
            raise CheckpointError(f"the agent cannot be saved, as pickle says: {error}") from None
        return cls(data, _signature(data))

    def agent(self, name: str, trusted: bool = False) -> Agent:
        """`name` is what the user called its file."""
        signature = _signature(self.data)
        if not (trusted or (signature and hmac.compare_digest(signature, self.signature))):
            raise CheckpointError(
                f"{name} holds a pickled agent that another user or machine saved, and loading it "
                f"runs code. If you trust it, name it '{TRUSTED}{name}'"
            )
        try:
            return cloudpickle.loads(self.data)
        except Exception as error:
            raise CheckpointError(f"cannot load the agent in {name}: {error}") from error

    def scores(self, observations: Bytes, masks: Bytes, edition: Edition) -> Array:
        raise CheckpointError("a pickled agent has no scores: play it with pandaspin_agents.make")

    def to_stored(self) -> tuple[dict[str, Array], dict[str, Any]]:
        return {"pickle": np.frombuffer(self.data, np.uint8)}, {"signature": self.signature}

    @classmethod
    def from_stored(cls, stored: Stored) -> Self:
        signature = str(stored.settings["signature"]).encode().decode("ascii")
        return cls(stored.tensors["pickle"].tobytes(), signature)


def _signature(data: bytes) -> str:
    """It is empty for a user who has nowhere to keep a key."""
    file = Path(os.path.expanduser(os.environ.get("PANDASPIN_KEY_FILE", KEY_FILE)))
    with suppress(OSError):
        file.parent.mkdir(parents=True, exist_ok=True)
        with open(file, "xb", opener=lambda path, flags: os.open(path, flags, 0o600)) as new:
            new.write(secrets.token_bytes(32))
    with suppress(OSError):
        if key := file.read_bytes():
            return hmac.new(key, data, "sha256").hexdigest()
    return ""
