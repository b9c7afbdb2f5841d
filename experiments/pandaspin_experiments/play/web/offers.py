"""The person's legal moves, as the page offers them."""

from collections.abc import Sequence
from typing import Any

from pandaspin_env import Edition, Move
from pandaspin_env.formats.names import CARD_IDS
from pandaspin_env.render.decoding import by_value, card_of
from pandaspin_env.render.drawing.cards import card_svg
from pandaspin_env.render.phrases import bet_words, capital
from pandaspin_env.render.questions import answer_words
from pandaspin_env.render.views import View


def offer(move: Move, view: View, edition: Edition) -> dict[str, Any]:
    """A move as JSON data.

    Where the picked cards make many moves, the page asks in `steps`. Each is an answer and the
    question that follows it, and `last` answers the last question.
    """
    words, steps = answer_words(move, view, edition), _steps(move)
    return {
        "move": str(move),
        "words": words,
        "cards": move.cards,
        "kind": _kind(move),
        "steps": steps,
        "last": move.bet.partition(" ")[2].replace("x", " \N{MULTIPLICATION SIGN}")
        if move.bet
        else words,
    }


def cards_to_take(legal: Sequence[Move], view: View, edition: Edition) -> list[str]:
    """Pictures of the cards that may be taken, as they would lie in the hand, lowest first."""
    held = {card.name: card for seat in view.seats for card in seat.hand}
    names = (move.cards[0] for move in legal if move.verb == "take" and move.cards)
    cards = (held.get(name) or card_of(CARD_IDS[name], edition, -1) for name in names)
    return [card_svg(card) for card in by_value(cards)]


def _steps(move: Move) -> list[tuple[str, str]]:
    if move.symbols:
        answers = ["Play as symbols…", *map(capital, move.symbols)]
        last = "Which bet do the water symbols make?" if move.bet else "That counts as a pass."
        questions = [*(f"Which symbol is {card}?" for card in move.cards), last]
        return list(zip(answers, questions, strict=True))
    if move.bet:
        kind = move.bet.partition(" ")[0]
        return [(f"Bet a {kind}…", f"Which {kind} do you bet?")]
    return []


def _kind(move: Move) -> str | None:
    """What the page suggests that the cards can make."""
    if move.symbols:
        return "heralds as water symbols" if move.bet else "a herald as a symbol"
    if move.verb == "play":
        return move.cards[0]
    return bet_words(move.bet) if move.bet else None
