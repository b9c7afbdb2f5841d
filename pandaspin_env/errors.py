"""The errors that bad input raises, and the wording that they share."""

import reprlib
from collections.abc import Iterable
from difflib import get_close_matches


class PandaSpinError(ValueError):
    """Bad input. Nothing was changed."""


class SettingError(PandaSpinError):
    """A setting or an argument is not one of those allowed."""


class MalformedMoveError(PandaSpinError):
    """The text is not a move in any position."""


class IllegalMoveError(PandaSpinError):
    """The move or action is not legal in this position."""


class RecordError(PandaSpinError):
    """The record does not describe a game."""


class EditionError(PandaSpinError):
    """The edition cannot be played. `problems` lists every fault, each with its place."""

    def __init__(self, source: str, problems: Iterable[str] = ()) -> None:
        self.problems = tuple(problems)
        super().__init__(source, self.problems)

    def __str__(self) -> str:
        return "\n  ".join([f"{self.args[0]} is not a valid edition:", *self.problems])


_short = reprlib.Repr()
_short.maxstring = _short.maxother = 80


def shown(value: object) -> str:
    """A user's value for a message: quoted, with control characters escaped, and short."""
    try:
        return _short.repr(value)
    except ValueError:  # Python refuses to print a number of thousands of digits
        return "a huge number"


def unknown(what: str, word: object, words: Iterable[str]) -> str:
    """Say that a word is not among those allowed, with the nearest that is."""
    choices = {choice.lower(): choice for choice in words}
    near = get_close_matches(word.strip()[:80].lower(), choices, 1) if isinstance(word, str) else []
    if near:
        return f"unknown {what} {shown(word)}; did you mean {choices[near[0]]!r}?"
    return f"unknown {what} {shown(word)}; expected one of {listed(choices.values())}"


def other_format(found: object, known: int) -> str:
    return f"the format is {shown(found)}, but this version of pandaspin reads format {known}"


def listed(items: Iterable[object], most: int = 20) -> str:
    words = [str(item) for item in items]
    more = f" and {len(words) - most} more" if len(words) > most else ""
    return ", ".join(words[:most]) + more
