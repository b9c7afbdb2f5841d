"""What a page keeps in sight while a small screen scrolls the table."""

from typing import Any

from pandaspin_env.render.phrases import ABILITIES, capital, seat_words, value_words
from pandaspin_env.render.views import View


def summary(view: View) -> dict[str, Any]:
    """The mandate, the bet to beat, and each seat's name, points and cards, as JSON data."""
    heralds = f"white {value_words(view.herald_value or '')}s"
    return {
        "mandate": f"Mandate of the {view.mandate} ({heralds})." if view.mandate else "",
        "ability": ABILITIES[view.ability] if view.ability else "",
        "bet": ""
        if view.to_move is None
        else " ".join([f"{view.bet_to_beat}.", *view.trick_rules]),
        "seats": [
            (capital(seat_words(number, view.viewer)), seat.score, seat.hand_size)
            for number, seat in enumerate(view.seats)
        ],
    }
