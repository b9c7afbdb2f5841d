"""Checking an edition's data and bringing it to one spelling."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

from ..engine.rules.bets import MAX_SIZE
from ..engine.rules.cards import ANIMAL_NAMES, CARDS, SUIT_SIZE, VALUE_NAMES
from ..engine.rules.edition import MAX_POINTS, MAX_SIDE
from ..engine.rules.state import MIN_PLAYERS
from ..errors import EditionError, MalformedMoveError, listed, other_format, shown, unknown
from .leniency import as_key, as_number, as_switch, as_word
from .names import ABILITY_NAMES, CARD_NAMES, KIND_NAMES, SUIT_NAMES, SYMBOL_NAMES
from .notation import read_card

FORMAT = 2  # adds `deck`; an edition without one is still written as format 1
MAX_NAME = 80
MAX_ENTRIES = 100  # of one table or list
LIMITS = {
    "hand_size": (1, SUIT_SIZE),
    "start_score": (0, MAX_POINTS - 1),
    "target_score": (1, MAX_POINTS),
    "show_out_cap": (1, CARDS),
    "element_draw": (0, 5),  # so that the values in the largest hand fit an int8
}

_ON_A_SIDE = (*VALUE_NAMES, "water", "bamboo", "panda", "fire")
# What a terminal would obey, or XML refuse. `str.isprintable` would also refuse joined emoji.
_UNPRINTABLE = re.compile(r"[\0-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")

Reader = Callable[[Any, str], Any]


def checked(data: object, source: str) -> dict[str, Any]:
    """The edition in its standard spelling, or an EditionError with every problem."""
    check = _Check()
    edition = check.edition(data)
    if check.problems:
        raise EditionError(source, check.problems)
    return edition


def too_few_cards(cards: int, players: int, hand_size: int) -> str:
    return (
        f"{cards} cards are too few to deal {hand_size} to each of {players} players; "
        f"list at least {players * hand_size} in the deck, or lower hand_size"
    )


class _Check:
    """Each reader takes a value and its place, and returns it tidied, or None after a fault."""

    def __init__(self) -> None:
        self.problems: list[str] = []

    def fault(self, place: str, problem: str) -> Any:
        self.problems.append(f"{place}: {problem}" if place else problem)

    def edition(self, data: object) -> dict[str, Any]:
        rules = {key: self.number(*limits) for key, limits in LIMITS.items()}
        animal = self.table({"value": self.value, "ability": self.word("ability", ABILITY_NAMES)})
        conditions = {"kinds": self.kinds, "min_values": self.number(1, MAX_SIZE)}
        element = self.table(
            conditions | {"min_top": self.value}, optional=[*conditions, "min_top"]
        )
        suit = self.table(dict.fromkeys(VALUE_NAMES, self.blue_side), "card")
        sections = {
            "format": self.format,
            "name": self.name,
            "rules": self.table(
                rules | {"bombs_may_lead": self.switch, "deck": self.deck}, optional=["deck"]
            ),
            "animals": self.table(dict.fromkeys(ANIMAL_NAMES, animal), "animal"),
            "elements": self.table(dict.fromkeys(SUIT_NAMES, element), "element"),
            "blue": self.table(dict.fromkeys(SUIT_NAMES, suit), "suit"),
        }
        edition: dict[str, Any] = self.table(sections)(data, "") or {}
        self.compare_scores(edition.get("rules") or {})
        self.compare_deck(edition.get("rules") or {})
        self.compare_animals(edition.get("animals") or {})
        return edition | {"format": FORMAT if "deck" in (edition.get("rules") or {}) else 1}

    def compare_scores(self, rules: dict[str, Any]) -> None:
        start, target = rules.get("start_score"), rules.get("target_score")
        if start is not None and target is not None and start >= target:
            self.fault("rules.start_score", f"{start} must be less than target_score, {target}")

    def compare_deck(self, rules: dict[str, Any]) -> None:
        deck, hand_size = rules.get("deck"), rules.get("hand_size")
        if deck is None or hand_size is None:
            return
        if len(deck) < MIN_PLAYERS * hand_size:
            self.fault("rules.deck", too_few_cards(len(deck), MIN_PLAYERS, hand_size))
        elif hand_size == 1 and len({card.split("-")[1] for card in deck} - {"element"}) < 2:
            self.fault("rules.deck", "hands of one card need two white values, or nobody can raise")

    def compare_animals(self, animals: dict[str, Any]) -> None:
        owners: dict[str, str] = {}
        for name, animal in animals.items():
            value = (animal or {}).get("value")
            if value is not None and owners.setdefault(value, name) != name:
                self.fault(f"animals.{name}.value", f"{value} is already the {owners[value]}'s")

    def table(
        self, readers: dict[str, Reader], what: str = "key", optional: Collection[str] = ()
    ) -> Reader:
        keys = {key.lower(): key for key in readers}

        def read(data: Any, place: str) -> Any:
            if not isinstance(data, Mapping):
                return self.fault(place, f"expected a table, not {shown(data)}")
            if len(data) > MAX_ENTRIES:
                return self.fault(
                    place, f"{len(data):,} entries are over the limit of {MAX_ENTRIES}"
                )
            found = {}
            for written, value in data.items():
                key = keys.get(as_key(written))
                if key is None:
                    self.fault(place, unknown(what, written, readers))
                elif key in found:
                    self.fault(place, f"the {what} {key} is given twice")
                else:
                    found[key] = readers[key](value, f"{place}.{key}".lstrip("."))
            for key in readers:
                if key not in found and key not in optional:
                    self.fault(place, f"the {what} {key} is missing")
            return {key: found[key] for key in readers if key in found}

        return read

    def number(self, low: int, high: int) -> Reader:
        def read(data: Any, place: str) -> Any:
            number = as_number(data)
            if number is None or not low <= number <= high:
                return self.fault(
                    place, f"{shown(data)} is not a whole number from {low} to {high}"
                )
            return number

        return read

    def word(self, what: str, words: Sequence[str]) -> Reader:
        spellings = {word.lower(): word for word in words}

        def read(data: Any, place: str) -> Any:
            word = spellings.get(as_word(data))
            return word or self.fault(place, unknown(what, data, words))

        return read

    def value(self, data: Any, place: str) -> Any:
        return self.word("value", VALUE_NAMES)(data, place)

    def switch(self, data: Any, place: str) -> Any:
        switch = as_switch(data)
        if switch is None:
            return self.fault(place, f"{shown(data)} is neither true nor false")
        return switch

    def format(self, data: Any, place: str) -> Any:
        if as_number(data) not in range(1, FORMAT + 1):
            return self.fault(place, other_format(data, FORMAT))
        return FORMAT

    def name(self, data: Any, place: str) -> Any:
        name = data.strip() if isinstance(data, str) else as_word(data)
        if not 0 < len(name) <= MAX_NAME or _UNPRINTABLE.search(name):
            return self.fault(place, f"{shown(data)} is not 1 to {MAX_NAME} printable characters")
        return name

    def kinds(self, data: Any, place: str) -> Any:
        items = data.replace(",", " ").split() if isinstance(data, str) else data
        if not isinstance(items, list | tuple) or len(items) > MAX_ENTRIES:
            return self.fault(place, f"expected a list of kinds of bet, not {shown(data)}")
        kinds = [self.word("kind", KIND_NAMES)(item, place) for item in items]
        if not kinds:
            self.fault(place, "name at least one kind, or leave kinds out to allow any")
        if "bomb" in kinds:
            self.fault(place, "no element beats a bomb")
        return [kind for kind in KIND_NAMES if kind in kinds]

    def deck(self, data: Any, place: str) -> Any:
        items = data.replace(",", " ").split() if isinstance(data, str) else data
        if not isinstance(items, list | tuple) or len(items) > MAX_ENTRIES:
            return self.fault(place, f'expected a list of cards like "fire-7", not {shown(data)}')
        cards = Counter(self.card(item, place) for item in items)
        if twice := [card for card, times in cards.items() if card and times > 1]:
            return self.fault(place, f"{listed(twice)} may be listed only once")
        return None if None in cards else [card for card in CARD_NAMES if card in cards]

    def card(self, data: Any, place: str) -> Any:
        try:
            return read_card(data)
        except MalformedMoveError as error:
            return self.fault(place, str(error))

    def blue_side(self, data: Any, place: str) -> Any:
        read = self.word("value or symbol", _ON_A_SIDE)
        written = as_word(data).replace(",", " ").split(maxsplit=MAX_ENTRIES)
        if not 0 < len(written) <= MAX_SIDE * len(SYMBOL_NAMES):
            return self.fault(place, f'expected a side such as "7 fire", not {shown(data)}')
        words = [read(word, place) for word in written]
        if None in words:
            return None
        copies = [word for word in words if word in VALUE_NAMES]
        if len(set(copies)) > 1:
            return self.fault(place, f"{shown(data)} has two different values; a side has one")
        size = len(copies) + words.count("water")
        if not 1 <= size <= MAX_SIDE:
            return self.fault(
                place, f"{shown(data)} holds {size} values, water included; not 1 to {MAX_SIDE}"
            )
        if any(words.count(symbol) > MAX_SIDE for symbol in SYMBOL_NAMES):
            return self.fault(place, f"{shown(data)} has more than {MAX_SIDE} of one symbol")
        return " ".join(sorted(words, key=_ON_A_SIDE.index))
