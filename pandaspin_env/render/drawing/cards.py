"""A card's two sides and its back, and rows of cards."""

from collections.abc import Sequence
from functools import lru_cache
from math import ceil

from pandaspin_env.formats.names import SYMBOL_NAMES

from ..views import Card
from .icons import SUIT_COLOURS, eye_icon, spin_icon, suit_icon, symbol_icon
from .svg import BLUE, FONTS, GOLD, INK, WHITE, Box, paragraph, placed, plain, rect, tag, text

WIDTH, HEIGHT, GAP = 60, 84, 4
OUTLINE = Box(0, 0, WIDTH, HEIGHT)
BACK, BACK_LINE = "#8c3b32", "#dba58b"
PALE_BLUE = "#c9dcff"
TIMES = "\N{MULTIPLICATION SIGN}"


@lru_cache(maxsize=1024)
def card_face(card: Card, herald: bool = False, watched: bool = False) -> str:
    """The side that is up. `watched` marks a white card that the other seats have seen."""
    if card.beats:
        face, about = _element(card), f"beats {card.beats}"
    elif card.blue:
        face, about = _blue(card), f"blue side up: {card.blue_side}"
    else:
        face, about = _white(card, herald), f"{'a herald, ' * herald}spins to {card.blue_side}"
    if watched:
        face += eye_icon(45, 3, 12, WHITE) if card.beats else eye_icon(44, 29, 12, INK)
    return tag("g", tag("title", plain(f"{card.name}, {about}")), face, data_card=card.name)


def card_svg(card: Card) -> str:
    """One card, as a picture of its own."""
    return tag("svg", card_face(card), viewBox=f"0 0 {WIDTH} {HEIGHT}", font_family=FONTS)


def _white(card: Card, herald: bool) -> str:
    colour = SUIT_COLOURS[card.suit]
    parts = [
        rect(OUTLINE, WHITE, 6),
        text(4, 26, card.face[0], 23, colour, bold=True),
        suit_icon(card.suit, 38, 8, 18, colour),
        text(5, 40, card.suit, 11, colour),
        tag("path", d="M0 61h60v17a6 6 0 0 1-6 6H6a6 6 0 0 1-6-6z", fill=BLUE),
        spin_icon(3, 67.5, 10, PALE_BLUE),
        _side((card.blue_side or "").split(), Box(15, 64, 43, 17)),
    ]
    if herald:
        parts.append(rect(Box(0, 46, WIDTH, 15), GOLD, 0))
        parts.append(text(WIDTH / 2, 57.5, "herald", 11, INK, bold=True, anchor="middle"))
    return "".join(parts)


def _blue(card: Card) -> str:
    first, *rest = card.face
    if first in SYMBOL_NAMES:
        top, below = symbol_icon(first, 5, 5, 25), _side(rest, Box(5, 35, 50, 25))
    else:
        top = text(4, 26, first, 23, WHITE, bold=True)
        copies = [f"{TIMES}{card.face.count(first)}"] if first in rest else []
        below = _side([*copies, *(word for word in rest if word != first)], Box(5, 35, 50, 25))
    return "".join(
        [
            rect(OUTLINE.inset(0.5, 0.5), BLUE, 6, stroke=PALE_BLUE),
            top,
            suit_icon(card.suit, 40, 9, 15, PALE_BLUE),
            below,
            text(WIDTH / 2, 77, card.name, 10.5, PALE_BLUE, anchor="middle"),
        ]
    )


def _element(card: Card) -> str:
    return "".join(
        [
            rect(OUTLINE.inset(0.5, 0.5), SUIT_COLOURS[card.suit], 6, stroke=WHITE),
            suit_icon(card.suit, 19, 5, 22, WHITE),
            text(WIDTH / 2, 39, "element", 10.5, WHITE, bold=True, anchor="middle"),
            paragraph(Box(1, 43, 58, 39), f"beats {card.beats}", 10, WHITE, centred=True),
        ]
    )


def _side(words: Sequence[str], box: Box) -> str:
    """Values and symbols in a line, centred in the box."""
    if len(words) > 1 and words[0] == words[1] and words[0] not in SYMBOL_NAMES:
        first = words[0]
        words = [f"{first}{TIMES}{words.count(first)}", *(word for word in words if word != first)]
    parts, x = [], 0.0
    for word in words:
        symbol = word in SYMBOL_NAMES
        width = 17 if symbol else 11 * len(word)
        if symbol:
            parts.append(symbol_icon(word, x, 0, 17))
        else:
            parts.append(text(x + width / 2, 14, word, 15, WHITE, bold=True, anchor="middle"))
        x += width + 2
    scale = min(box.width / max(x - 2, 1), box.height / 17)
    left, top = box.x + (box.width - (x - 2) * scale) / 2, box.y + (box.height - 17 * scale) / 2
    return placed(left, top, scale, *parts)


def card_backs(box: Box, count: int) -> str:
    """Hidden cards, fanned across the box, with their number on the last."""
    scale = box.height / HEIGHT
    step = min(9, (box.width / scale - WIDTH) / max(count - 1, 1))
    last = step * (count - 1)
    return placed(
        box.x,
        box.y,
        scale,
        *(rect(OUTLINE._replace(x=step * n), BACK, 6, stroke=BACK_LINE) for n in range(count)),
        rect(OUTLINE._replace(x=last).inset(5, 5), "none", 3, stroke=BACK_LINE),
        text(last + WIDTH / 2, 46, str(count), 24, WHITE, bold=True, anchor="middle"),
        text(last + WIDTH / 2, 62, "hidden", 12, WHITE, anchor="middle"),
    )


def card_rows(box: Box, faces: Sequence[str], largest: float) -> str:
    """Cards as large as the box allows. They never overlap, as every part of a face matters."""

    def scale_in(rows: int) -> float:
        across = box.width / (ceil(len(faces) / rows) * (WIDTH + GAP) - GAP)
        return min(largest, across, box.height / (rows * (HEIGHT + GAP) - GAP))

    if not faces:
        return ""
    rows = max(range(1, len(faces) + 1), key=scale_in)
    scale, columns = scale_in(rows), ceil(len(faces) / rows)
    across, down = (WIDTH + GAP) * scale, (HEIGHT + GAP) * scale
    top = box.y + (box.height - rows * down + GAP * scale) / 2
    # Each face is a line of its own, so that a replay's page can store it once.
    return "".join(
        placed(box.x + n % columns * across, top + n // columns * down, scale, f"\n{face}\n")
        for n, face in enumerate(faces)
    )
