"""Dense layers over the ramps of int8 rows, computed by `compiled.layers.sparse`."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from pandaspin_env.typing import Array, Bytes

from ..compiled.layers.sparse import BLOCK, SHAPE, Groups, Packed, Room, backward, forward
from .network import Layer
from .sparse_inputs import SparseInputs

LINE = 64  # bytes
LARGEST = np.iinfo(np.int16).max


class SparseNetwork:
    """Layers with a ReLU between each two. Widths that are multiples of 64 waste nothing.

    The weights are rounded to 16 bits, because fetching them takes most of the time.
    """

    def __init__(self, inputs: SparseInputs, layers: Sequence[Layer]) -> None:
        self.inputs, self._sizes = inputs, [layer.weight.shape for layer in layers]
        matrices = [inputs.mixes @ layers[0].weight, *(layer.weight for layer in layers[1:])]
        shapes = np.zeros(len(layers), SHAPE)
        shapes["width"] = widths = np.array([-(-size // BLOCK) * BLOCK for _, size in self._sizes])
        self._heights = np.r_[len(matrices[0]), widths[:-1]]
        areas = self._heights * widths
        shapes["place"], shapes["first"] = areas.cumsum() - areas, widths.cumsum() - widths
        shapes["scale"] = [max(abs(matrix).max(), 1e-30) / LARGEST for matrix in matrices]
        weights, biases = _zeros(np.int16, areas.sum()), _zeros(np.float32, widths.sum())
        self._packed = Packed(inputs.terms, shapes, weights, biases)
        parts = zip(self._matrices(weights), matrices, layers, shapes, strict=True)
        for padded, matrix, layer, shape in parts:
            padded[: len(matrix), : len(layer.bias)] = np.rint(matrix / shape["scale"])
            biases[shape["first"] :][: len(layer.bias)] = layer.bias

    def __call__(
        self, rows: Bytes, groups: Groups | None = None, signals: Array | None = None
    ) -> Array:
        """Each row's outputs. `signals`, from `new_signals`, is filled in for `gradients`."""
        outputs = np.empty((len(rows), self._sizes[-1][1]), np.float32)
        kept = self.new_signals(0) if signals is None else signals
        forward(*self._arguments(rows, groups), kept, outputs)
        return outputs

    def new_signals(self, rows: int) -> Array:
        return np.empty((rows, len(self._packed.biases)), np.float32)

    def gradients(
        self, rows: Bytes, groups: Groups | None, signals: Array, of_outputs: Array
    ) -> tuple[list[Layer], Array]:
        """Those of the layers and of the groups' starts."""
        arguments, (_, shapes, weights, biases) = self._arguments(rows, groups), self._packed
        of_weights, of_biases = _zeros(np.float32, len(weights)), np.zeros_like(biases)
        of_starts, given = np.zeros_like(arguments[1].starts), np.ascontiguousarray(of_outputs)
        backward(*arguments, signals, self._turned, given, of_weights, of_biases, of_starts)
        first, *rest = self._matrices(of_weights)
        parts = zip([self.inputs.mixes.T @ first, *rest], self._sizes, shapes["first"], strict=True)
        return [
            Layer(matrix[:inputs, :width], of_biases[start : start + width])
            for matrix, (inputs, width), start in parts
        ], of_starts

    def _arguments(self, rows: Bytes, groups: Groups | None) -> tuple[Bytes, Groups, Packed, Room]:
        if rows.shape[1] != self.inputs.fields:
            raise ValueError(f"a row has {self.inputs.fields} fields, not {rows.shape[1]}")
        alone = np.array([len(rows)]), np.zeros((1, 0), np.int8), np.zeros((1, 0), np.float32)
        units = len(self._packed.biases)
        terms = 2 * self.inputs.fields + units
        lists = np.empty(terms, np.uint32), np.empty(terms, np.float32)
        room = Room(*lists, *_zeros(np.float32, 2 * units).reshape(2, -1))
        whole = Groups(*map(np.ascontiguousarray, groups or alone))
        return np.ascontiguousarray(rows), whole, self._packed, room

    def _matrices(self, flat: Array) -> Iterator[Array]:
        for shape, height in zip(self._packed.shapes, self._heights, strict=True):
            yield flat[shape["place"] :][: height * shape["width"]].reshape(height, -1)

    @cached_property
    def _turned(self) -> Array:
        weights = self._packed.weights
        turned = _zeros(np.int16, len(weights))
        for new, old in list(zip(self._matrices(turned), self._matrices(weights), strict=True))[1:]:
            new.reshape(old.T.shape)[:] = old.T
        return turned


def _zeros(dtype: Any, size: int) -> Array:
    """They begin on a cache line, as a load that straddles two takes twice as long."""
    room = np.zeros(size + LINE, dtype)
    first = -room.ctypes.data % LINE // room.itemsize
    return room[first : first + size]
