"""Moves and their notation."""

import re
import unicodedata
from dataclasses import dataclass
from itertools import zip_longest

from ..engine.rules.actions import MAX_PLAYERS
from ..engine.rules.bets import MAX_RUN, MAX_SIZE, MAX_WIDTH
from ..errors import MalformedMoveError, shown, unknown
from .names import BET_NAMES, CARD_IDS, CARD_NAMES, KIND_NAMES, SUIT_NAMES, SYMBOL_NAMES

MAX_TEXT = 1000

_BARE_VERBS = ("pass", "skip", "activate", "offer")
_CARD_VERBS = ("play", "discard", "take", "give", "spin")
_BETS = {name.lower(): name for name in BET_NAMES}
_CARDS = {name.lower(): name for name in CARD_NAMES}
_SEATS = tuple(str(seat) for seat in range(MAX_PLAYERS))
# What word processors and phones put in place of a hyphen and of the x in `7x2`.
_LOOKALIKES = dict.fromkeys(map(ord, "\u2010\u2011\u2012\u2013\u2014\u2212"), "-") | {
    0xD7: "x",
    0xFEFF: " ",
    0x200B: " ",
    ord(","): " ",
}


@dataclass(frozen=True, slots=True)
class Move:
    """A turn, or the answer to one question. `str(move)` is its notation.

    Example:
        >>> move = Move.parse("set Qx2: earth-Q fire-Q")
        >>> move.bet, move.cards
        ('set Qx2', ('fire-Q', 'earth-Q'))
    """

    verb: str
    """`bet`, or the notation's first word. `take` with no card is `take hidden`."""
    bet: str | None = None
    """The declared bet, such as `set Qx2`."""
    cards: tuple[str, ...] = ()
    """The cards' names, by suit and then by white value."""
    symbols: tuple[str, ...] = ()
    """In a turn by the variant, the symbol that each card is played as."""
    target: int | None = None
    """The seat that `target` names."""

    def __str__(self) -> str:
        cards = [*map(str, self.cards)]
        if self.symbols:
            cards = [f"{card}={symbol}" for card, symbol in zip_longest(cards, self.symbols)]
        if self.bet or self.symbols:
            return f"{self.bet or self.verb}: {' '.join(cards)}"
        if self.verb == "take" and not cards:
            return "take hidden"
        target = [] if self.target is None else [self.target]
        return " ".join(map(str, [self.verb, *cards, *target]))

    def __repr__(self) -> str:
        return f"Move.parse({str(self)!r})"

    @staticmethod
    def parse(text: str) -> "Move":
        """Read a move.

        Args:
            text: Its notation, in any card order, letter case and spacing.

        Returns:
            The move. Whether it is legal depends on the game.

        Raises:
            MalformedMoveError: The text is not a move in any position.
        """
        if not isinstance(text, str):
            raise MalformedMoveError(f"a move must be a Move or text, not {shown(text)}")
        try:
            return _parse(text)
        except MalformedMoveError as error:
            raise MalformedMoveError(f"cannot read the move {shown(text)}: {error}") from None


def read_card(text: object) -> str:
    """A card's name as the notation writes it."""
    name = _CARDS.get(_tidy(text[:MAX_TEXT])) if isinstance(text, str) else None
    if name is None:
        raise MalformedMoveError(unknown("card", text, CARD_NAMES))
    return name


def _tidy(text: str) -> str:
    text = " ".join(unicodedata.normalize("NFKC", text).translate(_LOOKALIKES).lower().split())
    return re.sub(r" ?([-=:]) ?", r"\1", text)


def _parse(text: str) -> Move:
    if len(text) > MAX_TEXT:
        raise MalformedMoveError(f"it is longer than {MAX_TEXT} characters")
    head, colon, tail = _tidy(text).partition(":")
    verb, _, rest = head.partition(" ")
    if verb in KIND_NAMES:
        if not tail:
            raise MalformedMoveError(
                "a bet lists its cards after a colon, as in 'single 7: fire-7'"
            )
        return Move("bet", _read_bet(verb, rest), *_read_cards(tail))
    if head == "pass" and tail:
        cards, symbols = _read_cards(tail)
        if not symbols:
            raise MalformedMoveError("a pass gives each herald a symbol, as in 'fire-8=bamboo'")
        return Move("pass", None, cards, symbols)
    return _read_answer(verb, f"{rest} {tail}".strip() if colon else rest)


def _read_answer(verb: str, rest: str) -> Move:
    if verb in _BARE_VERBS:
        if rest:
            raise MalformedMoveError(f"nothing follows {verb!r}")
        return Move(verb)
    if verb == "target":
        if rest not in _SEATS:
            raise MalformedMoveError(f"'target' takes a seat from 0 to {_SEATS[-1]}")
        return Move(verb, target=int(rest))
    if verb == "take" and rest == "hidden":
        return Move(verb)
    if verb in _CARD_VERBS:
        if not rest or (" " in rest and rest.split()[0] not in SUIT_NAMES):
            raise MalformedMoveError(f"{verb!r} takes one card, as in '{verb} fire-7'")
        return Move(verb, cards=(read_card(rest),))
    if not verb:
        raise MalformedMoveError("it is empty")
    words = (*KIND_NAMES, *_BARE_VERBS, *_CARD_VERBS, "target")
    raise MalformedMoveError(unknown("word", verb, words))


def _read_bet(kind: str, values: str) -> str:
    name = f"{kind} {values.replace(' ', '')}"
    if name not in _BETS:
        raise MalformedMoveError(
            f"there is no bet {shown(name)}. Bets look like 'single 7', 'set 7x2', 'run 5-8', "
            f"'formation 5-6x2' and 'bomb 7x4'; a run has 2 to {MAX_RUN} values, runs and "
            f"formations hold no 2, and no bet has over {MAX_WIDTH} of a value or {MAX_SIZE} in all"
        )
    return _BETS[name]


def _read_cards(text: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The cards in order, and their symbols if they have any."""
    symbols: dict[str, str] = {}
    for word in text.split():
        name, equals, symbol = word.partition("=")
        card = read_card(name)
        if card in symbols:
            raise MalformedMoveError(f"{card} is listed twice")
        if equals and symbol not in SYMBOL_NAMES:
            raise MalformedMoveError(unknown("symbol", symbol, SYMBOL_NAMES))
        symbols[card] = symbol
    cards = tuple(sorted(symbols, key=CARD_IDS.__getitem__))
    if not any(symbols.values()):
        return cards, ()
    if not all(symbols.values()):
        raise MalformedMoveError("either every card has a symbol, by the variant, or none has")
    return cards, tuple(symbols[card] for card in cards)
