"""Layers with a ReLU between each two, which do arithmetic only for the inputs that are not zero.

Few of a row's fields are set, and a move changes few of those in its hand. So a move's first layer
is its hand's, updated, as in chess's NNUE. After a ReLU most units are zero too. A row goes through
all the layers at once, so nothing but the weights leaves the processor's nearest cache.

Rows come in groups. Each group has a base, a row that its own are much like, and a start, which is
added to their first layer. A signal holds every layer's outputs for one row, side by side.
"""

from typing import NamedTuple

import numpy as np

from pandaspin_env.engine.jit.compiler import entry, kernel
from pandaspin_env.engine.jit.layout import Record, array
from pandaspin_env.engine.jit.primitives import WORD, bits, blank, differences, unsigned
from pandaspin_env.engine.jit.vectors import BLOCK as BLOCK
from pandaspin_env.engine.jit.vectors import gather_block, nonzeros, scatter_block
from pandaspin_env.typing import Array, Bytes

MAX_FIELDS = 1024
# A field's value adds one of the first layer's vectors, times an amount.
TERM = np.dtype([("vector", np.uint32), ("amount", np.float32)])
# A layer's place in the weights and in a signal, its width in whole blocks, and an int16's worth.
SHAPE = np.dtype([("place", "i8"), ("first", "i8"), ("width", "i8"), ("scale", "f4")], align=True)


class Groups(NamedTuple):
    counts: Array
    bases: Bytes
    """They may stop short of the last fields. They change no result, only the speed."""
    starts: Array


class Packed(NamedTuple):
    terms: Array
    """[the value's byte, field]. This way round, the small values share few cache lines."""
    shapes: Array
    weights: Array
    """int16: each layer's [inputs, outputs] in turn."""
    biases: Array
    """Laid out as a signal."""


class Room(NamedTuple):
    """For the stretches of weights that one layer sums, and for two signals."""

    places: Array
    amounts: Array
    group: Array
    row: Array


class Bases(Record):
    nothing: Bytes = array(MAX_FIELDS, dtype=np.int8)
    padded: Bytes = array(MAX_FIELDS, dtype=np.int8)


@entry
def forward(
    rows: Bytes, groups: Groups, net: Packed, room: Room, signals: Array, outputs: Array
) -> None:
    """Fill in the outputs, and each row's signal if `signals` has any rows."""
    bases, first, last, row = blank(Bases), net.shapes[0], net.shapes[-1], 0
    base = bases.padded[: rows.shape[1]]
    for group in range(len(groups.counts)):
        copy(groups.bases[group], base)
        copy(net.biases, room.group)
        add(groups.starts[group], room.group)
        count = find_changes(base, bases.nothing, net.terms, first["width"], first["scale"], room)
        gather(room.group, first["width"], net.weights, count, room)
        for _ in range(groups.counts[group]):
            signal = signals[row] if len(signals) else room.row
            copy(room.group, signal)
            count = find_changes(rows[row], base, net.terms, first["width"], first["scale"], room)
            gather(signal, first["width"], net.weights, count, room)
            for layer in range(1, len(net.shapes)):
                before, shape = net.shapes[layer - 1], net.shapes[layer]
                inputs = signal[before["first"] : shape["first"]]
                rectify(inputs)
                count = find_set(inputs, shape["width"], shape["scale"], room)
                weights = net.weights[shape["place"] :]
                gather(signal[shape["first"] :], shape["width"], weights, count, room)
            copy(signal[last["first"] : last["first"] + outputs.shape[1]], outputs[row])
            row += 1


