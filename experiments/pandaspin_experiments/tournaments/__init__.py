"""Rating agents against each other on duplicate deals."""

from ..errors import AgentError
from .report import Tournament
from .schedule import tournament

__all__ = ["AgentError", "Tournament", "tournament"]
