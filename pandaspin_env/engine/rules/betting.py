"""What may be done on a turn: the bets that lead or beat, and the element cards."""

from ..jit.compiler import kernel
from ..jit.primitives import blank, each
from ..jit.sets import add, among, is_empty, without
from .actions import FIRST_BET, PASS, allow_bets, allow_cards
from .bets import (
    ALL_TOPS,
    BOMB_WIDTH,
    KIND,
    LENGTH,
    LOWEST,
    LOWEST_BOMB,
    MAX_RUN,
    MAX_WIDTH,
    SIZE,
    TOP,
    WIDTH,
    Kind,
)
from .cards import ELEMENTS, NONE, SUIT_OF, TWO, Ability
from .edition import PackedEdition
from .payment import (
    Due,
    Supply,
    can_pay,
    dry_values,
    payable_tops,
    stock,
    stretch_tops,
    values_with,
    work_out_due,
)
from .state import State, heralds


@kernel
def allow_turns(state: State, edition: PackedEdition) -> None:
    hand = state.hands[state.seat]
    animals = without(hand, ELEMENTS)
    supply = blank(Supply)
    for card in each(animals):
        stock(supply, state, edition, card)

    if state.standing == NONE:
        allow_leads(state, supply)
        if edition.bombs_may_lead:
            allow_bombs(state, supply)
        if is_empty(animals):
            allow_cards(hand, state.legal)
        return

    add(PASS, state.legal)
    if KIND[state.standing] != Kind.BOMB:
        allow_raises(state, edition, supply)
    if not state.forbidden:
        allow_bombs(state, supply)
        for card in each(among(hand, ELEMENTS)):
            if element_beats(edition, card, state.standing):
                add(card, state.legal)


@kernel
def allow_leads(state: State, supply: Supply) -> None:
    for width in range(1, min(supply.widest + supply.water, MAX_WIDTH) + 1):
        values = values_with(supply, width - supply.water)
        length = 1
        while LOWEST[length, width] != NONE and stretch_tops(values, length):
            like = LOWEST[length, width]
            allow_bets(like, payable_tops(supply, like, ALL_TOPS), state.legal)
            length += 1


@kernel
def allow_raises(state: State, edition: PackedEdition, supply: Supply) -> None:
    """Allow the bets, other than bombs, that answer the standing one."""
    standing = state.standing
    tops = beating_tops(state)
    if not is_empty(heralds(state, state.hands[state.seat])):
        if state.ability == Ability.MATCH:
            tops |= 1 << TOP[standing]
        elif state.ability == Ability.EXTEND and KIND[standing] == Kind.RUN:
            allow_extensions(state, edition, supply)
    allow_bets(standing, payable_tops(supply, standing, tops), state.legal)


@kernel
def beating_tops(state: State) -> int:
    """The tops at which a bet of the standing one's shape would beat it."""
    top = TOP[state.standing]
    return (1 << top) - 1 if state.inverted else ALL_TOPS & -(2 << top)


@kernel
def allow_extensions(state: State, edition: PackedEdition, supply: Supply) -> None:
    length, top = LENGTH[state.standing], TOP[state.standing]
    low = top - length + 1
    for more in range(1, min(MAX_RUN - length, TWO - 1 - top) + 1):
        longer = LOWEST[length + more, 1] + low
        due = blank(Due)
        work_out_due(due, state, edition, longer)
        if can_pay(supply, due):
            add(FIRST_BET + longer, state.legal)


@kernel
def allow_bombs(state: State, supply: Supply) -> None:
    standing = state.standing
    on_bomb = standing != NONE and KIND[standing] == Kind.BOMB
    narrowest = WIDTH[standing] if on_bomb else BOMB_WIDTH
    for width in range(narrowest, min(supply.widest, MAX_WIDTH) + 1):
        tops = dry_values(supply, width)
        if on_bomb and width == narrowest:
            tops &= -(2 << TOP[standing])
        allow_bets(LOWEST_BOMB[width], tops, state.legal)


@kernel
def element_beats(edition: PackedEdition, card: int, bet: int) -> bool:
    suit = SUIT_OF[card]
    return (
        KIND[bet] != Kind.BOMB
        and edition.element_kinds[suit] >> KIND[bet] & 1 != 0
        and SIZE[bet] >= edition.element_min_values[suit]
        and TOP[bet] >= edition.element_min_top[suit]
    )
