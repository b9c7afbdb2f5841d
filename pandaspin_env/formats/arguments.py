"""Checking one argument: a number, a word, a seed, an edition or an array."""

import operator
import os
import secrets
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..errors import SettingError, shown, unknown
from ..typing import Bytes, FilePath
from .editions import Edition

SEEDS = 2**63


def as_edition(edition: Edition | FilePath | None) -> Edition:
    if edition is None:
        return Edition.house()
    if isinstance(edition, str | os.PathLike):
        return Edition.load(edition)
    if not isinstance(edition, Edition):
        raise SettingError(f"edition must be an Edition or a file's path, not {shown(edition)}")
    return edition


def as_seed(seed: int | None) -> int:
    """A seed that the engine can hold. None takes one from the operating system."""
    if type(seed) is int and seed >= 0:  # a search may ask for millions
        return seed % SEEDS
    return secrets.randbelow(SEEDS) if seed is None else whole("seed", seed, 0) % SEEDS


def whole(name: str, value: Any, low: int, high: int | None = None) -> int:
    try:
        number = operator.index(value)
    except TypeError:
        number = low - 1
    if number < low or (high is not None and number > high) or value is True or value is False:
        limits = f"of at least {low}" if high is None else f"from {low} to {high}"
        raise SettingError(f"{name} must be a whole number {limits}, not {shown(value)}")
    return number


def choice(name: str, value: Any, words: Sequence[str]) -> int:
    """The place of a word among those allowed, whatever its letter case."""
    word = value.strip().lower() if isinstance(value, str) else None
    if word is None or word not in words:
        raise SettingError(unknown(name, value, words))
    return words.index(word)


def as_int8_rows(name: str, value: Any, size: int) -> Bytes:
    """One row of whole numbers or several, in any dtype, as a new int8 array [rows, size]."""
    try:
        numbers = np.asarray(value)
    except (ValueError, TypeError, RuntimeError) as error:
        raise SettingError(f"{name} must be an array of numbers: {error}") from None
    if numbers.dtype.kind not in "biuf" or numbers.ndim > 2 or numbers.shape[-1:] != (size,):
        raise SettingError(
            f"{name} is {size} numbers, or a batch of such rows, "
            f"not {numbers.dtype} of shape {numbers.shape}"
        )
    with np.errstate(invalid="ignore"):
        rows = np.array(numbers, np.int8, ndmin=2, order="C")
    if numbers.dtype != np.int8 and (rows != numbers).any():
        raise SettingError(f"{name} holds small whole numbers: give it unscaled, as it was given")
    return rows
