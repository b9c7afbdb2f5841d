"""Checking the settings that games and environments share."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, TypedDict

import numpy as np

from ..engine.jit.primitives import opened
from ..engine.rules.actions import MAX_PLAYERS
from ..engine.rules.cards import ANIMAL_NAMES, NONE
from ..engine.rules.state import MIN_PLAYERS, MIN_SUITS, Settings
from ..errors import SettingError, shown, unknown
from ..formats.arguments import SEEDS, as_edition, choice, whole
from ..formats.editions import Edition
from ..formats.names import SUIT_NAMES, TILE_NAMES
from ..typing import Bytes, FilePath

DEFAULT_PLAYERS = 3
DEFAULT_MAX_CYCLES = 10_000


class GameSettings(TypedDict, total=False):
    """The keywords of `Game`, other than `players` and `seed`, which the environments pass on."""

    abilities: bool | None
    variant: bool | None
    mandate: str | Sequence[str] | None
    suits: Sequence[str] | None
    panda: str | None
    edition: Edition | FilePath | None
    episode: str


class EnvSettings(GameSettings, total=False):
    """The keywords of every environment."""

    reward: str
    max_cycles: int | None
    on_illegal: str


@dataclass(frozen=True)
class Setup:
    """A game's checked settings, with the bytes that the engine takes them as."""

    players: int
    edition: Edition
    data: Bytes


@dataclass(frozen=True)
class Episodes:
    """An environment's checked settings."""

    setup: Setup
    points: bool
    max_cycles: int  # 0 for no limit
    strict: bool  # an illegal action raises


def check_game(
    players: int = DEFAULT_PLAYERS,
    abilities: bool | None = True,
    variant: bool | None = False,
    mandate: str | Sequence[str] | None = None,
    suits: Sequence[str] | None = None,
    panda: str | None = None,
    edition: Edition | FilePath | None = None,
    episode: str = "game",
) -> Setup:
    data = Settings.zeros()
    settings = opened(data, Settings)
    settings.players = players = whole("players", players, MIN_PLAYERS, MAX_PLAYERS)
    settings.abilities = _switch("abilities", abilities)
    settings.variant = _switch("variant", variant)
    settings.tile = NONE if panda is None else choice("panda", panda, TILE_NAMES)
    settings.last_round = choice("episode", episode, ("game", "round"))
    settings.mandates = _flags(
        "mandate", ANIMAL_NAMES if mandate is None else mandate, ANIMAL_NAMES
    )
    if mandate is not None and not settings.abilities and not settings.variant:
        raise SettingError(f"mandate={shown(mandate)} needs abilities or the variant to be on")
    if suits is not None:
        settings.suits = chosen = _flags("suit", suits, SUIT_NAMES)
        needed = max(players, MIN_SUITS)
        if chosen.bit_count() != needed:
            raise SettingError(f"{players} players need {needed} suits, not {shown(suits)}")
    return Setup(players, as_edition(edition), data)


def check_env(players: int, settings: EnvSettings) -> Episodes:
    rest: dict[str, Any] = dict(settings)
    for name in rest.keys() - EnvSettings.__optional_keys__:
        raise SettingError(unknown("setting", name, ["players", *EnvSettings.__annotations__]))
    points = choice("reward", rest.pop("reward", "win"), ("win", "points"))
    lenient = choice("on_illegal", rest.pop("on_illegal", "raise"), ("raise", "lose"))
    cycles = rest.pop("max_cycles", DEFAULT_MAX_CYCLES)
    cycles = 0 if cycles is None else whole("max_cycles", cycles, 1, SEEDS - 1)
    return Episodes(check_game(players, **rest), bool(points), cycles, not lenient)


def _switch(name: str, value: Any) -> int:
    if value is None:
        return NONE
    if not isinstance(value, bool | np.bool_):
        raise SettingError(f"{name} must be True or False, not {shown(value)}")
    return int(value)


def _flags(name: str, values: Any, words: Sequence[str]) -> int:
    """One word, or several different ones, as a bit each."""
    several = isinstance(values, Iterable) and not isinstance(values, str)
    places = [choice(name, value, words) for value in (values if several else [values])]
    if not places or len(set(places)) < len(places):
        raise SettingError(f"{shown(values)} must name at least one {name}, and none twice")
    return sum(1 << place for place in places)
