"""The question that a person is asked, and its answers, in words."""

from pandaspin_env import Edition, Move
from pandaspin_env.formats.names import CARD_IDS
from pandaspin_env.render.phrases import ABILITIES, bet_words, role_words
from pandaspin_env.render.views import View, card_of

_QUESTIONS = {
    "offer": "Which herald do you discard as your offering?",
    "discard": "By the mandate you discard a card. Which one?",
    "take": "Which card do you take from seat {target}?",
    "give": "Which card do you give to seat {target}? It may be the one that you took.",
    "recover": "Which card do you take from the discards? It comes blue side up.",
    "steal": "Your panda is hungry. Whom do you take a point from?",
    "spin": "Your panda may spin a white card in your hand to its blue side. Which one?",
    "fire": "Your fire lets you discard a card from your hand. Which one?",
}
# By ability: the question, and how an answer begins.
_TARGETS = {
    "scare": ("Who must pass at once?", "Scare"),
    "burden": ("Who must draw a card?", "Burden"),
    "reveal": ("Whose hand is shown to everyone?", "Reveal the hand of"),
    "swap": ("Whom do you swap a card with?", "Swap with"),
}
_SKIPS = {"mandate": "Do not use it", "spin": "Spin nothing", "fire": "Discard nothing"}


def question_words(view: View, legal: list[Move]) -> str:
    """What the viewer, who is to move, is asked."""
    if view.question == "turn":
        return _turn(view, legal)
    if view.question == "mandate":
        ability = f"Its ability: {ABILITIES[view.ability or '']}"
        if any(move.verb == "skip" for move in legal):
            return f"Do you use the mandate of the {view.mandate}? {ability}"
        return f"Your bet needs the mandate of the {view.mandate}. {ability} How do you use it?"
    if view.question == "target":
        return _TARGETS[view.ability or ""][0]
    return _QUESTIONS[view.question or ""].format(target=view.target)


def _turn(view: View, legal: list[Move]) -> str:
    if view.standing is None:
        return "You lead. Open the trick with a bet."
    standing = bet_words(view.standing)
    if len(legal) == 1:
        return f"Nothing in your hand beats {standing}, so you must pass."
    if view.standing.startswith("bomb"):
        return f"Only a larger or higher bomb beats {standing}. What do you do?"
    order = "lower" if view.inverted else "higher"
    return f"Beat {standing} with a {order} bet of the same kind and size, or pass."


def answer_words(move: Move, view: View, edition: Edition) -> str:
    """What one of the viewer's legal moves does."""
    if move.symbols:
        alike = len(set(move.symbols)) == 1
        roles = f"as {move.symbols[0]}" if alike else role_words(move.cards, move.symbols)
        return f"Play {roles}, and {f'bet {bet_words(move.bet)}' if move.bet else 'pass'}"
    if move.bet:
        return f"Bet {bet_words(move.bet)}"
    if move.target is not None:
        steals = view.question == "steal"
        start = "Take a point from" if steals else _TARGETS[view.ability or ""][1]
        return f"{start} seat {move.target}"
    if move.verb == "take" and move.cards:
        held = [card for seat in view.seats for card in seat.hand if card.name in move.cards]
        recovered = card_of(CARD_IDS[move.cards[0]], edition, -1)
        return f"Take {(held[0] if held else recovered).words}"
    if move.verb == "play":
        return f"Play {move.cards[0]} and win the trick"
    if move.cards:
        return f"{move.verb.capitalize()} {move.cards[0]}"
    return {
        "pass": _pass(view),
        "skip": _SKIPS.get(view.question or "", ""),
        "take": "Take a hidden card, blind",
        "activate": "Use it, by the herald in your bet",
        "offer": "Use it by an offering: draw a card, then discard a herald",
    }[move.verb]


def _pass(view: View) -> str:
    laid = view.seats[view.to_move or 0].laid
    if any(card.blue for card in laid):
        return "Pass, and discard your laid cards"
    return "Pass, and take your laid cards back spun" if laid else "Pass"
