"""The error that names an agent at fault."""

from typing import Any

from pandaspin_env import PandaSpinError
from pandaspin_env.errors import shown


class AgentError(PandaSpinError):
    """An agent raised, or played an illegal move. `record` is the game up to that move."""

    results: Any = None
    """From a tournament: its results over the deals that every table had finished, if any."""

    def __init__(self, agent: str, reason: str, record: dict[str, Any]) -> None:
        super().__init__(agent, reason, record)
        self.agent, self.reason, self.record = agent, reason, record

    def __str__(self) -> str:
        return f"agent {shown(self.agent)} {self.reason}"
