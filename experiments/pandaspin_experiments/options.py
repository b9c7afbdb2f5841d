"""The options that the commands share. A settings dataclass is its own command line."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import tyro

from pandaspin_env import SettingError
from pandaspin_env.errors import shown
from pandaspin_env.formats.arguments import as_edition

Options = TypeVar("Options")


@dataclass(frozen=True, kw_only=True)
class GameOptions:
    players: int = 2
    """Seats at the table, 2 to 5."""
    abilities: bool = True
    """Heralds activate the mandate's ability."""
    variant: bool = False
    """Heralds may be played as symbols."""
    mandate: tuple[str, ...] = ()
    """The animals in the mandate deck. By default, all twelve."""
    suits: tuple[str, ...] = ()
    """The suits in play. By default, drawn for each game."""
    panda: str | None = None
    """The panda tile, hungry or spinning. By default, drawn for each game."""
    edition: str | None = None
    """An edition's TOML file. By default, the house edition."""

    def game_settings(self) -> dict[str, Any]:
        """The keywords of `Game` and of the environments."""
        return {
            "players": self.players,
            "abilities": self.abilities,
            "variant": self.variant,
            "mandate": self.mandate or None,
            "suits": self.suits or None,
            "panda": self.panda,
            "edition": as_edition(self.edition),
        }


def named_agent(entry: str) -> tuple[str, str]:
    """Split a command's `NAME=AGENT` into the name to show and the agent for `make`.

    An entry with no name is its own name.

    Example:
        >>> named_agent("mine=sb3:model.zip"), named_agent("bot:Bot(depth=2)")
        (('mine', 'sb3:model.zip'), ('bot:Bot(depth=2)', 'bot:Bot(depth=2)'))
    """
    name, equals, agent = entry.partition("=")
    # A sweep's folders have names such as runs/lr=0.1.
    paths = (entry, entry.partition("(")[0].rpartition(":")[0], entry.partition("@")[0])
    if not equals or ":" in name or any(map(os.path.exists, paths)):
        return entry, entry
    if not (name.strip() and agent.strip()):
        raise SettingError(f"expected NAME=AGENT, such as mine=runs/first, not {shown(entry)}")
    return name.strip(), agent.strip()


def parse(
    options: type[Options], command: str, argv: Sequence[str], default: Options | None = None
) -> Options:
    given: Any = tyro.MISSING_NONPROP if default is None else default
    return tyro.cli(options, prog=f"pandaspin {command}", args=argv, default=given)
