"""Players of Panda Spin, and the pieces to build your own."""

from functools import partial
from typing import TYPE_CHECKING

from pandaspin_env import aliases
from pandaspin_env.envs.opponents import ForfeitError

from .base import Agent, Assessment
from .data import Dataset, collect, from_records
from .gae import advantages, mover_advantages
from .mixture import Mixture
from .neural.checkpoints import Checkpoint as Checkpoint
from .neural.checkpoints import CheckpointError
from .neural.inputs import network_inputs
from .neural.trained import EditionWarning
from .neural.trained import TrainedAgent as TrainedAgent
from .registry import LADDER, LEVELS, make
from .scripted.greedy import GreedyAgent as GreedyAgent
from .scripted.heuristic import HeuristicAgent as HeuristicAgent
from .scripted.random import RandomAgent as RandomAgent
from .search.champion import ChampionAgent as ChampionAgent
from .search.heuristic_search import SearchAgent as SearchAgent
from .text import TextAgent

__all__ = [
    "LADDER",
    "LEVELS",
    "Agent",
    "Assessment",
    "CheckpointError",
    "Dataset",
    "EditionWarning",
    "ForfeitError",
    "Mixture",
    "TextAgent",
    "advantages",
    "collect",
    "from_records",
    "make",
    "mover_advantages",
    "network_inputs",
]

if not TYPE_CHECKING:
    __getattr__ = partial(aliases.old_module, __name__)
