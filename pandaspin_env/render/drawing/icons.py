"""The suits' and symbols' icons, each drawn in a square of 24. A suit has a shape of its own."""

from .svg import INK, WHITE, placed, tag

SIZE = 24
SUIT_COLOURS = {
    "fire": "#c93a22",
    "earth": "#96610f",
    "wood": "#23793f",
    "water": "#126fae",
    "metal": "#5b6172",
}

_FLAME = (
    "M11 0c5 3 5 7 4.5 10.5C17.5 10 19 8 19 6c5 7 3 17-7 17S0 15 4.5 8"
    "c.5 2.5 1.5 3.5 3 4.5C7 7 12 6 11 0zM12 14c-5 4-3 7 0 7s5-3 0-7z"
)
_WAVE = "q2.75-3.5 5.5 0t5.5 0 5.5 0 5.5 0v3.6q-2.75 3.5-5.5 0t-5.5 0-5.5 0-5.5 0z"
_SUITS = {
    "fire": _FLAME,
    "earth": "M0 21 9 3l5.2 10L17 9l7 12z",
    "wood": "M12 1l7 9h-3l6 8h-8v5h-4v-5H2l6-8H5z",
    "water": f"M1 3.5{_WAVE}M1 10.2{_WAVE}M1 17{_WAVE}",
    "metal": "M12 1.5a10.5 10.5 0 1 0 0 21 10.5 10.5 0 0 0 0-21zM8 8h8v8H8z",
}
_BAMBOO = "M7 2h5v6H7zM7 9h5v6H7zM7 16h5v6H7zM12.5 9q2-6 9-5-2 6-9 5zM12.5 15q4-4 9-1-4 4-9 1z"
_DROP = "M12 1c3 5 7.5 9 7.5 14a7.5 7.5 0 0 1-15 0c0-5 4.5-9 7.5-14z"
_SPIN = "M19.5 14a8 8 0 1 1-2.5-8M18 1v6h-6"
_EYE = "M1 12q11-14 22 0-11 14-22 0zM12 10a2 2 0 1 0 0 4 2 2 0 0 0 0-4z"

_PANDA = "".join(
    [
        *(tag("circle", cx=x, cy=5.5, r=4.2, fill=INK) for x in (4.5, 19.5)),
        tag("ellipse", cx=12, cy=13, rx=10, ry=9, fill=WHITE, stroke=INK, stroke_width=1.2),
        *(tag("ellipse", cx=x, cy=12.3, rx=2.6, ry=3.1, fill=INK) for x in (7.8, 16.2)),
        tag("ellipse", cx=12, cy=17.3, rx=2, ry=1.4, fill=INK),
    ]
)
_SYMBOLS = {
    "bamboo": tag("path", d=_BAMBOO, fill=SUIT_COLOURS["wood"]),
    "panda": _PANDA,
    "fire": tag("path", d=_FLAME, fill=SUIT_COLOURS["fire"], fill_rule="evenodd"),
    "water": tag("path", d=_DROP, fill=SUIT_COLOURS["water"]),
}


def suit_icon(suit: str, x: float, y: float, size: float, colour: str) -> str:
    return placed(x, y, size / SIZE, tag("path", d=_SUITS[suit], fill=colour, fill_rule="evenodd"))


def symbol_icon(symbol: str, x: float, y: float, size: float) -> str:
    """On a white disc, which tells a symbol from a suit."""
    disc = tag("circle", cx=12, cy=12, r=12, fill=WHITE)
    return placed(x, y, size / SIZE, disc, placed(3, 2.7, 0.75, _SYMBOLS[symbol]))


def spin_icon(x: float, y: float, size: float, colour: str) -> str:
    return _outline(_SPIN, x, y, size, colour)


def eye_icon(x: float, y: float, size: float, colour: str) -> str:
    return _outline(_EYE, x, y, size, colour)


def _outline(path: str, x: float, y: float, size: float, colour: str) -> str:
    line = tag("path", d=path, fill="none", stroke=colour, stroke_width=3, stroke_linecap="round")
    return placed(x, y, size / SIZE, line)
