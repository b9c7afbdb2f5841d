"""Reading an edition's TOML as people type it."""

import re
import tomllib
from typing import Any

from ..errors import shown
from .files import TOO_DEEP, UnreadableError, check_depth

MAX_LINE = 2000  # the TOML reader is quadratic in a dotted key's depth

# What word processors make of quotes and spaces.
_LOOKALIKES = {0x201C: '"', 0x201D: '"', 0x201E: '"', 0x2018: "'", 0x2019: "'", 0xA0: " "}
_WORDS = r"\w[\w.-]*(?: +[\w.-]+)*"
# A string or a comment; or else a value that is bare words, or a list of them.
_KEPT_OR_VALUE = re.compile(rf"""(?P<kept>"[^"\n]*"|'[^'\n]*'|#.*)|= *(?:{_WORDS}|\[[\w\s,-]*\])""")
_NAME = re.compile(r"""(?im)^ *["']?name["']? *= *(["'])(?P<name>.*?)\1 *(?:#.*)?$""")


def parse(text: str) -> dict[str, Any]:
    """The data in an edition's text, still unchecked."""
    lines = text.split("\n")
    for number, line in enumerate(lines, 1):
        if len(line) > MAX_LINE:
            raise UnreadableError(f"has over {MAX_LINE:,} characters in line {number}")
    try:
        try:
            data = tomllib.loads(text)
        except tomllib.TOMLDecodeError:
            data = tomllib.loads(_as_toml(text))
    except tomllib.TOMLDecodeError as error:
        place = re.search(r"\(at line (\d+), column \d+\)$", str(error))
        quote = f": {shown(lines[int(place[1]) - 1].strip())}" if place else ""
        raise UnreadableError(f"is not TOML: {error}{quote}") from None
    except RecursionError:
        raise UnreadableError(TOO_DEEP) from None
    check_depth(data)
    return data


def straightened(text: str) -> str:
    """The text with plain quotes and spaces. Every character keeps its place."""
    return text.translate(_LOOKALIKES).expandtabs(1)


def _as_toml(text: str) -> str:
    """Mend what people type that TOML forbids: curly quotes, and bare words as `K` or `False`."""

    def mend(match: re.Match[str]) -> str:
        if match["kept"]:
            return match["kept"]
        return re.sub(_WORDS, r'"\g<0>"', match[0])

    plain = straightened(text)
    if found := _NAME.search(plain):  # the name is the user's own text, so it stays as typed
        start, end = found.span("name")
        plain = plain[:start] + text[start:end].expandtabs(1) + plain[end:]
    return _KEPT_OR_VALUE.sub(mend, plain)
