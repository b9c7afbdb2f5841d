"""Torch networks, and the parts that training them needs. Importing this imports torch."""

from pandaspin_env.extras import require

require("train", "torch")

from .categorical import Categorical  # noqa: E402
from .move_net import MoveNet  # noqa: E402
from .muon import Muon  # noqa: E402
from .ragged import Choices  # noqa: E402

__all__ = ["Categorical", "Choices", "MoveNet", "Muon"]
