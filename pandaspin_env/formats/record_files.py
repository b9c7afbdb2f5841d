"""Files of records: one object, a list of them, or one a line; gzipped or not."""

import json
import re
from collections.abc import Iterator
from typing import Any

from ..errors import RecordError, shown
from ..typing import FilePath
from .files import TOO_DEEP, UnreadableError, check_depth, read_text

MAX_BYTES = 128 * 1024 * 1024
MAX_BRACKETS = 2_000_000  # parsed, each list or object takes thirty times its least size as text
_NOT_SPACE = re.compile(r"\S")


def load_records(path: FilePath) -> list[dict[str, Any]]:
    """Read the records in a file.

    Args:
        path: A JSON file with one record, a list of them, or one a line. It may be gzipped.

    Returns:
        The records, in order, for `Game.from_record`, which checks them.

    Raises:
        RecordError: The file cannot be read, is past a limit, or holds anything but JSON objects.
    """
    records: list[dict[str, Any]] = []
    try:
        for value in json_values(read_text(path, MAX_BYTES)):
            records += value if isinstance(value, list) else [value]
    except UnreadableError as error:
        raise RecordError(f"{path} {error}") from None
    if not records:
        raise RecordError(f"{path} holds no record")
    for number, record in enumerate(records, 1):
        if not isinstance(record, dict):
            raise RecordError(f"{path}: entry {number} is not a record, but {shown(record)}")
    return records


def json_values(text: str, what: str = "record") -> Iterator[Any]:
    """Parse the JSON objects and lists that follow each other in a text.

    Args:
        text: The text.
        what: What an error calls each object.

    Raises:
        UnreadableError: The text is not that, is past a limit, or gives a key twice.
    """
    if text.count("[") + text.count("{") > MAX_BRACKETS:
        raise UnreadableError(f"has more than the limit of {MAX_BRACKETS:,} lists and objects")
    decoder = json.JSONDecoder(object_pairs_hook=_without_repeats)
    end = 0
    while start := _NOT_SPACE.search(text, end):
        try:
            if start[0] not in "{[":
                raise json.JSONDecodeError(f"Expecting a {what}", text, start.start())
            value, end = decoder.raw_decode(text, start.start())
        except RecursionError:
            raise UnreadableError(TOO_DEEP) from None
        except ValueError as error:
            raise UnreadableError(f"is not JSON {what}s: {error}") from None
        check_depth(value)
        yield value


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """json would keep the last of two equal keys, and silently lose a round's moves."""
    entries: dict[str, Any] = {}
    for key, value in pairs:
        if key in entries:
            raise ValueError(f"the key {key[:80]!r} is given twice in one object")
        entries[key] = value
    return entries
