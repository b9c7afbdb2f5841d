"""Rows of results as CSV."""

import csv
import io
import re
from collections.abc import Mapping, Sequence
from typing import Any

from .estimates import Estimate


def as_columns(row: Mapping[str, Any]) -> dict[str, Any]:
    """A row in which each estimate takes three columns: `NAME`, `NAME_low` and `NAME_high`."""
    cells: dict[str, Any] = {}
    for key, value in row.items():
        if isinstance(value, Estimate):
            cells |= {key: value.mean, f"{key}_low": value.low, f"{key}_high": value.high}
        else:
            cells[key] = value
    return cells


def as_csv(rows: Sequence[Mapping[str, Any]]) -> str:
    """The text of a CSV file, with a heading."""
    flat = [as_columns(row) for row in rows]
    heading = list({key: None for cells in flat for key in cells})
    text = io.StringIO()
    lines: list[list[Any]] = [heading, *([cells.get(key) for key in heading] for cells in flat)]
    csv.writer(text).writerows(map(as_cell, line) for line in lines)
    return text.getvalue()


def as_cell(value: Any) -> Any:
    value = " ".join(map(str, value)) if isinstance(value, list) else value
    # A spreadsheet would run such a name as a formula.
    formula = isinstance(value, str) and re.match(r"\s*[=+\-@\t\r]", value)
    return f"'{value}" if formula else value
