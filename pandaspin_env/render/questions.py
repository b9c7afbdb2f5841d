"""The question that a player is asked, and its answers, in words.

A question is worded from the legal moves, so it never asks for one that cannot be made.
"""

from collections.abc import Sequence

from ..engine.rules.bets import KIND, LENGTH, Kind
from ..formats.editions import Edition
from ..formats.names import BET_NAMES, CARD_IDS
from ..formats.notation import Move
from .abilities import QuestionWords, ability_words
from .decoding import card_of
from .phrases import QUESTIONS, bet_words, role_words
from .views import View

# The questions after a bet that belong to no one ability.
_COMMON = {
    "offer": QuestionWords(
        "Which herald do you discard as your offering?",
        "Discard",
        "{who} discarded the herald {card}, and so activated {activation}.",
    ),
    "steal": QuestionWords(
        "Your panda is hungry. Whom do you take a point from?",
        "Take a point from",
        "{who} took 1 point from {other} for a panda symbol.",
    ),
    "spin": QuestionWords(
        "Your panda may spin a white card in your hand to its blue side. Which one?",
        "Spin",
        "{who} spun {spun} for a panda symbol.",
    ),
    "fire": QuestionWords(
        "Your fire lets you discard a card from your hand. Which one?",
        "Discard",
        "{who} discarded {card} for a fire symbol.",
    ),
}
_SKIPS = {"mandate": "Do not use it", "spin": "Spin nothing", "fire": "Discard nothing"}


def open_question(view: View) -> QuestionWords:
    """The words for the view's question, which is answered with a card or a seat."""
    if view.question in _COMMON:
        return _COMMON[view.question]
    return ability_words(view.ability).questions[view.question or ""]


def question_words(view: View, legal: Sequence[Move]) -> str:
    """Word what the seat to move is asked.

    Args:
        view: That seat's view.
        legal: Its legal moves.

    Returns:
        One or two sentences, addressed to the seat.
    """
    if view.question == "turn":
        return _lead(legal) if view.standing is None else _reply(view, view.standing, legal)
    if view.question in ("pay", "role", "declare"):
        return f"Finish the move that you began: you are to {QUESTIONS[view.question]}."
    if view.question == "mandate":
        ability = f"Its ability: {ability_words(view.ability).rule}"
        if any(move.verb == "skip" for move in legal):
            return f"Do you use the mandate of the {view.mandate}? {ability}"
        return f"Your bet needs the mandate of the {view.mandate}. {ability} How do you use it?"
    return open_question(view).asked.format(other=f"seat {view.target}")


def _lead(legal: Sequence[Move]) -> str:
    if any(move.bet for move in legal):
        return "You lead. Open the trick with a bet."
    return "You lead, and hold only element cards. Play one: it wins the trick."


def _reply(view: View, standing: str, legal: Sequence[Move]) -> str:
    ways = dict.fromkeys(_way(move, view, standing) for move in legal if move.cards)
    if ways:
        return f"You face {bet_words(standing)}. You may {', '.join(ways)}, or pass."
    if not view.seats[view.to_move or 0].hand:
        return "Your hand is empty, so you must pass."
    return f"Nothing in your hand beats {bet_words(standing)}, so you must pass."


def _way(move: Move, view: View, standing: str) -> str:
    """The kind of answer to the standing bet that a legal move is."""
    if move.symbols:
        return "play heralds as symbols"
    if move.bet is None:
        return "play an element card"
    bet, other = BET_NAMES.index(move.bet), BET_NAMES.index(standing)
    if KIND[bet] == Kind.BOMB:
        return "bet a larger or higher bomb" if KIND[other] == Kind.BOMB else "bet a bomb"
    if bet == other or LENGTH[bet] != LENGTH[other]:
        return f"{ability_words(view.ability).allows} by the mandate"
    return f"make a {'lower' if view.inverted else 'higher'} bet of the same kind and size"


def answer_words(move: Move, view: View, edition: Edition) -> str:
    """Word what a legal move does.

    Args:
        move: A legal move of the seat to move.
        view: That seat's view.
        edition: The game's edition.

    Returns:
        A command with no full stop, such as `Bet a pair of queens`.
    """
    if move.symbols:
        roles = role_words(move.cards, move.symbols)
        return f"Play {roles}, and {f'bet {bet_words(move.bet)}' if move.bet else 'pass'}"
    if move.bet:
        return f"Bet {bet_words(move.bet)}"
    if move.verb == "play":
        return f"Play {move.cards[0]} and win the trick"
    if move.target is not None:
        return f"{open_question(view).answer} seat {move.target}"
    if move.verb == "take" and move.cards:
        held = [card for seat in view.seats for card in seat.hand if card.name in move.cards]
        recovered = card_of(CARD_IDS[move.cards[0]], edition, -1)
        return f"{open_question(view).answer} {(held[0] if held else recovered).words}"
    if move.cards:
        return f"{open_question(view).answer} {move.cards[0]}"
    return {
        "pass": _pass(view),
        "skip": _SKIPS.get(view.question or "", ""),
        "take": "Take a hidden card, blind",
        "activate": "Use it, by the herald in your bet",
        "offer": f"Use it by an offering: {'draw a card, then ' * bool(view.pile)}discard a herald",
    }[move.verb]


def _pass(view: View) -> str:
    laid = view.seats[view.to_move or 0].laid
    if any(card.blue for card in laid):
        return "Pass, and discard your laid cards"
    return "Pass, and take your laid cards back spun" if laid else "Pass"
