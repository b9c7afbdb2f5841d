"""The few operations that numba lacks. Each is plain Python, followed by its machine code.

Nothing here knows the game.
"""

from collections.abc import Iterator, Sequence
from typing import Any, TypeVar

import numpy as np
from llvmlite import ir
from numba import from_dtype, types
from numba.core import cgutils
from numba.core.imputils import RefType, iternext_impl
from numba.extending import lower_builtin, models, register_model, type_callable, typeof_impl

from pandaspin_env.typing import Array, Bytes

from .layout import Layout, Record

AnyRecord = TypeVar("AnyRecord", bound=Record)
WORD = 64
VECTOR = 32  # bytes
CACHE_LINE = 64
_ONES = (1 << WORD) - 1


signed: Any = np.int64


def unsigned(number: Any) -> Any:
    """The number as 64 unsigned bits, on which arithmetic may wrap."""
    return int(number) & _ONES


def ones(word: int) -> int:
    """How many bits of a word are set."""
    return unsigned(word).bit_count()


def bits(word: int) -> Iterator[int]:
    """The positions of a word's set bits, lowest first."""
    return each((word, 0))


def each(words: Sequence[int] | Array) -> Iterator[int]:
    """The members of a set held in two words, lowest first, as they are when the loop begins."""
    members = unsigned(words[0]) | unsigned(words[1]) << WORD
    return (index for index in range(members.bit_length()) if members >> index & 1)


def each_downward(words: Sequence[int] | Array) -> Iterator[int]:
    """As `each`, highest first."""
    return reversed(list(each(words)))


def opened(data: Bytes, layout: type[AnyRecord]) -> AnyRecord:
    """The record that these bytes begin with. Writing to it writes to them."""
    return layout(data)


def blank(layout: type[AnyRecord]) -> AnyRecord:
    """A zeroed record. In a kernel it lives on the stack, so it must not be returned."""
    return opened(layout.zeros(), layout)


def copy_record(source: AnyRecord, target: AnyRecord) -> None:
    """Copy the fields that two records share: one's layout is the other's, or its parent."""
    size = min(source.nbytes, target.nbytes)
    target.data[:size] = source.data[:size]


def wipe(data: Bytes, size: int) -> None:
    """Zero the first bytes. Given a constant size, this is a few wide stores."""
    data[:size] = 0


