"""Which bets a hand can pay for, and with which cards.

Cards pay for a bet when their values add up to its size and no value has more real copies than
there is room for; water fills the rest. That is a subset sum. A set of reachable sums is kept in
one word, a hex digit for each sum, so that two sets are combined by a multiplication.
"""

import numpy as np

from pandaspin_env.typing import Array

from ..jit.compiler import kernel
from ..jit.layout import Record, array
from ..jit.primitives import bits, blank, each, each_downward, ones, signed, unsigned
from ..jit.sets import add, among, union, without
from .bets import BELOW_TWO, KIND, LENGTH, LOW, MAX_SIZE, ROOM, SIZE, TOP, WIDTH, Kind
from .cards import AFTER, NONE, OF_RANK, VALUES
from .edition import PackedEdition
from .state import State, side

DIGIT = 4
UP_TO = np.cumsum(1 << DIGIT * np.arange(MAX_SIZE + 1))  # the set of sums from 0 to n
ANY_SUM = int(UP_TO[MAX_SIZE])
ONLY_ZERO = 1

# A side holds at most three values, so there are three ways for it to mix copies and water.
MIXTURES = 3
ONE_AND_ONE, ONE_AND_TWO, TWO_AND_ONE = range(MIXTURES)


class Supply(Record):
    """The sums that some cards can reach. The sum 0, of no card, goes without saying."""

    dry: Array = array(VALUES)  # by value, of the cards with no water
    pure: int  # of the cards that are all water
    mixed: Array = array(VALUES, MIXTURES, dtype=np.int8)  # how many hold both, by mixture
    mixed_values: int  # one bit for each value that has such a card
    copies: Array = array(VALUES, dtype=np.int8)  # how many there are in all
    water: int
    widest: int  # the most copies of one value


class Due(Record):
    """What is left to pay of the declared bet."""

    low: int
    top: int
    size: int
    room: Array = array(VALUES)


@kernel
def plus(sums: int, more: int) -> int:
    return sums << DIGIT * more & ANY_SUM


@kernel
def combine(sums: int, others: int) -> int:
    """Every sum of one from each. A digit of the product counts at most 13 ways: no carry."""
    ways = unsigned(unsigned(sums) * unsigned(others))
    ways |= ways >> unsigned(2)
    ways |= ways >> unsigned(1)
    return signed(ways & unsigned(ANY_SUM))


@kernel
def reaches(sums: int, total: int) -> int:
    return sums >> DIGIT * total & 1


@kernel
def stock(supply: Supply, state: State, edition: PackedEdition, card: int) -> None:
    """Add an animal card, as it lies, to the supply."""
    up = side(state, card)
    value, copies, water = (
        edition.value[up, card],
        edition.copies[up, card],
        edition.water[up, card],
    )
    supply.copies[value] += copies
    supply.widest = max(supply.widest, signed(supply.copies[value]))
    supply.water += water
    if water == 0:
        supply.dry[value] |= plus(supply.dry[value] | ONLY_ZERO, copies)
    elif copies == 0:
        supply.pure |= plus(supply.pure | ONLY_ZERO, water)
    else:
        supply.mixed_values |= 1 << value
        mixture = TWO_AND_ONE if copies == 2 else ONE_AND_TWO if water == 2 else ONE_AND_ONE
        supply.mixed[value, mixture] += 1


@kernel
def value_sums(supply: Supply, value: int, room: int) -> int:
    """The sums of this value's cards, their water included, that use at most `room` copies."""
    dry = supply.dry[value] | ONLY_ZERO
    sums = dry & UP_TO[room]
    if supply.mixed_values >> value & 1:
        for one_one in range(supply.mixed[value, ONE_AND_ONE] + 1):
            for one_two in range(supply.mixed[value, ONE_AND_TWO] + 1):
                for two_one in range(supply.mixed[value, TWO_AND_ONE] + 1):
                    copies = one_one + one_two + 2 * two_one
                    size = copies + one_one + 2 * one_two + two_one
                    if copies <= room and size <= MAX_SIZE:
                        sums |= plus(dry & UP_TO[room - copies], size)
    return sums


@kernel
def dry_values(supply: Supply, width: int) -> int:
    """The values that can be paid exactly `width` times with no water."""
    values = 0
    for value in range(VALUES):
        values |= reaches(supply.dry[value], width) << value
    return values


