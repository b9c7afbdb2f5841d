"""The ramps of int8 rows, as the few terms that are not zero."""

from functools import lru_cache

import numpy as np
from scipy.sparse import csr_array

from pandaspin_env.typing import Array

from ..compiled.layers.sparse import TERM
from .network import Ramps

# Every int8, at the place that its byte has as a number.
VALUES = np.arange(256).astype(np.int8)


def inputs_by_value(ramps: Ramps) -> Array:
    """[the value's byte, ramp]: each ramp, less what it is at zero."""
    inputs = ((VALUES[:, None] - ramps.start) * ramps.slope).clip(0, 1)
    return inputs - inputs[0]


class SparseInputs:
    """A row's inputs are its ramps, each less what it would be for a row of zeros.

    A count sets several ramps at once. Their weights are summed beforehand, into one vector.

    Args:
        ramps: Over the fields of a row.
        fields: How many fields a row has.

    Attributes:
        terms: For each value of each field, its vector and how much of it.
        mixes: [vectors, ramps]: the share that each ramp's weights have in each vector.
    """

    def __init__(self, ramps: Ramps, fields: int) -> None:
        if not 0 <= ramps.index.min() <= ramps.index.max() < fields:
            raise ValueError("the inputs do not fit their fields")
        self.ramps, self.fields = ramps, fields
        inputs = inputs_by_value(ramps)
        self.terms = np.zeros((len(VALUES), fields), TERM)
        mixes: dict[tuple[int, bytes], int] = {}
        entries = []
        for field in np.unique(ramps.index).tolist():
            own = np.flatnonzero(ramps.index == field)
            amounts = abs(inputs[:, own]).max(axis=1)
            shares = inputs[:, own] / np.where(amounts, amounts, 1)[:, None]
            self.terms["amount"][:, field] = amounts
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
                self.terms["vector"][value:, field] = mixes[key]
        vectors, columns, shares = np.array(entries).T
        places, shape = (vectors.astype(int), columns.astype(int)), (len(mixes), len(ramps.index))
        self.mixes = csr_array((shares.astype(np.float32), places), shape)


def shared_inputs(ramps: Ramps, fields: int) -> SparseInputs:
    """They are slow to make, and a population's members all have the same."""
    return _inputs_of(tuple((part.tobytes(), part.dtype.str) for part in ramps), fields)


@lru_cache(16)
def _inputs_of(parts: tuple[tuple[bytes, str], ...], fields: int) -> SparseInputs:
    return SparseInputs(Ramps(*(np.frombuffer(*part) for part in parts)), fields)
