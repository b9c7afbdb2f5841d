"""The table as SVG. The design is this project's own."""

from .table import table_svg

__all__ = ["table_svg"]
