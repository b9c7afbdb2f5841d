"""A seat's place at the table: its name, score, hand and laid cards."""

from math import ceil

from ..phrases import capital, counted, seat_words
from ..views import View
from .cards import GAP, HEIGHT, WIDTH, card_backs, card_face, card_rows
from .icons import eye_icon, spin_icon
from .svg import GOLD, INK, LIGHT, LINE, MUTED, PANEL, WELL, Box, rect, shortened, tag, text

SMALL, LARGE = 0.81, 1.2  # the scales of an opponent's cards and of the viewer's
PHONE_COLUMNS = 7


def wide_seat(top: Box, view: View, seat: int, name: str) -> tuple[str, float]:
    """The seat as a row that begins at `top`, and its height, which no card changes."""
    own = seat == view.viewer
    row = top._replace(height=80)
    box = top._replace(height=192) if own else row
    laid = Box(row.right - 232, row.y + 6, 226, 68)
    hand = Box(row.x + 164, row.y + 6, laid.x - row.x - 174, 68)
    parts = [
        _frame(box, view, seat),
        _score(row.x + 34, row.y + 40, 24, view, seat),
        text(row.x + 68, row.y + 28, capital(seat_words(seat, view.viewer)), 16, bold=True),
        text(row.x + 68, row.y + 46, shortened(name or _held(view, seat), 13), 12, MUTED),
        _status(row.x + 68, row.y + 63, view, seat),
        _laid(laid, view, seat),
    ]
    if own:
        parts.append(_legend(hand))
        hand = Box(box.x + 10, row.bottom + 2, box.width - 20, HEIGHT * LARGE)
        if not view.seats[seat].hand:
            middle = hand.x + hand.width / 2
            parts.append(
                text(middle, hand.y + 55, "Your hand is empty.", 15, MUTED, anchor="middle")
            )
    return "".join([*parts, _hand(hand, view, seat, LARGE if own else SMALL)]), box.height


def narrow_seat(top: Box, view: View, seat: int, name: str) -> tuple[str, float]:
    """The same for a phone, as tall as its cards need."""
    own, held = seat == view.viewer, view.seats[seat]
    label = capital(seat_words(seat, view.viewer))
    laid = Box(top.right - 166, top.y + 6, 160, 60)
    rows = ceil((len(held.hand) + (0 < len(held.hand) < held.hand_size)) / PHONE_COLUMNS)
    hand = Box(top.x + 7, laid.bottom + 6, top.width - 14, rows * (HEIGHT + GAP) * 0.78)
    box = top._replace(height=72 + hand.height + 5 * bool(rows))
    parts = [
        _frame(box, view, seat),
        _score(top.x + 30, top.y + 36, 22, view, seat),
        text(top.x + 60, top.y + 24, label, 15, bold=True),
        text(top.x + 60, top.y + 42, shortened(name or _held(view, seat), 12), 12, MUTED),
        _status(top.x + 60, top.y + 59, view, seat),
        _laid(laid, view, seat),
    ]
    if rows:
        parts.append(_hand(hand, view, seat, 1 if own else SMALL))
    elif held.hand_size:
        parts.append(card_backs(Box(laid.x - 47, laid.y + 2, 40, 56), held.hand_size))
    return "".join(parts), box.height


def _frame(box: Box, view: View, seat: int) -> str:
    lit = seat in (view.to_move, view.winner)
    return rect(box, PANEL, stroke=GOLD if lit else None, stroke_width=2)


def _score(x: float, y: float, radius: float, view: View, seat: int) -> str:
    won, score = seat == view.winner, view.seats[seat].score
    return "".join(
        [
            tag("circle", cx=x, cy=y, r=radius, fill=GOLD if won else WELL, stroke=LINE),
            text(x, y + 3, str(score), 19, INK if won else LIGHT, True, "middle"),
            text(
                x,
                y + 14,
                "point" if score == 1 else "points",
                9,
                INK if won else MUTED,
                anchor="middle",
            ),
        ]
    )


def _held(view: View, seat: int) -> str:
    return counted(view.seats[seat].hand_size, "card")


def _status(x: float, y: float, view: View, seat: int) -> str:
    if seat in (view.to_move, view.winner):
        return text(x, y, "winner" if seat == view.winner else "to move", 12, GOLD, bold=True)
    return text(x, y, "" if view.to_move is None else view.seats[seat].status, 12, MUTED)


def _hand(box: Box, view: View, seat: int, largest: float) -> str:
    held, backs = view.seats[seat], ""
    if hidden := held.hand_size - len(held.hand):
        height = min(box.height, HEIGHT * SMALL)
        spare = box.width - len(held.hand) * (WIDTH + GAP) * SMALL - 8
        width = max(WIDTH * SMALL, min(spare, (WIDTH + 9 * (hidden - 1)) * SMALL))
        backs = card_backs(Box(box.x, box.y, width, height), hidden)
        box = box._replace(x=box.x + width + 8, width=box.width - width - 8)
    open_hand = view.viewer in (None, seat)
    faces = [
        card_face(card, view.is_herald(card), open_hand and card.public and not card.blue)
        for card in held.hand
    ]
    return backs + tag("g", card_rows(box, faces, largest), data_hand=str(seat))


def _laid(box: Box, view: View, seat: int) -> str:
    faces = [card_face(card, view.is_herald(card)) for card in view.seats[seat].laid]
    well = rect(box, WELL, 7, stroke=GOLD if seat == view.maker else None, stroke_dasharray="4 3")
    middle = box.y + box.height / 2
    if not faces:
        return well + text(
            box.x + box.width / 2, middle + 4, "nothing laid", 12, MUTED, anchor="middle"
        )
    words, colour = ("bet stands", GOLD) if seat == view.maker else ("laid", MUTED)
    label = text(0, 0, words, 10.5, colour, anchor="middle")
    label = tag("g", label, transform=f"translate({box.x + 14:.1f} {middle:.1f}) rotate(-90)")
    cards = Box(box.x + 20, box.y + 3, box.width - 24, box.height - 6)
    return well + label + card_rows(cards, faces, SMALL)


def _legend(box: Box) -> str:
    x, y = box.x + 22, box.y + 18
    return "".join(
        [
            text(box.x, y, "Values run from 3, the lowest, up through 10 J Q K A to 2.", 13, MUTED),
            spin_icon(box.x, y + 8, 14, MUTED),
            text(
                x,
                y + 20,
                "Pass after laying only white cards, and they come back as their blue strip.",
                13,
                MUTED,
            ),
            eye_icon(box.x, y + 28, 14, MUTED),
            text(
                x,
                y + 40,
                "The others have seen this card. They see every blue card too.",
                13,
                MUTED,
            ),
        ]
    )
