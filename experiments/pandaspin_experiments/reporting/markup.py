"""Tables as plain text, Markdown and LaTeX, in which a user's text stays text."""

import html
import re
from collections.abc import Iterable

_LATEX_WORDS = {
    "\\": "textbackslash",
    "~": "textasciitilde",
    "^": "textasciicircum",
    "<": "textless",
    ">": "textgreater",
    "|": "textbar",
    "`": "textasciigrave",
    "'": "textquotesingle",
}


def printable(text: str) -> str:
    """The text with its control characters and undecodable bytes written as escapes."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)


def text_table(rows: Iterable[Iterable[str]], indent: str = "") -> str:
    """Columns of plain text, for a terminal."""
    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join(indent + "  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)


def markdown_table(rows: Iterable[Iterable[object]], *, aligned: bool = False) -> str:
    """A table whose first row is its heading. Each line ends with a newline.

    Args:
        rows: The cells, as Markdown. Put a user's text through `markdown_text` first.
        aligned: Pad the columns, for reading in a terminal.
    """
    lines = [[str(cell) for cell in row] for row in rows]
    lines[1:1] = [["---"] * len(heading) for heading in lines[:1]]
    widths = [max(map(len, column)) * aligned for column in zip(*lines, strict=True)]
    return "".join(f"| {' | '.join(map(str.ljust, line, widths))} |\n" for line in lines)


def markdown_text(text: str) -> str:
    """Markdown that shows this text as it is."""
    text = re.sub(r"[\\|*_`\[\]$~]", r"\\\g<0>", html.escape(printable(text), quote=False))
    # At the start of a paragraph, these would begin a heading or a list.
    return re.sub(r"^( *\d*)([#+\-.)])(?=#|$| )", r"\1\\\2", text)


def latex_table(rows: Iterable[Iterable[str]]) -> str:
    """A `tabular` of plain text, whose first row is its heading and first column its names."""
    cells = [[latex_text(cell) for cell in row] for row in rows]
    heading, *body = (" & ".join(row) + r" \\" for row in cells)
    opening = rf"\begin{{tabular}}{{l{'r' * (len(cells[0]) - 1)}}}"
    return "\n".join([opening, r"\hline", heading, r"\hline", *body, r"\hline", "\\end{tabular}\n"])


def latex_text(text: str) -> str:
    """LaTeX that shows this text as it is."""

    def escaped(found: re.Match[str]) -> str:
        if found[0] in _LATEX_WORDS:
            return f"\\{_LATEX_WORDS[found[0]]}{{}}"
        # After a row's `\\`, a `[` or a `*` would be read as its option. Two hyphens would join.
        return {"[": "{[}", "]": "{]}", "*": "{*}", "-": "-{}"}.get(found[0], f"\\{found[0]}")

    return re.sub(r"[\\~^<>|`'&%$#_{}\[\]*]|-(?=-)", escaped, printable(text))
