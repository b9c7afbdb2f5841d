"""Shapes and words as SVG, and the picture's colours.

Nothing has an id or a style sheet, so that any number of pictures can share a notebook's page.
"""

import textwrap
from html import escape
from typing import NamedTuple

from ..phrases import printable

FELT, PANEL, WELL, LINE = "#12312e", "#1b423d", "#163935", "#35655d"
LIGHT, MUTED, GOLD, INK = "#f7f3e8", "#a9c6bd", "#f4c95d", "#1d2528"
WHITE, BLUE, DIM = "#fffdf7", "#2559b5", "#56827a"

FONTS = "'Helvetica Neue',Arial,'DejaVu Sans',sans-serif"
# A letter's mean width in ems, in the widest of those fonts. SVG cannot wrap text by itself.
LETTER, BOLD_LETTER = 0.55, 0.64
LEADING = 1.25


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float

    @property
    def right(self) -> float:
        return self.x + self.width

    @property
    def bottom(self) -> float:
        return self.y + self.height

    def inset(self, across: float, down: float) -> "Box":
        return Box(self.x + across, self.y + down, self.width - 2 * across, self.height - 2 * down)


def tag(name: str, *content: str, **attributes: str | float | None) -> str:
    """An element. `content` is markup; attributes are escaped, and their `_` becomes `-`."""
    written = "".join(
        f' {key.replace("_", "-")}="{plain(value) if isinstance(value, str) else round(value, 2)}"'
        for key, value in attributes.items()
        if value is not None
    )
    return f"<{name}{written}>{''.join(content)}</{name}>" if content else f"<{name}{written}/>"


def placed(x: float, y: float, scale: float, *content: str) -> str:
    return tag("g", *content, transform=f"translate({x:.1f} {y:.1f}) scale({scale:.3g})")


def rect(box: Box, fill: str, radius: float = 10, **attributes: str | float | None) -> str:
    return tag("rect", **box._asdict(), rx=radius, fill=fill, **attributes)


def text(
    x: float,
    y: float,
    words: str,
    size: float,
    fill: str = LIGHT,
    bold: bool = False,
    anchor: str | None = None,
) -> str:
    """One line, whose baseline is at `y`."""
    style = {"font_weight": "bold" if bold else None, "text_anchor": anchor}
    return tag("text", plain(words), x=x, y=y, font_size=size, fill=fill, **style)


def paragraph(
    box: Box, words: str, size: float, fill: str = LIGHT, bold: bool = False, centred: bool = False
) -> str:
    """Words wrapped to the box, made smaller if they would not fit."""
    while True:
        letters = int(box.width / size / (BOLD_LETTER if bold else LETTER))
        lines = textwrap.wrap(words, letters, break_on_hyphens=False)
        if len(lines) * size * LEADING <= box.height:
            break
        size *= 0.95
    x, anchor = (box.x + box.width / 2, "middle") if centred else (box.x, None)
    return "".join(
        text(x, box.y + size * (0.95 + LEADING * row), line, size, fill, bold, anchor)
        for row, line in enumerate(lines)
    )


def plain(words: str) -> str:
    return escape(printable(words))


def shortened(words: str, letters: int) -> str:
    return words if len(words) <= letters else words[: letters - 1] + "\N{HORIZONTAL ELLIPSIS}"
