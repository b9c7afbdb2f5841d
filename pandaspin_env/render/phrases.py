"""The rules' bets, questions and abilities in a player's words."""

from collections.abc import Iterable, Sequence

from ..engine.rules import bets
from ..engine.rules.cards import VALUE_NAMES
from ..formats.names import BET_NAMES, KIND_NAMES
from .abilities import ABILITY_WORDS

ABILITIES = {name: words.rule for name, words in ABILITY_WORDS.items()}
TIE_BREAK = "a tie goes to whoever showed out earlier in the last round"

QUESTIONS = {
    "turn": "take a turn",
    "pay": "pick the next card of the declared bet",
    "role": "choose a symbol for a herald",
    "declare": "declare the bet that the water symbols make",
    "mandate": "choose whether to use the mandate",
    "offer": "discard the herald that is offered",
    "discard": "discard a card, by the mandate",
    "target": "choose an opponent for the mandate's ability",
    "take": "take a card from the chosen opponent",
    "give": "give a card back",
    "recover": "take a card from the discards",
    "steal": "choose whom the hungry panda takes a point from",
    "spin": "spin a white card for the panda, or skip",
    "fire": "discard a card for the fire symbol, or skip",
}

PANDAS = {"hungry": "take a point from an opponent", "spinning": "spin a white card in your hand"}
SYMBOLS = {"bamboo": "gain a point", "fire": "discard a card, if you like", "water": "any value"}

_COURT = {"J": "jack", "Q": "queen", "K": "king", "A": "ace"}
_NUMBERS = dict(enumerate(("two", "three", "four", "five", "six", "seven", "eight"), 2))
_GROUPS = dict(enumerate(("pairs", "triples", "fours", "fives", "sixes"), 2))


def value_words(value: str) -> str:
    """`Q` as `queen`."""
    return _COURT.get(value, value)


def bet_words(name: str) -> str:
    """`set Qx2` as `a pair of queens`."""
    bet = BET_NAMES.index(name)
    kind, width = bets.KIND[bet], bets.WIDTH[bet]
    low, top = VALUE_NAMES[bets.LOW[bet]], VALUE_NAMES[bets.TOP[bet]]
    value = value_words(top)
    if kind == bets.Kind.SINGLE:
        return f"a single {value}"
    if kind == bets.Kind.RUN:
        return f"a run from {low} to {top}"
    if kind == bets.Kind.FORMATION:
        return f"a formation of {_GROUPS[width]} from {low} to {top}"
    if kind == bets.Kind.BOMB:
        return f"a bomb of {_NUMBERS[width]} {value}s"
    return f"a pair of {value}s" if width == 2 else f"a set of {_NUMBERS[width]} {value}s"


def role_words(heralds: Sequence[str], symbols: Sequence[str]) -> str:
    """Heralds played by the variant: `fire-4 and wood-4 as water symbols`."""
    roles = []
    for symbol in dict.fromkeys(symbols):
        cards = [card for card, each in zip(heralds, symbols, strict=True) if each == symbol]
        role = f"{symbol} symbols" if len(cards) > 1 else f"a {symbol} symbol"
        roles.append(f"{series(cards)} as {role}")
    return series(roles)


def element_words(kinds: Sequence[str], min_values: int, min_top: str) -> str:
    """The bets that an element card beats, such as `any bet of 3+ values`."""
    any_kind = set(kinds) >= set(KIND_NAMES) - {"bomb"}
    words = f"any {'bet' if any_kind else series(kinds, 'or')}"
    if min_values > 1:
        words += f" of {min_values}+ values"
    return words if min_top == VALUE_NAMES[0] else f"{words} with {min_top} or higher"


def symbol_words(panda: str) -> dict[str, str]:
    """What each symbol does, with this panda tile."""
    return {"bamboo": SYMBOLS["bamboo"], "panda": PANDAS[panda]} | SYMBOLS


def seat_words(seat: int | None, viewer: int | None) -> str:
    """`seat 2`, or `you` to that seat."""
    return "you" if seat == viewer else f"seat {seat}"


def series(items: Iterable[str], joint: str = "and") -> str:
    """`a, b and c`. There must be at least one item."""
    *rest, last = items
    return f"{', '.join(rest)} {joint} {last}" if rest else last


def score_words(scores: Sequence[int], viewer: int | None) -> str:
    """`1 point for you and 2 for seat 1`."""
    first, *rest = scores
    points = [counted(first, "point"), *rest]
    return series(f"{each} for {seat_words(seat, viewer)}" for seat, each in enumerate(points))


def counted(number: int, thing: str) -> str:
    """`1 card`, `2 cards`."""
    return f"{number} {thing}{'' if number == 1 else 's'}"


def capital(words: str) -> str:
    """The words with a capital first letter, and the rest as they are."""
    return words[:1].upper() + words[1:]


def printable(name: str) -> str:
    """A user's name for something, without what would steer a terminal or break XML."""
    return "".join(letter if letter.isprintable() else "?" for letter in name)
