"""The table as SVG."""

from html import escape

from .text import table_text
from .views import View


def table_svg(view: View) -> str:
    lines = table_text(view).splitlines()
    rows = "".join(f'<text y="{16 * n}">{escape(line)}</text>' for n, line in enumerate(lines, 1))
    return f'<svg xmlns="http://www.w3.org/2000/svg" width="900" height="400">{rows}</svg>'
