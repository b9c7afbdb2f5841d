"""Files of records: one object, a list of them, or one a line; gzipped or not."""

import json
import re
from typing import Any

from .errors import RecordError
from .files import FilePath, UnreadableError, read_text

MAX_BYTES = 128 * 1024 * 1024
_SPACE = re.compile(r"\s*")


def load_records(path: FilePath) -> list[dict[str, Any]]:
    """The records in a file, for `Game.from_record`, which checks them."""
    try:
        text = read_text(path, MAX_BYTES)
    except UnreadableError as error:
        raise RecordError(f"{path} {error}") from None
    decoder = json.JSONDecoder(object_pairs_hook=_without_repeats)
    records: list[dict[str, Any]] = []
    position = _skip_space(text, 0)
    while position < len(text):
        try:
            value, position = decoder.raw_decode(text, position)
        except RecursionError:
            raise RecordError(f"{path} is nested too deeply") from None
        except ValueError as error:
            raise RecordError(f"{path} is not JSON: {error}") from None
        for record in value if isinstance(value, list) else [value]:
            if not isinstance(record, dict) or not record:
                raise RecordError(f"{path}: entry {len(records) + 1} is not a record")
            records.append(record)
        position = _skip_space(text, position)
    if not records:
        raise RecordError(f"{path} holds no record")
    return records


def _skip_space(text: str, position: int) -> int:
    space = _SPACE.match(text, position)
    return space.end() if space else position


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """json would keep the last of two equal keys, and silently lose a round's moves."""
    entries: dict[str, Any] = {}
    for key, value in pairs:
        if key in entries:
            raise ValueError(f"the key {key[:80]!r} is given twice in one object")
        entries[key] = value
    return entries
