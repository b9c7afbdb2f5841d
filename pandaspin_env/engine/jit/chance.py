"""Random streams. A stream is one word of an array, stepped by SplitMix64 (Steele et al., 2014)."""

from pandaspin_env.typing import Array

from .compiler import kernel
from .primitives import bits, ones, signed, unsigned


@kernel
def random_word(stream: Array) -> int:
    stream[0] = unsigned(unsigned(stream[0]) + unsigned(0x9E3779B97F4A7C15))
    return scramble(stream[0])


@kernel
def scramble(seed: int) -> int:
    word = unsigned(seed)
    word = unsigned((word ^ word >> unsigned(30)) * unsigned(0xBF58476D1CE4E5B9))
    word = unsigned((word ^ word >> unsigned(27)) * unsigned(0x94D049BB133111EB))
    return word ^ word >> unsigned(31)


@kernel
def next_seed(seed: int) -> int:
    """The seed of the game that follows this one in a series."""
    return signed(scramble(~seed) >> unsigned(1))


@kernel
def below(stream: Array, limit: int) -> int:
    """A whole number from 0 to `limit` - 1. For limits up to 1024; the bias is negligible."""
    return signed((random_word(stream) >> unsigned(10)) * unsigned(limit) >> unsigned(54))


@kernel
def random_bit(stream: Array, mask: int) -> int:
    """The position of one of the mask's set bits."""
    index = below(stream, ones(mask))
    for bit in bits(mask):
        if index == 0:
            return bit
        index -= 1
    return -1


@kernel
def shuffle(stream: Array, items: Array, start: int, stop: int) -> None:
    for index in range(stop - 1, start, -1):
        other = start + below(stream, index - start + 1)
        items[index], items[other] = items[other], items[index]
