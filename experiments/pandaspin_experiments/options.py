"""The options that the commands share. A settings dataclass is its own command line."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any, TypeVar

import tyro

from pandaspin_env import SettingError
from pandaspin_env.errors import shown
from pandaspin_env.formats.arguments import as_edition
from pandaspin_env.game.settings import GAME_DEFAULTS

Options = TypeVar("Options")


@dataclass(frozen=True, kw_only=True)
class EditionOption:
    """The cards."""

    edition: str | None = GAME_DEFAULTS["edition"]
    """An edition's TOML file. By default, the house edition."""


@dataclass(frozen=True, kw_only=True)
class DealOptions(EditionOption):
    """The settings of a game that say what is dealt."""

    players: int = 2
    """Seats at the table, 2 to 5."""
    mandate: tuple[str, ...] = ()
    """The animals in the mandate deck. By default, all twelve."""
    suits: tuple[str, ...] = ()
    """The suits in play. By default, drawn for each game."""
    panda: str | None = GAME_DEFAULTS["panda"]
    """The panda tile, hungry or spinning. By default, drawn for each game."""


@dataclass(frozen=True, kw_only=True)
class GameOptions(DealOptions):
    """The settings of a game."""

    abilities: bool = GAME_DEFAULTS["abilities"]
    """Heralds activate the mandate's ability."""
    variant: bool = GAME_DEFAULTS["variant"]
    """Heralds may be played as symbols."""

    def game_settings(self) -> dict[str, Any]:
        """The keywords of `Game` and of the environments."""
        return game_settings({each.name: getattr(self, each.name) for each in fields(GameOptions)})


def game_settings(options: Mapping[str, Any]) -> dict[str, Any]:
    """Options as keywords: an empty list of mandates or suits is None, and the edition is read."""
    empty = {name: options[name] or None for name in ("mandate", "suits") if name in options}
    return {**options, **empty, "edition": as_edition(options["edition"])}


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


def flags_given(argv: Sequence[str]) -> set[str]:
    """The options that a command line names, even if it gives one its default value.

    Example:
        >>> sorted(flags_given(["greedy", "--no-variant", "--max-nodes=5"]))
        ['max_nodes', 'variant']
    """
    flags = (word[2:].partition("=")[0].replace("-", "_") for word in argv if word[:2] == "--")
    return {flag.removeprefix("no_") for flag in flags}


def as_flags(names: Iterable[str]) -> str:
    return ", ".join(f"--{name.replace('_', '-')}" for name in sorted(names))


def parse(
    options: type[Options], command: str, argv: Sequence[str], default: Options | None = None
) -> Options:
    """A command's options, from its arguments."""
    given: Any = tyro.MISSING_NONPROP if default is None else default
    return tyro.cli(options, prog=f"pandaspin {command}", args=argv, default=given)
