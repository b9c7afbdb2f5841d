"""A layer over ramps of int8 rows, computed from the few fields that are set."""

import numpy as np
from scipy.sparse import csr_array

from pandaspin_env.typing import Array, Bytes

from ..compiled.sparse import TERM, add_gradients, add_products
from .network import Ramps

# Every int8, at the place that its byte has as a number.
VALUES = np.arange(256).astype(np.int8)
LINE = 16  # float32s


class SparseInputs:
    """A row's inputs are its ramps, each less what it would be for a row of zeros.

    A count sets several ramps at once. Their weights are summed beforehand, into `vectors`.

    Args:
        ramps: Over the fields of a row.
        fields: How many fields a row has.
        top: Where a ramp stops rising.
    """

    def __init__(self, ramps: Ramps, fields: int, top: float = 1) -> None:
        if not 0 <= ramps.index.min() <= ramps.index.max() < fields:
            raise ValueError("the inputs do not fit their fields")
        self.ramps, self.fields, self.top = ramps, fields, top
        inputs = ((VALUES[:, None] - ramps.start) * ramps.slope).clip(0, top)
        inputs -= inputs[0]
        self._terms = np.zeros((fields, len(VALUES)), TERM)
        mixes: dict[tuple[int, bytes], int] = {}
        entries = []
        for field in np.unique(ramps.index).tolist():
            own = np.flatnonzero(ramps.index == field)
            amounts = abs(inputs[:, own]).max(axis=1)
            shares = inputs[:, own] / np.where(amounts, amounts, 1)[:, None]
            self._terms["amount"][field] = amounts
            changes = np.flatnonzero(np.r_[True, (shares[1:] != shares[:-1]).any(axis=1)])
            for value in changes[amounts[changes] > 0]:
                key = field, shares[value].tobytes()
                if key not in mixes:
                    mixes[key] = len(mixes)
                    entries += [
                        (mixes[key], *each)
                        for each in zip(own, shares[value], strict=True)
                        if each[1]
                    ]
                self._terms["vector"][field, value:] = mixes[key]
        vectors, columns, shares = np.array(entries).T
        places, shape = (vectors.astype(int), columns.astype(int)), (len(mixes), len(ramps.index))
        self._mixes = csr_array((shares.astype(np.float32), places), shape)

    def vectors(self, weight: Array) -> Array:
        """A layer's weight, [inputs, outputs], in the form that `products` takes."""
        vectors = self._zero_vectors(weight.shape[1])
        vectors[:] = self._mixes @ weight
        return vectors

    def products(
        self, rows: Bytes, bases: Bytes, owners: Array, vectors: Array, starts: Array
    ) -> Array:
        """`starts[owners] + (inputs(rows) - inputs(bases[owners])) @ weight`."""
        sums = np.empty((len(rows), vectors.shape[1]), np.float32)
        add_products(
            self._padded(rows), self._padded(bases), owners, self._terms, vectors, starts, sums
        )
        return sums

    def gradients(
        self, rows: Bytes, bases: Bytes, owners: Array, of_sums: Array
    ) -> tuple[Array, Array]:
        """Of the weight and the starts of `products`."""
        of_vectors = self._zero_vectors(of_sums.shape[1])
        of_starts = np.zeros((len(bases), of_sums.shape[1]), np.float32)
        rows, bases = self._padded(rows), self._padded(bases)
        add_gradients(rows, bases, owners, self._terms, of_sums, of_vectors, of_starts)
        return self._mixes.T @ of_vectors, of_starts

    def layer(self, rows: Bytes, vectors: Array, bias: Array) -> Array:
        """`bias + inputs(rows) @ weight`."""
        nothing, owners = np.zeros((1, 0), np.int8), np.zeros(len(rows), np.int64)
        return self.products(rows, nothing, owners, vectors, bias[None])

    def _zero_vectors(self, width: int) -> Array:
        """They begin on a cache line, as a load that straddles two takes twice as long."""
        size = self._mixes.shape[0] * width
        room = np.zeros(size + LINE, np.float32)
        first = -room.ctypes.data // room.itemsize % LINE
        return room[first : first + size].reshape(-1, width)

    def _padded(self, rows: Bytes) -> Bytes:
        """Rows may stop short of the last fields, which are then zero."""
        if rows.shape[1] == self.fields:
            return np.ascontiguousarray(rows)
        padded = np.zeros((len(rows), self.fields), np.int8)
        padded[:, : rows.shape[1]] = rows
        return padded
