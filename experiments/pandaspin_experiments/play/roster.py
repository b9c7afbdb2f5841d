"""The agents that a person may meet, by the names that the table shows."""

from collections.abc import Iterable, Iterator

import pandaspin_agents
from pandaspin_agents import Agent
from pandaspin_env import Edition, SettingError
from pandaspin_env.errors import shown
from pandaspin_env.render.phrases import printable

from ..options import named_agent

PERSON = "person"
"""The person's name among a record's `agents`."""
STRONGEST = pandaspin_agents.LADDER[-1]


def made(entry: str, seed: int | None, edition: Edition | None) -> tuple[str, Agent]:
    """The name to show and the agent, for a command's `AGENT` or `NAME=AGENT`."""
    name, source = named_agent(entry)
    return printable(name), pandaspin_agents.make(source, seed, edition)


class Roster:
    """Agents' names, each with its source: what `pandaspin_agents.make` is given."""

    def __init__(self) -> None:
        self.sources: dict[str, str] = {}

    def __iter__(self) -> Iterator[str]:
        return iter(self.sources)

    def enter(self, entry: str) -> str:
        """Add a command's `AGENT` or `NAME=AGENT`, and return the name to show."""
        return self.add(*named_agent(entry))

    def add(self, name: str, source: str) -> str:
        """Add an agent, and return the name to show.

        Raises:
            SettingError: The name is the person's, or another agent's.
        """
        name = printable(name)
        if name == PERSON or self.sources.setdefault(name, source) != source:
            raise SettingError(f"the name {shown(name)} is taken; choose another, as NAME=AGENT")
        return name

    def make(
        self, names: Iterable[str], seed: int | None, edition: Edition | None
    ) -> dict[str, Agent]:
        """New agents for one game, by name."""
        sources = {name: self.sources[name] for name in names}
        return {name: pandaspin_agents.make(each, seed, edition) for name, each in sources.items()}
