"""A first layer that does arithmetic only for the fields that are not zero.

Few of a row's fields are set, and a move changes few of those in its hand. So a move's layer is
its hand's, updated, as in chess's NNUE. A field's value adds one row of `vectors`, times an amount:
`terms[field, value]` holds both. A width that is a multiple of BLOCK is quickest.
"""

import numpy as np

from pandaspin_env.engine.jit.compiler import entry, kernel
from pandaspin_env.engine.jit.layout import Record, array
from pandaspin_env.engine.jit.primitives import WORD, bits, blank, differences, unsigned
from pandaspin_env.engine.jit.vectors import BLOCK, gather_block, scatter_block
from pandaspin_env.typing import Array, Bytes

TERM = np.dtype([("vector", np.uint32), ("amount", np.float32)])
MAX_FIELDS = 1024


class Changes(Record):
    """The terms by which one row differs from its base."""

    vectors: Array = array(2 * MAX_FIELDS, dtype=np.uint32)
    amounts: Array = array(2 * MAX_FIELDS, dtype=np.float32)


@entry
def add_products(
    rows: Bytes,
    bases: Bytes,
    owners: Array,
    terms: Array,
    vectors: Array,
    starts: Array,
    sums: Array,
) -> None:
    """For each row: its owner's start, plus its own terms, less those of its owner's base."""
    changes = blank(Changes)
    chosen, amounts, width = changes.vectors, changes.amounts, sums.shape[1]
    for row in range(len(rows)):
        total, start = sums[row], starts[owners[row]]
        for unit in range(width):
            total[unit] = start[unit]
        count = find_changes(rows[row], bases[owners[row]], terms, changes)
        for first in range(0, width - BLOCK + 1, BLOCK):
            gather_block(total, vectors, chosen, amounts, count, first)
        for unit in range(width - width % BLOCK, width):
            for place in range(count):
                total[unit] += amounts[place] * vectors[chosen[place], unit]


@entry
def add_gradients(
    rows: Bytes,
    bases: Bytes,
    owners: Array,
    terms: Array,
    of_sums: Array,
    of_vectors: Array,
    of_starts: Array,
) -> None:
    """The gradients of `add_products`' vectors and starts, from that of its sums."""
    changes = blank(Changes)
    chosen, amounts, width = changes.vectors, changes.amounts, of_sums.shape[1]
    for row in range(len(rows)):
        gradient, of_start = of_sums[row], of_starts[owners[row]]
        for unit in range(width):
            of_start[unit] += gradient[unit]
        count = find_changes(rows[row], bases[owners[row]], terms, changes)
        for first in range(0, width - BLOCK + 1, BLOCK):
            scatter_block(gradient, of_vectors, chosen, amounts, count, first)
        for unit in range(width - width % BLOCK, width):
            for place in range(count):
                of_vectors[chosen[place], unit] += amounts[place] * gradient[unit]


@kernel
def find_changes(row: Bytes, base: Bytes, terms: Array, changes: Changes) -> int:
    """Return how many there are. The base is as long as the row, which is at least WORD."""
    count = 0
    for first in range(0, len(row), WORD):
        start = min(first, len(row) - WORD)  # the last two may overlap
        for bit in bits(unsigned(differences(row, base, start)) >> unsigned(first - start)):
            field = unsigned(first + bit)
            count = add_term(terms, field, row[field], 1, count, changes)
            count = add_term(terms, field, base[field], -1, count, changes)
    return count


@kernel
def add_term(terms: Array, field: int, value: int, sign: int, count: int, changes: Changes) -> int:
    """Which terms are zero is random, so this moves a cursor where it might branch."""
    term = terms[field, unsigned(value) & unsigned(0xFF)]
    changes.vectors[unsigned(count)] = term["vector"]
    changes.amounts[unsigned(count)] = np.float32(sign) * term["amount"]
    return count + (term["amount"] != 0)
