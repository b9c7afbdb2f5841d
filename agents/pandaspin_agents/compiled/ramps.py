"""The ramps of int8 rows, written out in full for a processor with matrix instructions."""

from pandaspin_env.engine.jit.compiler import entry
from pandaspin_env.engine.jit.primitives import unsigned
from pandaspin_env.typing import Array, Bytes

from .layers.sparse import byte


@entry
def look_up(rows: Bytes, fields: Array, table: Array, inputs: Array) -> None:
    """`table` is [the value's byte, input], and `fields` has the field that each input reads."""
    for row in range(len(rows)):
        for index in range(len(fields)):
            inputs[row, index] = table[byte(rows[row, unsigned(fields[index])]), index]
