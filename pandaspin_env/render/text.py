"""The table as plain text. A blue card is followed by what it shows: `fire-3[7 fire]`."""

from collections.abc import Iterable

from .phrases import ABILITIES, QUESTIONS
from .views import View


def table_text(view: View, ending: str = "") -> str:
    """`ending` says why play has stopped."""
    if view.to_move is None and not ending:
        ending = "The game is over." if view.winner is None else f"Seat {view.winner} has won."
    lines = [_mandate(view), f"Panda tile: {view.panda}. First to {view.target_score} points."]
    for number, seat in enumerate(view.seats):
        status = "" if ending else f", {seat.status}"
        marker = ">" if number == view.to_move and not ending else " "
        lines.append(f"{marker} Seat {number}: score {seat.score}, hand {seat.hand_size}{status}")
        unseen = ["?"] * (seat.hand_size - len(seat.hand))
        if seat.hand_size:
            lines.append(f"    hand: {_row([*seat.hand, *unseen])}")
        if seat.laid:
            lines.append(f"    laid: {_row(seat.laid)}")
    lines.append(f"Pile: {view.pile}. Discards: {_row(view.discards) or 'none'}")
    return "\n".join([*lines, *([ending] if ending else _trick(view))])


def _row(cards: Iterable[object]) -> str:
    return " ".join(map(str, cards))


def _mandate(view: View) -> str:
    if view.mandate is None:
        return "Base game: no mandate."
    ability = f" {ABILITIES[view.ability]}" if view.ability else ""
    variant = " The variant is on." if view.variant else ""
    return f"Mandate: {view.mandate} (white {view.herald_value}).{ability}{variant}"


def _trick(view: View) -> list[str]:
    lines = [f"Standing bet: {view.standing}, by seat {view.maker}."] if view.standing else []
    lines += view.trick_rules
    if view.declared:
        lines.append(f"Declared: {view.declared}. Picked: {_row(view.picked) or 'none yet'}")
    return [*lines, f"Seat {view.to_move} is to {QUESTIONS.get(view.question or '', 'move')}."]
