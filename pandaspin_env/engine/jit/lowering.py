"""Short LLVM code for indexing, which is most of what a kernel does.

numba copies an array's description through the stack at each use, and LLVM then spends longer in
undoing that than on the rules themselves.
"""

from functools import reduce
from operator import pow
from typing import Any

from numba import types
from numba.core import cgutils, lowering
from numba.core.cgutils import intp_t
from numba.core.typed_passes import NativeLowering
from numba.np.numpy_support import as_dtype

_NITEMS, _ITEMSIZE, _DATA, _SHAPE, _STRIDES = range(2, 7)  # places in an array's description
_Axes = list[tuple[Any, ...]]  # the size and the stride of each


class _Lower(lowering.Lower):
    def lower_expr(self, kind: Any, expr: Any) -> Any:
        if expr.op == "getattr" and isinstance(kind, types.NestedArray):
            record, item = self.typeof(expr.value.name), self.context.get_data_type(kind.dtype)
            start, offset = self.loadvar(expr.value.name), record.offset(expr.attr)
            data = cgutils.get_record_member(self.builder, start, offset, item)
            axes = zip(map(intp_t, kind.shape), map(intp_t, kind.strides), strict=True)
            return self._array(kind, data, list(axes))
        if expr.op in ("getitem", "static_getitem"):
            index = expr.index if expr.op == "getitem" else expr.index_var
            if index is not None and (found := self._locate(expr.value, index)):
                dtype, data, rest = found
                if rest:
                    return self._array(kind, data, rest)
                item = self.context.unpack_value(self.builder, dtype, data)
                return self.context.cast(self.builder, item, dtype, kind)
        return super().lower_expr(kind, expr)

    def lower_binop(self, kind: Any, expr: Any, operation: Any) -> Any:
        """numba would work out the types again."""
        signature = self.fndesc.calltypes[expr]
        if operation is pow or any(type(each) is not types.Integer for each in signature.args):
            return super().lower_binop(kind, expr, operation)
        operands = list(map(self._cast_var, (expr.lhs, expr.rhs), signature.args))
        result = self.context.get_function(operation, signature)(self.builder, operands)
        return self.context.cast(self.builder, result, signature.return_type, kind)

    def lower_setitem(self, target: Any, index: Any, value: Any, signature: Any) -> Any:
        found = self._locate(target, index)
        if not found or found[2]:
            return super().lower_setitem(target, index, value, signature)
        dtype, data, _ = found
        item, given, passed = self.loadvar(value.name), self.typeof(value.name), signature.args[2]
        item = self.context.cast(self.builder, item, given, passed)
        item = self.context.cast(self.builder, item, passed, dtype)
        return self.context.pack_value(self.builder, dtype, item, data)

    def _locate(self, base: Any, index: Any) -> tuple[Any, Any, _Axes] | None:
        """The items' type, the address that is indexed and the axes left; or None if unusual."""
        array, given, builder = self.typeof(base.name), self.typeof(index.name), self.builder
        kinds = list(given) if isinstance(given, types.BaseTuple) else [given]
        usual = isinstance(array, types.Array) and array.layout == "C" and array.aligned
        whole = kinds and all(isinstance(kind, types.Integer) for kind in kinds)
        if self.context.enable_boundscheck or not (usual and whole):
            return None
        value, indices = self.loadvar(base.name), [self.loadvar(index.name)]
        if isinstance(given, types.BaseTuple):
            indices = cgutils.unpack_tuple(builder, indices[0], len(kinds))
        axes = [
            tuple(builder.extract_value(value, [part, axis]) for part in (_SHAPE, _STRIDES))
            for axis in range(array.ndim)
        ]
        places = []
        for place, kind, (size, _) in zip(indices, kinds, axes, strict=False):
            place = self.context.cast(builder, place, kind, types.intp)
            if kind.signed:  # as in Python, a negative index counts from the end
                negative = builder.icmp_signed("<", place, intp_t(0))
                place = builder.select(negative, builder.add(place, size), place)
            places.append(place)
        if len(places) < array.ndim:
            strides = (stride for _, stride in axes)
            offset = reduce(builder.add, map(builder.mul, places, strides))
        else:  # in this order, as numba does. From others, LLVM makes code that is 7% slower.
            offset = places[0]
            for place, (size, _) in zip(places[1:], axes[1:], strict=True):
                offset = builder.add(builder.mul(offset, size), place)
            offset = builder.mul(offset, self._itemsize(array))
        start = builder.extract_value(value, _DATA)
        data = builder.gep(builder.bitcast(start, cgutils.voidptr_t), [offset])
        return array.dtype, builder.bitcast(data, start.type), axes[len(kinds) :]

    def _array(self, kind: Any, data: Any, axes: _Axes) -> Any:
        builder, array, count = self.builder, self.context.get_value_type(kind)(None), intp_t(1)
        for axis, (size, stride) in enumerate(axes):
            array = builder.insert_value(array, size, [_SHAPE, axis])
            array = builder.insert_value(array, stride, [_STRIDES, axis])
            count = builder.mul(count, size)
        for place, value in ((_NITEMS, count), (_ITEMSIZE, self._itemsize(kind)), (_DATA, data)):
            array = builder.insert_value(array, value, place)
        return array

    def _itemsize(self, array: Any) -> Any:
        return intp_t(as_dtype(array.dtype).itemsize)


class ShortLowering(NativeLowering):
    lowering_class = _Lower
