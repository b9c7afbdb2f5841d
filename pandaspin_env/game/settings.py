"""Checking the settings that games and environments share."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any, TypedDict, Unpack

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
from .decks import check_deck

DEFAULT_PLAYERS = 3
DEFAULT_MAX_CYCLES = 10_000
ALL_EVENTS = 512  # what history="all" stands for
MAX_EVENTS = 10_000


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
    history: int | str | None


GAME_DEFAULTS: dict[str, Any] = {
    "abilities": True,
    "variant": False,
    "mandate": None,
    "suits": None,
    "panda": None,
    "edition": None,
    "episode": "game",
}
ENV_DEFAULTS = GAME_DEFAULTS | {
    "reward": "win",
    "max_cycles": DEFAULT_MAX_CYCLES,
    "on_illegal": "raise",
    "history": 0,
}


@dataclass(frozen=True)
class Setup:
    """A game's checked settings, with the bytes that the engine takes them as."""

    players: int
    edition: Edition
    data: Bytes

    @property
    def one_round(self) -> bool:
        return bool(opened(self.data, Settings).last_round)


@dataclass(frozen=True)
class Episodes:
    """An environment's checked settings."""

    setup: Setup
    points: bool
    max_cycles: int  # 0 for no limit
    strict: bool  # an illegal action raises
    history: int = 0  # events


def check_game(players: int = DEFAULT_PLAYERS, **given: Unpack[GameSettings]) -> Setup:
    chosen: Any = SimpleNamespace(**GAME_DEFAULTS | given)
    edition, mandate, suits = as_edition(chosen.edition), chosen.mandate, chosen.suits
    data = Settings.zeros()
    settings = opened(data, Settings)
    settings.players = players = whole("players", players, MIN_PLAYERS, MAX_PLAYERS)
    settings.abilities = _switch("abilities", chosen.abilities)
    settings.variant = _switch("variant", chosen.variant)
    settings.tile = NONE if chosen.panda is None else choice("panda", chosen.panda, TILE_NAMES)
    settings.last_round = choice("episode", chosen.episode, ("game", "round"))
    settings.mandates = _flags(
        "mandate", ANIMAL_NAMES if mandate is None else mandate, ANIMAL_NAMES
    )
    if mandate is not None and not settings.abilities and not settings.variant:
        raise SettingError(f"mandate={shown(mandate)} needs abilities or the variant to be on")
    if suits is not None:
        settings.suits = _flags("suit", suits, SUIT_NAMES)
    if edition.deck:
        check_deck(edition, players, settings.suits)
    elif suits is not None and settings.suits.bit_count() != (needed := max(players, MIN_SUITS)):
        raise SettingError(f"{players} players need {needed} suits, not {shown(suits)}")
    return Setup(players, edition, data)


def check_env(players: int, settings: EnvSettings) -> Episodes:
    for name in settings.keys() - ENV_DEFAULTS.keys():
        raise SettingError(unknown("setting", name, ["players", *ENV_DEFAULTS]))
    chosen: Any = ENV_DEFAULTS | settings
    points = choice("reward", chosen["reward"], ("win", "points"))
    lenient = choice("on_illegal", chosen["on_illegal"], ("raise", "lose"))
    cycles = chosen["max_cycles"]
    cycles = 0 if cycles is None else whole("max_cycles", cycles, 1, SEEDS - 1)
    setup = check_game(players, **{name: chosen[name] for name in GAME_DEFAULTS})
    return Episodes(setup, bool(points), cycles, not lenient, as_history(chosen["history"]))


def as_history(history: int | str | None) -> int:
    """How many events a history holds. None is 0."""
    if isinstance(history, str) and history.strip().lower() == "all":
        return ALL_EVENTS
    try:
        return 0 if history is None else whole("history", history, 0, MAX_EVENTS)
    except SettingError as error:
        raise SettingError(str(error).replace("must be", "must be 'all' or")) from None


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