@entry
def backward(
    rows: Bytes,
    groups: Groups,
    net: Packed,
    room: Room,
    signals: Array,
    turned: Array,
    of_outputs: Array,
    of_weights: Array,
    of_biases: Array,
    of_starts: Array,
) -> None:
    """Add up the gradients of the last three. `turned` has each layer as [outputs, inputs]."""
    bases, width, last, row = blank(Bases), net.shapes[0]["width"], net.shapes[-1], 0
    base, gradient = bases.padded[: rows.shape[1]], room.row
    for group in range(len(groups.counts)):
        copy(groups.bases[group], base)
        room.group[:] = 0
        for _ in range(groups.counts[group]):
            gradient[:] = 0
            copy(of_outputs[row], gradient[last["first"] :])
            for layer in range(len(net.shapes) - 1, 0, -1):
                before, shape = net.shapes[layer - 1], net.shapes[layer]
                place, first = shape["place"], shape["first"]
                inputs, of_inputs = (
                    signals[row, before["first"] : first],
                    gradient[before["first"] :],
                )
                of_layer = gradient[first : first + shape["width"]]
                count = find_set(inputs, shape["width"], 1.0, room)
                scatter(of_layer, shape["width"], of_weights[place:], count, room)
                count = find_set(of_layer, before["width"], shape["scale"], room)
                gather(of_inputs, before["width"], turned[place:], count, room)
                keep_where_positive(inputs, of_inputs)
            count = find_changes(rows[row], base, net.terms, width, 1.0, room)
            scatter(gradient, width, of_weights, count, room)
            add(gradient, room.group)
            row += 1
        count = find_changes(base, bases.nothing, net.terms, width, 1.0, room)
        scatter(room.group, width, of_weights, count, room)
        add(room.group, of_biases)
        copy(room.group[: of_starts.shape[1]], of_starts[group])


@kernel
def find_changes(
    row: Bytes, base: Bytes, terms: Array, width: int, scale: float, room: Room
) -> int:
    """List the terms by which a row of at least WORD fields differs from a base, and count them."""
    count = 0
    for first in range(0, len(row), WORD):
        start = min(first, len(row) - WORD)  # the last two may overlap
        for bit in bits(unsigned(differences(row, base, start)) >> unsigned(first - start)):
            field = unsigned(first + bit)
            count = add_term(terms[byte(row[field]), field], width, scale, count, room)
            count = add_term(terms[byte(base[field]), field], width, -scale, count, room)
    return count


@kernel
def add_term(term: np.void, width: int, scale: float, count: int, room: Room) -> int:
    """Which terms are zero is random, so this moves a cursor where it might branch."""
    room.places[unsigned(count)] = term["vector"] * width
    room.amounts[unsigned(count)] = scale * term["amount"]
    return count + (term["amount"] != 0)


@kernel
def byte(value: int) -> int:
    return unsigned(value) & unsigned(0xFF)


@kernel
def find_set(units: Array, width: int, scale: float, room: Room) -> int:
    """List the units that are not zero, and count them."""
    count = 0
    for first in range(0, len(units), BLOCK):
        for bit in bits(nonzeros(units, first)):
            room.places[unsigned(count)] = (first + bit) * width
            room.amounts[unsigned(count)] = scale * units[unsigned(first + bit)]
            count += 1
    return count


@kernel
def gather(vector: Array, width: int, weights: Array, count: int, room: Room) -> None:
    for start in range(0, width, BLOCK):
        gather_block(vector, weights, room.places, room.amounts, count, start)


@kernel
def scatter(vector: Array, width: int, of_weights: Array, count: int, room: Room) -> None:
    for start in range(0, width, BLOCK):
        scatter_block(vector, of_weights, room.places, room.amounts, count, start)


@kernel
def rectify(units: Array) -> None:
    for index in range(len(units)):
        units[index] = units[index] if units[index] > 0 else np.float32(0)


@kernel
def keep_where_positive(tests: Array, numbers: Array) -> None:
    for index in range(len(tests)):
        numbers[index] = numbers[index] if tests[index] > 0 else np.float32(0)


@kernel
def copy(source: Array, target: Array) -> None:
    for index in range(len(source)):
        target[index] = source[index]


@kernel
def add(source: Array, target: Array) -> None:
    for index in range(len(source)):
        target[index] += source[index]
