"""Rating agents against each other on duplicate deals."""

from .matches import AgentError
from .report import Tournament
from .schedule import tournament

__all__ = ["AgentError", "Tournament", "tournament"]