def mark(words: Sequence[int] | Array, flags: Bytes) -> None:
    """Write a set as a record's field of flags, in a few vector instructions."""
    flags[:] = [int(words[index // WORD]) >> index % WORD & 1 for index in range(len(flags))]


def differences(one: Bytes, other: Bytes, start: int) -> int:
    """A bit for each of the WORD bytes from `start` in which two arrays differ."""
    unequal = one[start : start + WORD] != other[start : start + WORD]
    return int.from_bytes(np.packbits(unequal, bitorder="little"), "little")


def prefetch(data: Bytes, size: int) -> None:
    """Have the processor fetch the first bytes, which are about to be written."""


@typeof_impl.register(Layout)
def _type_of_layout(value: type[Record], context: Any) -> Any:
    return types.TypeRef(from_dtype(value.dtype))


class _Members(types.SimpleIteratorType):
    """The iterator of `bits` and `each`: the bits still to come, as one integer."""

    def __init__(self, width: int, downward: bool = False) -> None:
        self.integer, self.downward = ir.IntType(width), downward
        super().__init__(f"members({width}, {downward})", types.int64)


@register_model(_Members)
class _MembersModel(models.PrimitiveModel):
    def __init__(self, manager: Any, members: _Members) -> None:
        super().__init__(manager, members, members.integer.as_pointer())


type_callable(unsigned)(lambda _: lambda number: types.uint64)
type_callable(ones)(lambda _: lambda word: types.int64)
type_callable(bits)(lambda _: lambda word: _Members(WORD))
type_callable(each)(lambda _: lambda words: _Members(2 * WORD))
type_callable(each_downward)(lambda _: lambda words: _Members(2 * WORD, downward=True))
type_callable(wipe)(lambda _: lambda data, size: types.none)
type_callable(mark)(lambda _: lambda words, flags: types.none)
type_callable(differences)(lambda _: lambda one, other, start: types.uint64)
type_callable(prefetch)(lambda _: lambda data, size: types.none)
type_callable(opened)(lambda _: lambda data, layout: layout.instance_type)
type_callable(blank)(lambda _: lambda layout: layout.instance_type)
type_callable(copy_record)(lambda _: lambda source, target: types.none)


@lower_builtin(unsigned, types.Integer)
def _unsigned(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return context.cast(builder, args[0], signature.args[0], types.uint64)


@lower_builtin(ones, types.Integer)
def _ones(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.ctpop(_unsigned(context, builder, signature, args))


@lower_builtin(bits, types.Integer)
def _bits(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return cgutils.alloca_once_value(builder, _unsigned(context, builder, signature, args))


@lower_builtin(each, types.Any)
@lower_builtin(each_downward, types.Any)
def _each(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    members = _joined(context, builder, signature.args[0], args[0], 2)
    return cgutils.alloca_once_value(builder, members)


@lower_builtin("iternext", _Members)
@iternext_impl(RefType.UNTRACKED)
def _next_member(context: Any, builder: Any, signature: Any, args: Any, result: Any) -> None:
    left = builder.load(args[0])
    number = left.type
    if signature.args[0].downward:
        last = number(number.width - 1)
        member = builder.and_(builder.sub(last, builder.ctlz(left, cgutils.false_bit)), last)
        rest = builder.xor(left, builder.shl(number(1), member))
    else:
        member = builder.cttz(left, cgutils.false_bit)
        rest = builder.and_(left, builder.sub(left, number(1)))
    result.set_valid(builder.icmp_unsigned("!=", left, number(0)))
    result.yield_(builder.trunc(member, ir.IntType(WORD)))
    builder.store(rest, args[0])


@lower_builtin(opened, types.Array, types.TypeRef)
def _opened(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    data = _data(context, builder, signature.args[0], args[0])
    return builder.bitcast(data, context.get_value_type(signature.return_type))


@lower_builtin(blank, types.TypeRef)
def _blank(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    # Not `alloca_once`, which also stores a zero record: LLVM takes minutes over a large one.
    with builder.goto_entry_block():
        record = builder.alloca(context.get_data_type(signature.return_type))
    record.align = 16
    cgutils.memset(builder, record, cgutils.intp_t(signature.return_type.size), 0)
    return record


@lower_builtin(copy_record, types.Record, types.Record)
def _copy_record(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    size = min(record.size for record in signature.args)
    cgutils.raw_memcpy(builder, args[1], args[0], cgutils.intp_t(size), 1)
    return context.get_dummy_value()


@lower_builtin(mark, types.Any, types.NestedArray)
def _mark(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    size = signature.args[1].nitems
    members = _joined(context, builder, signature.args[0], args[0], -(-size // WORD))
    data = _data(context, builder, signature.args[1], args[1])
    width = min(VECTOR, 1 << size.bit_length() - 1)
    for start in (*range(0, size - width, width), size - width):  # the last two may overlap
        chunk = builder.trunc(builder.lshr(members, members.type(start)), ir.IntType(width))
        lanes = builder.bitcast(chunk, ir.VectorType(ir.IntType(1), width))
        flags = builder.zext(lanes, ir.VectorType(ir.IntType(8), width))
        place = builder.bitcast(cgutils.gep(builder, data, start), flags.type.as_pointer())
        builder.store(flags, place, align=1)
    return context.get_dummy_value()


@lower_builtin(differences, types.Array, types.Array, types.Integer)
def _differences(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    lanes, vectors = ir.VectorType(ir.IntType(8), WORD).as_pointer(), []
    for kind, array in zip(signature.args[:2], args, strict=False):
        place = builder.gep(_data(context, builder, kind, array), [args[2]])
        vectors.append(builder.load(builder.bitcast(place, lanes), align=1))
    return builder.bitcast(builder.icmp_unsigned("!=", *vectors), ir.IntType(WORD))


@lower_builtin(prefetch, types.Array, types.Integer)
def _prefetch(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    data, number = _data(context, builder, signature.args[0], args[0]), cgutils.int32_t
    kind = ir.FunctionType(ir.VoidType(), [data.type, number, number, number])
    fetch = builder.module.declare_intrinsic("llvm.prefetch", [data.type], kind)
    for_writing, keep, of_data = number(1), number(3), number(1)
    line = args[1].type(CACHE_LINE)
    with cgutils.for_range_slice(builder, line.type(0), args[1], line) as (offset, _):
        builder.call(fetch, [builder.gep(data, [offset]), for_writing, keep, of_data])
    return context.get_dummy_value()


@lower_builtin(wipe, types.Array, types.Integer)
def _wipe(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    data = _data(context, builder, signature.args[0], args[0])
    cgutils.memset(builder, data, args[1], 0)
    return context.get_dummy_value()


def _data(context: Any, builder: Any, kind: Any, array: Any) -> Any:
    return context.make_array(kind)(context, builder, array).data


def _joined(context: Any, builder: Any, kind: Any, words: Any, count: int) -> Any:
    """The first words of an array or a tuple, as one wide integer."""
    if isinstance(kind, types.Array):
        data = _data(context, builder, kind, words)
        parts = [builder.load(cgutils.gep(builder, data, index)) for index in range(count)]
    else:
        parts = cgutils.unpack_tuple(builder, words)[:count]
    wide = ir.IntType(count * WORD)
    whole = wide(0)
    for index, part in enumerate(parts):
        whole = builder.or_(whole, builder.shl(builder.zext(part, wide), wide(index * WORD)))
    return whole
