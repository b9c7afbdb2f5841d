"""Panda Spin with Mandate of Heaven, as a game and as reinforcement-learning environments."""

import gymnasium
import pettingzoo

from . import pandaspin_v0
from .batch import BatchEnv
from .editions import Edition
from .errors import (
    EditionError,
    IllegalMoveError,
    MalformedMoveError,
    PandaSpinError,
    RecordError,
    SettingError,
)
from .game import Game
from .moves import Move
from .record_files import load_records

__all__ = [
    "BatchEnv",
    "Edition",
    "EditionError",
    "Game",
    "IllegalMoveError",
    "MalformedMoveError",
    "Move",
    "PandaSpinError",
    "RecordError",
    "SettingError",
    "load_records",
    "pandaspin_v0",
]

pettingzoo.register("aec", "pandaspin-v0", "pandaspin_env.pandaspin_v0:env")
pettingzoo.register("parallel", "pandaspin-v0", "pandaspin_env.pandaspin_v0:parallel_env")
gymnasium.register(
    "PandaSpin-v0",
    "pandaspin_env.single_seat:SingleSeatEnv",
    vector_entry_point="pandaspin_env.vector:PandaSpinVectorEnv",
    # The environment makes these wrappers' checks itself, and they would hide `action_masks`.
    order_enforce=False,
    disable_env_checker=True,
)