@kernel
def values_with(supply: Supply, copies: int) -> int:
    """The values that have at least so many copies."""
    values = 0
    for value in range(VALUES):
        values |= int(supply.copies[value] >= copies) << value
    return values


@kernel
def stretch_tops(values: int, length: int) -> int:
    """The tops of each `length` consecutive values among these."""
    tops = values
    for step in range(1, length):
        tops &= values << step & BELOW_TWO
    return tops


@kernel
def payable_tops(supply: Supply, like: int, wanted: int) -> int:
    """Of the wanted tops for a bet shaped as `like`, and no bomb, those that can be paid."""
    length, width = LENGTH[like], WIDTH[like]
    payable = stretch_tops(dry_values(supply, width), length) if ROOM[like] == width else 0
    if supply.water == 0:
        return payable & wanted
    for top in bits(wanted & ~payable & likely_tops(supply, length, width)):
        sums = supply.pure | ONLY_ZERO
        for value in range(top - length + 1, top + 1):
            sums = combine(sums, value_sums(supply, value, ROOM[like]))
        payable |= reaches(sums, SIZE[like]) << top
    return payable & wanted


@kernel
def likely_tops(supply: Supply, length: int, width: int) -> int:
    """The tops where there may be water enough: a quick test that spares most of the exact ones."""
    short, window, tops = ~values_with(supply, width), (1 << length) - 1, 0
    for low in range(VALUES):
        tops |= int(ones(short >> low & window) <= supply.water) << low + length - 1
    return tops & stretch_tops(values_with(supply, width - supply.water), length)


@kernel
def can_pay(supply: Supply, due: Due) -> int:
    sums = supply.pure | ONLY_ZERO
    for value in range(due.low, due.top + 1):
        sums = combine(sums, value_sums(supply, value, due.room[value]))
    return reaches(sums, due.size)


@kernel
def work_out_due(due: Due, state: State, edition: PackedEdition, bet: int) -> None:
    """Fill in what the bet needs beyond the picked cards."""
    due.low, due.top, due.size = LOW[bet], TOP[bet], SIZE[bet]
    if extends(state, bet):
        due.low += LENGTH[state.standing]
        due.size -= LENGTH[state.standing]
    for value in range(due.low, due.top + 1):
        due.room[value] = ROOM[bet]
    for card in each(state.picked):
        up = side(state, card)
        due.room[edition.value[up, card]] -= edition.copies[up, card]
        due.size -= edition.copies[up, card] + edition.water[up, card]


@kernel
def extends(state: State, bet: int) -> bool:
    """Whether a legal bet continues the standing run: nothing else can lengthen a bet."""
    return state.standing != NONE and LENGTH[bet] > LENGTH[state.standing]


@kernel
def needs_ability(state: State, bet: int) -> bool:
    """Whether a legal bet is so only by `match` or `extend`."""
    return bet == state.standing or extends(state, bet)


@kernel
def add_next_cards(state: State, edition: PackedEdition, cards: Array) -> None:
    """Add the cards that can be picked next: in order, and so that the rest can still be paid."""
    due, later = blank(Due), blank(Supply)
    work_out_due(due, state, edition, state.declared)
    for card in each_downward(candidates(state, edition, due)):
        up = side(state, card)
        value, copies = edition.value[up, card], edition.copies[up, card]
        size = copies + edition.water[up, card]
        if copies <= due.room[value] and size <= due.size:
            due.room[value] -= copies
            due.size -= size
            if due.size == 0 or can_pay(later, due):
                add(card, cards)
            due.room[value] += copies
            due.size += size
            stock(later, state, edition, card)


@kernel
def candidates(state: State, edition: PackedEdition, due: Due) -> tuple[int, int]:
    """The cards after those picked that show a value of the bet, or only water."""
    white, blue = (0, 0), (edition.all_water[0], edition.all_water[1])
    for value in range(due.low, due.top + 1):
        white = union(white, OF_RANK[value])
        blue = union(blue, edition.blue_of_value[value])
    if KIND[state.declared] == Kind.BOMB:
        blue = without(blue, edition.watery)
    cards = among(
        state.hands[state.seat], union(without(white, state.blue), among(blue, state.blue))
    )
    for card in each(state.picked):
        cards = among(cards, AFTER[card])
    return cards
