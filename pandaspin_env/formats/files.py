"""Reading a user's text file however it was saved."""

import codecs
import gzip
import io
import zlib
from itertools import chain
from pathlib import Path

from ..errors import PandaSpinError
from ..typing import FilePath

MAX_DEPTH = 32
TOO_DEEP = f"is nested deeper than the limit of {MAX_DEPTH} levels"

_GZIP = b"\x1f\x8b"
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


class UnreadableError(PandaSpinError):
    """The readers raise this again as their own error."""


def read_text(path: FilePath, limit: int) -> str:
    """The text of a file, gzipped or not, of at most `limit` bytes, with plain line ends."""
    try:
        with Path(path).open("rb") as file:
            data = file.read(limit + 1)
        if data.startswith(_GZIP) and len(data) <= limit:
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(limit + 1)
    except (OSError, EOFError, TypeError, ValueError, zlib.error) as error:
        raise UnreadableError(f"cannot be read: {getattr(error, 'strerror', 0) or error}") from None
    if len(data) > limit:
        raise UnreadableError(f"is larger than the limit of {limit:,} bytes")
    text = _decode(data).replace("\r\n", "\n").replace("\r", "\n")
    # Joined files have a byte-order mark at each seam, and DOS tools end a file with Ctrl-Z.
    return text.replace("\ufeff", "").rstrip("\x1a")


def check_depth(data: object) -> None:
    """Refuse parsed JSON or TOML with more than MAX_DEPTH levels of lists and tables."""
    level = [data] if isinstance(data, list | dict) else []
    for _ in range(MAX_DEPTH):
        children = (parent.values() if isinstance(parent, dict) else parent for parent in level)
        level = [child for child in chain.from_iterable(children) if type(child) in (list, dict)]
        if not level:
            return
    raise UnreadableError(TOO_DEEP)


def _decode(data: bytes) -> str:
    encoding = next((name for mark, name in _MARKS if data.startswith(mark)), None)
    if encoding is None and 0 in data[:2]:
        encoding = "utf-16-le" if data[0] else "utf-16-be"
    for attempt in [encoding] if encoding else ["utf-8", "cp1252"]:
        try:
            return data.decode(attempt)
        except UnicodeDecodeError:
            continue
    raise UnreadableError("is not text; save it as UTF-8")
