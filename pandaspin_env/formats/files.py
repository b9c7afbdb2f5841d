"""Reading a user's text file however it was saved."""

import gzip
import io
import json
import zlib
from itertools import chain
from pathlib import Path

import charset_normalizer

from ..errors import PandaSpinError
from ..typing import FilePath

MAX_DEPTH = 32
TOO_DEEP = f"is nested deeper than the limit of {MAX_DEPTH} levels"

_GZIP = b"\x1f\x8b"


class UnreadableError(PandaSpinError):
    """A file cannot be read. Each reader raises this again as its own error, with the path."""


def read_text(path: FilePath, limit: int) -> str:
    """Read a text file in UTF-8, UTF-16, UTF-32 or Windows-1252, gzipped or not.

    Args:
        path: The file.
        limit: The most bytes that it may hold, once unzipped.

    Returns:
        The text, with plain line ends and no byte-order marks.

    Raises:
        UnreadableError: The file cannot be opened, is too large, or is not text.
    """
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
    # The first bytes tell the Unicode encodings apart exactly. Left to judge by how natural the
    # text looks, charset_normalizer misreads short files and some UTF-8, so it gets no sample.
    encodings = [json.detect_encoding(data).removesuffix("-sig"), "cp1252"]
    text = charset_normalizer.from_bytes(
        data, steps=1, chunk_size=0, cp_isolation=encodings, preemptive_behaviour=False
    ).best()
    if text is None:
        raise UnreadableError("is not text; save it as UTF-8")
    return str(text)
