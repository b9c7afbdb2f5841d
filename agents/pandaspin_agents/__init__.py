"""Players of Panda Spin, and the pieces to build your own."""

from pandaspin_env.envs.seating.agents import ForfeitError, plug_in
from pandaspin_env.pickles import stored_as

from .adapters.folders import arrived, unpickled
from .adapters.models import TorchAgent
from .adapters.plain import CustomAgent
from .adapters.sb3 import SB3Agent
from .base import Agent, Assessment
from .compiled.layers.sparse import Packed
from .data import Dataset, collect, from_records
from .gae import advantages, mover_advantages
from .mixture import Mixture
from .neural.checkpoints import CheckpointError
from .neural.inputs import network_inputs
from .neural.trained import EditionWarning
from .neural.trained import TrainedAgent as TrainedAgent
from .registry import LADDER, LEVELS, make, seat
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

plug_in(seat)

stored_as("pandaspin_agents.compiled.sparse", Packed)
stored_as("pandaspin_agents.plain", CustomAgent)
stored_as("pandaspin_agents.models", TorchAgent, SB3Agent)
stored_as("pandaspin_agents.loading")
stored_as("pandaspin_agents.loading.folders", arrived, unpickled)
