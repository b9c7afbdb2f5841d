"""An edition as arrays for a network, and the names of their columns."""

from ..engine.encoding.observation import field
from ..engine.jit.layout import Record
from ..engine.jit.primitives import opened
from ..engine.jit.sets import has
from ..engine.rules.bets import MAX_SIZE, Kind
from ..engine.rules.cards import CARDS, MANDATES, RANK_OF, SUIT_OF, VALUES, Ability
from ..engine.rules.edition import BLUE, MAX_POINTS, MAX_SIDE, PackedEdition
from ..typing import Array, Bytes
from .edition_check import LIMITS


class CardRow(Record):
    in_deck: int = field((), "The card is in the edition's deck, or it lists no deck")
    white: Array = field(VALUES + 1, "Its white value, then whether it is an element card")
    blue: Array = field(VALUES, "Copies of each value on its blue side", MAX_SIDE)
    water: int = field((), "Water symbols on its blue side", MAX_SIDE)
    bamboo: int = field((), "Bamboo symbols", MAX_SIDE)
    pandas: int = field((), "Panda symbols", MAX_SIDE)
    fires: int = field((), "Fire symbols", MAX_SIDE)
    beats: Array = field(len(Kind), "Element card: the kinds of bet that it beats")
    min_values: int = field((), "Element card: the fewest values of such a bet", MAX_SIZE)
    min_top: int = field((), "Element card: its lowest top value, with 0 for the 3", VALUES - 1)


class MandateRow(Record):
    value: Array = field(VALUES, "The animal's white value")
    ability: Array = field(len(Ability), "Its ability")


class RulesRow(Record):
    hand_size: int = field((), "The cards dealt to each player", LIMITS["hand_size"][1])
    start_score: int = field((), "Everyone's points at the start", MAX_POINTS)
    target_score: int = field((), "The points that end the game", MAX_POINTS)
    show_out_cap: int = field((), "The most points for showing out", CARDS)
    element_draw: int = field((), "The cards drawn for an element card", LIMITS["element_draw"][1])
    bombs_may_lead: int = field((), "A bomb may lead a trick")


LAYOUTS: dict[str, type[Record]] = {"cards": CardRow, "mandates": MandateRow, "rules": RulesRow}


def arrays_of(packed: Bytes) -> dict[str, Bytes]:
    edition = opened(packed, PackedEdition)
    cards, mandates, rules = CardRow.zeros(CARDS), MandateRow.zeros(MANDATES), RulesRow.zeros()
    for card, data in enumerate(cards):
        _describe_card(edition, card, opened(data, CardRow))
    for mandate, data in enumerate(mandates):
        row = opened(data, MandateRow)
        row.value[edition.herald_value[mandate]] = row.ability[edition.ability[mandate]] = 1
    rules[:] = [getattr(edition, name) for name in RulesRow.fields]
    return {"cards": cards, "mandates": mandates, "rules": rules}


def _describe_card(edition: PackedEdition, card: int, row: CardRow) -> None:
    row.in_deck = has(edition.deck, card)
    row.white[RANK_OF[card]] = 1
    row.blue[edition.value[BLUE, card]] = edition.copies[BLUE, card]
    row.water, row.bamboo = edition.water[BLUE, card], edition.bamboo[card]
    row.pandas, row.fires = edition.pandas[card], edition.fires[card]
    if RANK_OF[card] == VALUES:
        suit = SUIT_OF[card]
        row.beats[:] = [
            kind != Kind.BOMB and edition.element_kinds[suit] >> kind & 1 for kind in Kind
        ]
        row.min_values, row.min_top = (
            edition.element_min_values[suit],
            edition.element_min_top[suit],
        )
