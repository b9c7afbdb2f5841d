"""Panda Spin as an OpenSpiel game. Importing this module registers it as `pandaspin`."""

from ...extras import require

require("openspiel", "pyspiel")

from .cards import CardByCardState  # noqa: E402
from .game import PandaSpinGame  # noqa: E402
from .policy import AgentPolicy  # noqa: E402
from .seeded import PandaSpinState  # noqa: E402

__all__ = ["AgentPolicy", "CardByCardState", "PandaSpinGame", "PandaSpinState"]
