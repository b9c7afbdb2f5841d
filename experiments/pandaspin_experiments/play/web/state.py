"""A served game as JSON data. It is made from the person's view, so it holds no hidden card."""

from typing import Any

from pandaspin_env.render.drawing import table_svg
from pandaspin_env.render.phrases import capital, counted, seat_words
from pandaspin_env.render.questions import question_words
from pandaspin_env.render.views import View

from ..roster import PERSON
from ..summary import summary
from .games import OpenGame, choices_of
from .offers import cards_to_take, offer


def state_of(opened: OpenGame, narrow: bool) -> dict[str, Any]:
    """All that the page shows. `narrow` draws the table for a phone."""
    now = opened.session.now  # once, as an opponent's thread may replace it
    game, legal, view = now.game, now.legal_moves(), now.game.view(now.seat)
    names = ["" if name == PERSON else name for name in opened.session.names]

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

    game_result = {"points": _points(view), "note": view.tie_break or "", "file": opened.file.name}
    return {
        "picture": table_svg(view, names=names, narrow=narrow),
        "summary": summary(view),
        "seat": now.seat,
        "to_move": game.to_move,
        "slow": opened.slow,
        "made": now.moves_made,
        "question": question_words(view, legal) if legal else None,
        "moves": [offer(move, view, game.edition) for move in legal],
        "to_take": cards_to_take(legal, view, game.edition),
        "log": now.log,
        "seen": now.seen,
        "round_result": now.round_end and round_result(now.round_end),
        "game_result": game_result if game.to_move is None else None,
        "choices": choices_of(opened.session),
    }


def _points(view: View) -> list[str]:
    return [
        f"{capital(seat_words(number, view.viewer))}: {counted(seat.score, 'point')} "
        f"({seat.gain:+} this round)"
        for number, seat in enumerate(view.seats)
    ]
