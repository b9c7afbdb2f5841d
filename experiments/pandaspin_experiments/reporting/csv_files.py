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
    flat = [{key: _cell(value) for key, value in as_columns(row).items()} for row in rows]
    text = io.StringIO()
    writer = csv.DictWriter(text, list({key: None for cells in flat for key in cells}))
    writer.writeheader()
    writer.writerows(flat)
    return text.getvalue()


def _cell(value: Any) -> Any:
    value = " ".join(map(str, value)) if isinstance(value, list) else value
    # A spreadsheet would run such a name as a formula.
    return f"'{value}" if isinstance(value, str) and re.match(r"[=+\-@\t\r]", value) else value
