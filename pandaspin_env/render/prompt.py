"""All that a reader needs to choose a move, as one text."""

from collections.abc import Iterator, Sequence

from ..formats.editions import Edition
from ..formats.names import CARD_IDS, CARD_NAMES
from ..formats.notation import Move
from ..typing import Bytes
from .abilities import ability_words
from .decoding import card_of
from .history import event_lines
from .phrases import capital, counted, symbol_words
from .questions import answer_words, question_words
from .rules import brief_rules
from .views import Card, View, seat_lines, trick_lines

HOW_TO_REPLY = "End your reply with a line that holds only the number of your move."
_NOTATION = (
    "Play goes up the seat numbers and round to seat 0. A card is named by its suit and white "
    "value. fire-3[7 fire] is the card fire-3 lying blue side up and showing 7 fire. "
    "? is a hidden card. Values run 3 4 5 6 7 8 9 10 J Q K A 2."
)


def prompt_text(
    view: View, history: Bytes | None, legal: Sequence[Move], edition: Edition, rules: bool
) -> str:
    """Lay out a prompt.

    Args:
        view: The seat's view.
        history: Its history of the round, or None to leave that out.
        legal: Its legal moves. There are none if it is not to move.
        edition: The game's edition.
        rules: Begin with the rules in brief.
    """
    sections = dict(_rules(view, edition)) if rules else {}
    sections["This game"] = list(_setting(view))
    if history is not None:
        events = event_lines(history, view, edition)
        sections["This round so far"] = [f"- {line}" for line in events]
    sections["The table"] = [*seat_lines(view), *trick_lines(view)]
    sections["Your hand"] = [_held(card, view) for card in view.seats[view.viewer or 0].hand]
    sections["The other cards in play"] = list(_other_cards(view, edition))
    sections["Your move"] = list(_choice(view, legal, edition))
    opening = f"You are seat {view.viewer} in a {len(view.seats)}-player game of Panda Spin."
    parts = ("\n".join([f"## {name}", *(lines or ["None."])]) for name, lines in sections.items())
    return "\n\n".join([f"{opening} {_NOTATION}", *parts])


def _rules(view: View, edition: Edition) -> Iterator[tuple[str, list[str]]]:
    """The rules that are in force. The prompt gives the round's ability and the elements below."""
    sections = brief_rules(edition)
    if view.ability is None:
        del sections["The mandate"]
    if not view.variant:
        del sections["The variant"]
    for heading, paragraphs in sections.items():
        listing = heading in ("The mandate", "Element cards")
        yield f"Rules: {heading.lower()}", paragraphs[:1] if listing else paragraphs


def _setting(view: View) -> Iterator[str]:
    yield f"{view.goal} Showing out gains at most {counted(view.show_out_cap, 'point')}."
    if view.mandate is None:
        yield "There is no mandate."
    else:
        yield f"The mandate is the {view.mandate}: each white {view.herald_value} is a herald."
    if view.ability:
        yield f"After a bet, a herald may activate this ability: {ability_words(view.ability).rule}"
    if view.variant:
        yield "The variant is on: heralds may be played as symbols."
    symbols = (f"{capital(name)}: {words}." for name, words in symbol_words(view.panda).items())
    yield f"Symbols on blue sides. {' '.join(symbols)}"


def _held(card: Card, view: View) -> str:
    if card.beats:
        about = f"beats {card.beats}"
    elif card.blue:
        about = f"blue side up, showing {card.blue_side}"
    else:
        about = f"white side up, spins to {card.blue_side}{'; a herald' * view.is_herald(card)}"
    return f"- {card.name}: {about}{'; public' * (card.public and not card.blue)}"


def _other_cards(view: View, edition: Edition) -> Iterator[str]:
    """The blue sides, a suit to a line, and then the element cards."""
    held = {card.name for card in view.seats[view.viewer or 0].hand}
    names = (name for name in edition.deck or CARD_NAMES if name not in held)
    cards = [card_of(card, edition, 0) for card in sorted(map(CARD_IDS.__getitem__, names))]
    for suit in view.suits:
        animals = [card for card in cards if card.suit == suit and card.blue_side]
        if animals:
            sides = "; ".join(f"{card.face[0]} to {card.blue_side}" for card in animals)
            yield f"- In the {suit} suit, white spins to blue: {sides}"
    yield from (_held(card, view) for card in cards if card.beats and card.suit in view.suits)


def _choice(view: View, legal: Sequence[Move], edition: Edition) -> Iterator[str]:
    if not legal:
        yield "You are not to move."
        return
    yield question_words(view, legal)
    for move in legal:
        words = answer_words(move, view, edition)
        if not move.cards and move.target is None and words != "Pass":
            yield f'"{move}" means: {words}.'
    yield from (f"{number}. {move}" for number, move in enumerate(legal, 1))
    yield HOW_TO_REPLY
