"""Keys, words, numbers and switches in the ways that people type them into a file."""

import re
import unicodedata
from typing import Any

import numpy as np

_NUMBERS = (int, float, np.integer)
_LARGEST = 10**9


def as_key(written: object) -> str:
    """`Hand Size` and `hand-size` are `hand_size`."""
    return re.sub(r"[-\s]+", "_", as_word(written))


def as_word(written: object) -> str:
    """Text or a whole number as lower-case text. Anything else is empty."""
    if isinstance(written, str):
        return unicodedata.normalize("NFKC", written).strip().lower()
    number = as_number(written)
    return "" if number is None else str(number)


def as_number(written: Any) -> int | None:
    """A whole number written as 7, 7.0 or "7"; or None."""
    if isinstance(written, str):
        number = re.fullmatch(r"([-+]?[0-9]{1,9})(\.0*)?", written.strip())
        return int(number[1]) if number else None
    if isinstance(written, bool) or not isinstance(written, _NUMBERS):
        return None
    return int(written) if -_LARGEST < written < _LARGEST and written == int(written) else None


def as_switch(written: object) -> bool | None:
    """True or false, as such or as text; or None."""
    if isinstance(written, bool):
        return written
    return {"true": True, "false": False}.get(as_word(written))
