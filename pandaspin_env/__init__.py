"""Panda Spin with Mandate of Heaven, as a game and as reinforcement-learning environments."""

import gymnasium
import pettingzoo

from . import pandaspin_v0
from .envs.batch import BatchEnv, Step
from .envs.moves import Moves, describe_moves
from .envs.seating.memory import Memories
from .errors import (
    EditionError,
    IllegalMoveError,
    MalformedMoveError,
    PandaSpinError,
    RecordError,
    SettingError,
)
from .formats.editions import Edition
from .formats.notation import Move
from .formats.record_files import load_records
from .game import Game
from .pickles import load_pickle, stored_as

__all__ = [
    "BatchEnv",
    "Edition",
    "EditionError",
    "Game",
    "IllegalMoveError",
    "MalformedMoveError",
    "Move",
    "Moves",
    "PandaSpinError",
    "RecordError",
    "SettingError",
    "Step",
    "describe_moves",
    "load_pickle",
    "load_records",
    "pandaspin_v0",
]

pettingzoo.register("aec", "pandaspin-v0", "pandaspin_env.pandaspin_v0:env")
pettingzoo.register("parallel", "pandaspin-v0", "pandaspin_env.pandaspin_v0:parallel_env")
gymnasium.register(
    "PandaSpin-v0",
    "pandaspin_env.envs.single_seat:SingleSeatEnv",
    vector_entry_point="pandaspin_env.envs.vector:PandaSpinVectorEnv",
    # The environment makes these wrappers' checks itself, and they would hide `action_masks`.
    order_enforce=False,
    disable_env_checker=True,
)

stored_as("pandaspin_env.envs.memory", Memories)
