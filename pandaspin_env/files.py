"""Reading a user's text file however it was saved."""

import codecs
import gzip
import os
import zlib
from pathlib import Path

from .errors import PandaSpinError

FilePath = str | os.PathLike[str]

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
            stream = gzip.GzipFile(fileobj=file) if file.peek(2).startswith(_GZIP) else file
            data = stream.read(limit + 1)
    except (OSError, EOFError, ValueError, zlib.error) as error:
        raise UnreadableError(f"cannot be read: {getattr(error, 'strerror', 0) or error}") from None
    if len(data) > limit:
        raise UnreadableError(f"is larger than the limit of {limit:,} bytes")
    text = _decode(data).replace("\r\n", "\n").replace("\r", "\n")
    # Joined files have a byte-order mark at each seam, and DOS tools end a file with Ctrl-Z.
    return text.replace("\ufeff", "").rstrip("\x1a")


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
