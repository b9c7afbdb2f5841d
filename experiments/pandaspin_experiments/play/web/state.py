"""A served game as JSON data. It is made from the person's view, so it holds no hidden card."""

from typing import Any

from pandaspin_env import Move
from pandaspin_env.render.drawing import table_svg
from pandaspin_env.render.phrases import bet_words, capital, counted, seat_words
from pandaspin_env.render.questions import answer_words, question_words
from pandaspin_env.render.views import View

from ..roster import PERSON
from ..session import Session
from ..summary import summary


def state_of(session: Session, narrow: bool) -> dict[str, Any]:
    """All that the page shows. `narrow` draws the table for a phone."""
    now = session.now  # once, as an opponent's thread may replace it
    game, legal, view = now.game, now.legal_moves(), now.game.view(now.seat)
    hand = {card.name for card in view.seats[now.seat].hand}
    names = ["" if name == PERSON else name for name in session.names]

    def offer(move: Move) -> dict[str, Any]:
        return {
            "move": str(move),
            "words": answer_words(move, view, game.edition),
            "cards": [card for card in move.cards if card in hand],
            "kind": _kind(move),
        }

    def round_result(end: View) -> dict[str, Any]:
        heading = f"Round {end.round} is over."
        return {
            "round": end.round,
            "heading": heading,
            "picture": table_svg(end, heading, names, narrow),
            "summary": summary(end),
            "points": _points(end),
            "note": end.goal,
        }

    game_result = {"points": _points(view), "note": view.tie_break or ""}
    return {
        "picture": table_svg(view, names=names, narrow=narrow),
        "summary": summary(view),
        "seat": now.seat,
        "to_move": game.to_move,
        "made": now.moves_made,
        "question": question_words(view, legal) if legal else None,
        "moves": [offer(move) for move in legal],
        "log": now.log,
        "seen": now.seen,
        "round_result": now.round_end and round_result(now.round_end),
        "game_result": game_result if game.to_move is None else None,
    }


def _points(view: View) -> list[str]:
    return [
        f"{capital(seat_words(number, view.viewer))}: {counted(seat.score, 'point')} "
        f"({seat.gain:+} this round)"
        for number, seat in enumerate(view.seats)
    ]


def _kind(move: Move) -> str | None:
    """What the page suggests that the cards can make."""
    if move.symbols:
        return "heralds as water" if move.bet else "a herald as a symbol"
    if move.verb == "play":
        return move.cards[0]
    return bet_words(move.bet) if move.bet else None
