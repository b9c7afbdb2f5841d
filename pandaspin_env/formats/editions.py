"""Editions: the card faces and the numbers that the rules leave open."""

import copy
import hashlib
import json
import re
import tomllib
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

from ..engine.jit.primitives import opened
from ..engine.jit.sets import add, set_of
from ..engine.rules.cards import ANIMAL_NAMES, CARDS, SUIT_SIZE, VALUE_NAMES
from ..engine.rules.edition import BLUE, WHITE, PackedEdition
from ..errors import EditionError, shown
from ..typing import Bytes, FilePath
from .edition_check import LIMITS, checked
from .files import TOO_DEEP, UnreadableError, check_depth, read_text
from .names import ABILITY_NAMES, KIND_NAMES, SUIT_NAMES
from .notation import read_card

HOUSE_FILE = Path(__file__).with_name("house.toml")
MAX_BYTES = 64 * 1024
MAX_LINE = 2000  # the TOML reader is quadratic in a dotted key's depth

# What word processors make of quotes and spaces.
_LOOKALIKES = {0x201C: '"', 0x201D: '"', 0x201E: '"', 0x2018: "'", 0x2019: "'", 0xA0: " "}
_WORDS = r"\w[\w.-]*(?: +[\w.-]+)*"
# A string or a comment; or else a value that is bare words, or a list of them.
_KEPT_OR_VALUE = re.compile(rf"""(?P<kept>"[^"\n]*"|'[^'\n]*'|#.*)|= *(?:{_WORDS}|\[[\w ,]*\])""")


class Edition:
    """A checked, unchanging edition. Two are equal if they have the same name and cards."""

    def __init__(self, data: Mapping[str, Any], source: str = "the data") -> None:
        """From data laid out as the TOML file is. `source` names it in errors."""
        self._data = checked(data, source)
        self.packed = _pack(self._data)

    @classmethod
    def load(cls, path: FilePath) -> "Edition":
        """Read a TOML file."""
        try:
            return cls(_parse(read_text(path, MAX_BYTES)), str(path))
        except UnreadableError as error:
            raise EditionError(str(path), [f"the file {error}"]) from None

    @staticmethod
    @cache
    def house() -> "Edition":
        """The default edition. Its cards are this project's design, not the publisher's."""
        return Edition.load(HOUSE_FILE)

    @property
    def name(self) -> str:
        return str(self._data["name"])

    @property
    def fingerprint(self) -> str:
        """A short hash of everything that affects play, so not of the name."""
        cards = json.dumps(self._data | {"name": None}, sort_keys=True)
        return hashlib.sha256(cards.encode()).hexdigest()[:12]

    def to_dict(self) -> dict[str, Any]:
        """A copy of the data, which `Edition(...)` takes back."""
        return copy.deepcopy(self._data)

    def blue_side(self, card: str) -> str | None:
        """What a card shows when spun, such as `7 fire`; None for an element card."""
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


def _parse(text: str) -> dict[str, Any]:
    lines = text.split("\n")
    for number, line in enumerate(lines, 1):
        if len(line) > MAX_LINE:
            raise UnreadableError(f"has over {MAX_LINE:,} characters in line {number}")
    try:
        try:
            data = tomllib.loads(text)
        except tomllib.TOMLDecodeError:
            data = tomllib.loads(_as_toml(text))
    except tomllib.TOMLDecodeError as error:
        place = re.search(r"\(at line (\d+), column \d+\)$", str(error))
        quote = f": {shown(lines[int(place[1]) - 1].strip())}" if place else ""
        raise UnreadableError(f"is not TOML: {error}{quote}") from None
    except RecursionError:
        raise UnreadableError(TOO_DEEP) from None
    check_depth(data)
    return data


def _as_toml(text: str) -> str:
    """Mend what people type that TOML forbids: curly quotes, and bare words as `K` or `False`."""

    def mend(match: re.Match[str]) -> str:
        if match["kept"]:
            return match["kept"]
        return re.sub(_WORDS, r'"\g<0>"', match[0])

    return _KEPT_OR_VALUE.sub(mend, text.translate(_LOOKALIKES).expandtabs(1))


def _pack(data: dict[str, Any]) -> Bytes:
    """The edition as the engine reads it."""
    raw = PackedEdition.zeros()
    packed = opened(raw, PackedEdition)
    for key in (*LIMITS, "bombs_may_lead"):
        setattr(packed, key, data["rules"][key])
    packed.deck[:] = set_of(range(CARDS))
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
