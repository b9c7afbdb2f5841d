"""A seat's history of the round as lines of text, in the notation of moves."""

from collections.abc import Iterator

from ..engine.encoding.determinize import bet_of
from ..engine.encoding.history import Event
from ..engine.jit.primitives import opened
from ..formats.editions import Edition
from ..formats.names import BET_NAMES, QUESTION_NAMES, SYMBOL_NAMES, VERB_NAMES
from ..formats.notation import Move
from ..typing import Bytes
from .decoding import card_of
from .phrases import capital, counted, seat_words
from .views import View

# Why a move was made, where its notation does not say. Any other question is an ability's.
_CAUSES = {
    "turn": "",
    "mandate": "",
    "offer": " (the offering)",
    "steal": " (for a panda symbol)",
    "spin": " (for a panda symbol)",
    "fire": " (for a fire symbol)",
}


def event_lines(history: Bytes, view: View, edition: Edition) -> Iterator[str]:
    """Write a history, one line an event.

    Args:
        history: The seat's events, oldest first. Zero rows are left out.
        view: The same seat's view.
        edition: The game's edition.
    """
    events = [opened(row, Event) for row in history if row.any()]
    if not events or VERB_NAMES[events[0].verb - 1] != "deal":
        yield "Earlier events are not shown."
    for event in events:
        yield capital(_line(event, view, edition))


def _line(event: Event, view: View, edition: Edition) -> str:
    def seat(mark: int) -> int:
        return ((view.viewer or 0) + int(mark) - 1) % len(view.seats)

    who, verb = seat_words(seat(event.seat), view.viewer), VERB_NAMES[event.verb - 1]
    marks = [int(mark) for mark in event.cards if mark]
    cards = tuple(str(card_of(abs(mark) - 1, edition, mark)) for mark in marks)
    seen = " ".join(cards)
    if verb == "deal":
        starter = capital(seat_words(seat(event.target), view.viewer))
        return f"you were dealt {seen}. {starter} started."
    if verb == "draw":
        return f"{who} drew {seen or counted(int(event.count), 'card')}."
    if verb == "reveal":
        return f"{who} revealed {seen}."
    cause = _CAUSES.get(QUESTION_NAMES[event.question - 1], " (by the mandate)")
    if verb == "take hidden":
        return f"{who}: take hidden, which was {seen}{cause}"
    symbols = tuple(SYMBOL_NAMES[role - 1] for role in event.roles if role)
    target = seat(event.target) if verb == "target" else None
    return f"{who}: {Move(verb, _bet(event), cards, symbols, target)}{cause}"


def _bet(event: Event) -> str | None:
    if not event.bet_kind:
        return None
    length, width = int(event.bet_length), int(event.bet_width)
    return BET_NAMES[bet_of(int(event.bet_kind) - 1, length, width, int(event.bet_top) - length)]
