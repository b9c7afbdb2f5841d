"""Fixed-size records of plain numbers, declared as classes.

Python holds a record as a flat byte array, the cheapest thing to copy and to pass to numba.
`primitives.opened` gives those bytes their names, in Python and in kernels alike.
"""

import struct
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar, cast

import numpy as np

from pandaspin_env.typing import Bytes


@dataclass(frozen=True)
class Field:
    """One named part of a record. `low`, `high` and `meaning` describe an observation's fields."""

    shape: tuple[int, ...] = ()
    dtype: type = np.int64
    low: int = 0
    high: int = 1
    meaning: str = ""


def array(*shape: int, dtype: type = np.int64) -> Any:
    """Declare an array field. A field declared with no value is one int64."""
    return Field(shape, dtype)


class Layout(type):
    """The type of the record classes, by which numba recognises them."""


class Record(metaclass=Layout):
    """Base of the layouts. Each annotation of a subclass is a field, after those of its parent."""

    fields: ClassVar[dict[str, Field]] = {}
    dtype: ClassVar[np.dtype[Any]]
    nbytes: ClassVar[int]

    def __init__(self, data: Bytes) -> None:
        self.data = data

    def __init_subclass__(cls) -> None:
        own = {name: getattr(cls, name, Field()) for name in cls.__annotations__}
        cls.fields = cls.fields | own
        parts = [(name, field.dtype, field.shape) for name, field in cls.fields.items()]
        cls.dtype = np.dtype(parts, align=True)
        cls.nbytes = cls.dtype.itemsize
        for name, field in own.items():
            setattr(cls, name, _accessor(field, cls.place(name).start))

    @classmethod
    def place(cls, name: str) -> slice:
        """Which bytes hold a field."""
        dtype, offset, *_ = cast(Any, cls.dtype.fields)[name]
        return slice(offset, offset + dtype.itemsize)

    @classmethod
    def reader(cls, *names: str) -> Callable[[Any], tuple[Any, ...]]:
        """The quickest way for Python to read some int64 fields, named in the record's order."""
        pattern, end = "=", 0
        for name in names:
            place = cls.place(name)
            pattern += f"{place.start - end}xq"
            end = place.stop
        return struct.Struct(pattern).unpack_from

    @classmethod
    def bounds(cls) -> tuple[Bytes, Bytes]:
        """The lowest and the highest value of each byte, for a record of int8 fields."""
        low, high = cls.zeros(), cls.zeros()
        for name, field in cls.fields.items():
            low[cls.place(name)], high[cls.place(name)] = field.low, field.high
        return low, high

    @classmethod
    def zeros(cls, *count: int) -> Bytes:
        """The bytes of one zeroed record, or a row for each of `count`."""
        return np.zeros((*count, cls.nbytes), np.int8)


def _accessor(field: Field, offset: int) -> property:
    """How Python reads and writes a field: ten times as fast as through numpy's own records."""
    if field.shape:
        return property(lambda record: np.ndarray(field.shape, field.dtype, record.data, offset))
    number = struct.Struct(np.dtype(field.dtype).char)
    return property(
        lambda record: number.unpack_from(record.data, offset)[0],
        lambda record, value: number.pack_into(record.data, offset, int(value)),
    )
