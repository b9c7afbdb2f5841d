"""The table as plain text. A blue card is followed by what it shows: `fire-3[7 fire]`."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from .abilities import ability_words
from .phrases import QUESTIONS

if TYPE_CHECKING:  # a view prints itself with this module
    from .views import View


def table_text(view: "View", ending: str = "") -> str:
    """Write a view as lines of text.

    Args:
        view: The table as a seat or an onlooker sees it.
        ending: Why play has stopped, if it has.

    Returns:
        The lines, with no newline after the last.
    """
    if view.to_move is None and not ending:
        ending = "The game is over." if view.winner is None else f"Seat {view.winner} has won."
    if ending and view.tie_break:
        ending = f"{ending} {view.tie_break}"
    trick = [ending] if ending else [*trick_lines(view), _turn(view)]
    setting = f"Panda tile: {view.panda}. {view.goal}"
    return "\n".join([_mandate(view), setting, *seat_lines(view, bool(ending)), *trick])


def seat_lines(view: "View", ended: bool = False) -> list[str]:
    """Each seat's points and cards, then the pile and the discards."""
    lines = []
    for number, seat in enumerate(view.seats):
        status = "" if ended else f", {seat.status}"
        marker = ">" if number == view.to_move and not ended else " "
        name = f"Seat {number}{' (you)' * (number == view.viewer)}"
        lines.append(f"{marker} {name}: score {seat.score}, hand {seat.hand_size}{status}")
        unseen = ["?"] * (seat.hand_size - len(seat.hand))
        if seat.hand_size:
            lines.append(f"    hand: {_row([*seat.hand, *unseen])}")
        if seat.laid:
            lines.append(f"    laid: {_row(seat.laid)}")
    return [*lines, f"Pile: {view.pile}. Discards: {_row(view.discards) or 'none'}"]


def trick_lines(view: "View") -> list[str]:
    """The standing bet, what the mandate has changed, and a move that is half made."""
    lines = [f"Standing bet: {view.standing}, by seat {view.maker}."] if view.standing else []
    lines += view.trick_rules
    if view.declared:
        lines.append(f"Declared: {view.declared}. Picked: {_row(view.picked) or 'none yet'}")
    return lines


def _row(cards: Iterable[object]) -> str:
    return " ".join(map(str, cards))


def _mandate(view: "View") -> str:
    if view.mandate is None:
        return "Base game: no mandate."
    ability = f" {ability_words(view.ability).rule}" if view.ability else ""
    variant = " The variant is on." if view.variant else ""
    return f"Mandate: {view.mandate} (white {view.herald_value}).{ability}{variant}"


def _turn(view: "View") -> str:
    return f"Seat {view.to_move} is to {QUESTIONS[view.question] if view.question else 'move'}."
