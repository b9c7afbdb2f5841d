"""Editions: the card faces and the numbers that the rules leave open."""

import copy
import hashlib
import json
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import tomli_w

from ..engine.jit.primitives import opened
from ..engine.jit.sets import add, set_of
from ..engine.rules.cards import ANIMAL_NAMES, CARDS, SUIT_SIZE, VALUE_NAMES
from ..engine.rules.edition import BLUE, WHITE, PackedEdition
from ..errors import EditionError
from ..typing import Bytes, FilePath
from .edition_arrays import arrays_of
from .edition_check import LIMITS, checked
from .edition_text import MAX_LINE, parse
from .files import UnreadableError, read_text
from .names import ABILITY_NAMES, CARD_IDS, KIND_NAMES, SUIT_NAMES
from .notation import read_card
from .random_editions import redrawn

__all__ = ["HOUSE_FILE", "MAX_BYTES", "MAX_LINE", "Edition"]

HOUSE_FILE = Path(__file__).with_name("house.toml")
MAX_BYTES = 64 * 1024


class Edition:
    """The cards and numbers that the rules leave open, checked and unchanging.

    Two editions are equal if they have the same name and cards.

    Args:
        data: Laid out as the TOML file is. `to_dict` gives a copy to edit.
        source: What an error calls the data.

    Raises:
        EditionError: The data is not a valid edition. It lists every problem.

    Example:
        >>> data = Edition.house().to_dict()
        >>> data["name"] = "small"
        >>> data["rules"] |= {"hand_size": 2, "deck": ["wood-4", "wood-3", "fire-3", "fire-4"]}
        >>> Edition(data).deck
        ('fire-3', 'fire-4', 'wood-3', 'wood-4')
    """

    def __init__(self, data: Mapping[str, Any], source: str = "the data") -> None:
        self._data = checked(data, source)
        self.packed = _pack(self._data)

    @classmethod
    def load(cls, path: FilePath) -> "Edition":
        """Read an edition from a TOML file.

        Args:
            path: The file, which may be gzipped.

        Returns:
            The edition.

        Raises:
            EditionError: The file cannot be read, or is not a valid edition.
        """
        try:
            return cls(parse(read_text(path, MAX_BYTES)), str(path))
        except UnreadableError as error:
            raise EditionError(str(path), [f"the file {error}"]) from None

    @staticmethod
    @cache
    def house() -> "Edition":
        """The default edition. Its cards are this project's design, not the publisher's."""
        return Edition.load(HOUSE_FILE)

    @classmethod
    def random(cls, seed: int) -> "Edition":
        """An edition like the house one, with other blue sides and abilities.

        Each suit keeps its symbols, on other cards and with new blue values, and the twelve
        abilities are shuffled among the animals.

        Args:
            seed: A whole number from 0 to 2**64 - 1. It gives the same edition in every release.

        Returns:
            The edition, named `random-SEED`.

        Raises:
            SettingError: The seed is not such a number.

        Example:
            >>> Edition.random(7) == Edition.random(7) != Edition.random(8)
            True
        """
        return cls(redrawn(Edition.house().to_dict(), seed))

    @property
    def name(self) -> str:
        """What records call the edition."""
        return str(self._data["name"])

    @property
    def deck(self) -> tuple[str, ...] | None:
        """The only cards that are played with, or None if the edition lists no deck."""
        return tuple(self._data["rules"].get("deck", ())) or None

    @property
    def fingerprint(self) -> str:
        """A short hash of everything that affects play, so not of the name."""
        cards = json.dumps(self._data | {"name": None}, sort_keys=True)
        return hashlib.sha256(cards.encode()).hexdigest()[:12]

    def to_dict(self) -> dict[str, Any]:
        """A copy of the data, which `Edition(...)` takes back."""
        return copy.deepcopy(self._data)

    def to_toml(self) -> str:
        """The text of a file that `load` reads as this edition."""
        return tomli_w.dumps(self._data)

    def arrays(self) -> dict[str, Bytes]:
        """The edition as numbers that a network can read. The shapes are the same in all editions.

        Returns:
            Three int8 arrays: `cards` has a row for each card id, `mandates` has one for each
            animal, and `rules` is a single row. `pandaspin_env.formats.edition_arrays.LAYOUTS`
            names their columns.

        Example:
            >>> {name: array.shape for name, array in Edition.house().arrays().items()}
            {'cards': (70, 39), 'mandates': (12, 25), 'rules': (6,)}
        """
        return arrays_of(self.packed)

    def blue_side(self, card: str) -> str | None:
        """What a card shows when it is spun.

        Args:
            card: A card's name, such as `fire-3`.

        Returns:
            The side, such as `7 fire`, or None for an element card.

        Raises:
            MalformedMoveError: There is no such card.
        """
        suit, value = read_card(card).split("-")
        side: str | None = self._data["blue"][suit].get(value)
        return side

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Edition) and self._data == other._data

    def __hash__(self) -> int:
        return hash(self.fingerprint)

    def __repr__(self) -> str:
        return f"<Edition {self.name!r} {self.fingerprint}>"

    def __deepcopy__(self, memo: dict[int, Any]) -> "Edition":
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return (Edition.house, ()) if self == Edition.house() else (Edition, (self._data,))


def _pack(data: dict[str, Any]) -> Bytes:
    """The edition as the engine reads it."""
    raw = PackedEdition.zeros()
    packed = opened(raw, PackedEdition)
    for key in (*LIMITS, "bombs_may_lead"):
        setattr(packed, key, data["rules"][key])
    deck = [CARD_IDS[card] for card in data["rules"].get("deck", ())]
    packed.deck[:] = set_of(deck or range(CARDS))
    packed.deck_suits = sum({1 << card // SUIT_SIZE for card in deck})
    for mandate, animal in enumerate(ANIMAL_NAMES):
        packed.herald_value[mandate] = VALUE_NAMES.index(data["animals"][animal]["value"])
        packed.ability[mandate] = ABILITY_NAMES.index(data["animals"][animal]["ability"])
    for suit, name in enumerate(SUIT_NAMES):
        element = data["elements"][name]
        kinds = element.get("kinds", KIND_NAMES)
        packed.element_kinds[suit] = sum(1 << KIND_NAMES.index(kind) for kind in kinds)
        packed.element_min_values[suit] = element.get("min_values", 1)
        packed.element_min_top[suit] = VALUE_NAMES.index(element.get("min_top", VALUE_NAMES[0]))
        for value, white in enumerate(VALUE_NAMES):
            card = suit * SUIT_SIZE + value
            packed.value[WHITE, card], packed.copies[WHITE, card] = value, 1
            _enter_blue_side(packed, card, data["blue"][name][white].split())
    raw.flags.writeable = False
    return raw


def _enter_blue_side(packed: PackedEdition, card: int, words: list[str]) -> None:
    if words[0] in VALUE_NAMES:
        value = VALUE_NAMES.index(words[0])
        packed.value[BLUE, card], packed.copies[BLUE, card] = value, words.count(words[0])
        add(card, packed.blue_of_value[value])
    else:
        add(card, packed.all_water)
    if "water" in words:
        add(card, packed.watery)
    packed.water[BLUE, card] = words.count("water")
    packed.bamboo[card] = words.count("bamboo")
    packed.pandas[card] = words.count("panda")
    packed.fires[card] = words.count("fire")
