"""The whole table, laid out for a wide screen or a phone."""

from collections.abc import Sequence
from dataclasses import replace

from ..phrases import capital, seat_words
from ..views import View
from . import panels
from .seats import narrow_seat, wide_seat
from .svg import FELT, FONTS, Box, rect, tag

WIDE, NARROW = 1024, 380
MARGIN, GAP = 10, 6
BLOCK = 16  # video encoders resize a frame whose sides are not multiples of this


def table_svg(view: View, ending: str = "", names: Sequence[str] = (), narrow: bool = False) -> str:
    """Draw the table.

    Args:
        view: What to draw, from `Game.view`.
        ending: Why play has stopped, if it has.
        names: Who is in each seat.
        narrow: Lay it out for a phone. The wide picture keeps one size through a game, as the
            frames of a video must.

    Returns:
        An SVG document.

    Example:
        >>> from pandaspin_env import Game
        >>> table_svg(Game(players=2, seed=0).view(0), names=["Ann", "Bo"])[:4]
        '<svg'
    """
    if view.to_move is None and not ending:
        winner = capital(seat_words(view.winner, view.viewer))
        ending = "The game is over." if view.winner is None else f"{winner} won the game."
    if ending:
        view = replace(view, to_move=None)
    width, draw_seat = (NARROW, narrow_seat) if narrow else (WIDE, wide_seat)
    free = Box(MARGIN, MARGIN, width - 2 * MARGIN, 0)
    parts = [panels.title(free, view, narrow)]
    draw_header = _narrow_header if narrow else _wide_header
    header, y = draw_header(free._replace(y=MARGIN + (60 if narrow else 27)), view)
    parts += header

    # The viewer sits at the bottom, and play runs down the picture. None is the trick's place.
    seats, viewer = list(range(len(view.seats))), view.viewer
    rows = (
        [None, *seats] if viewer is None else [*seats[viewer + 1 :], *seats[:viewer], None, viewer]
    )
    for seat in rows:
        top = free._replace(y=y + GAP)
        if seat is None:
            height = 60.0 if narrow else 56.0
            part = panels.trick(top._replace(height=height), view, ending)
        else:
            part, height = draw_seat(top, view, seat, names[seat] if names else "")
        mark = {"data_trick": ""} if seat is None else {"data_seat": str(seat)}
        parts.append(tag("g", f"\n{part}\n", **mark))
        y = top.y + height

    whole = Box(0, 0, width, int(y + GAP) if narrow else -(-int(y + MARGIN) // BLOCK) * BLOCK)
    return tag(
        "svg",
        "\n".join([rect(whole, FELT, 0), *parts]),
        xmlns="http://www.w3.org/2000/svg",
        viewBox=f"0 0 {whole.width} {whole.height}",
        width=whole.width,
        height=whole.height,
        font_family=FONTS,
    )


def _wide_header(free: Box, view: View) -> tuple[list[str], float]:
    mandate = free._replace(width=424, height=102)
    symbols = mandate._replace(x=mandate.right + GAP, width=296)
    discards = mandate._replace(x=symbols.right + GAP, width=free.right - symbols.right - GAP)
    return _header(mandate, symbols, discards, view), mandate.bottom


def _narrow_header(free: Box, view: View) -> tuple[list[str], float]:
    discards = free._replace(height=30 + 16 * len(view.suits))
    symbols = free._replace(y=discards.bottom + GAP, height=96)
    mandate = free._replace(y=symbols.bottom + GAP, height=104)
    return _header(mandate, symbols, discards, view), mandate.bottom


def _header(mandate: Box, symbols: Box, discards: Box, view: View) -> list[str]:
    return [
        panels.mandate(mandate, view),
        panels.symbols(symbols, view),
        panels.discards(discards, view),
    ]
