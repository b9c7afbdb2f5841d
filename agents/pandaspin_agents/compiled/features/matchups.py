"""How each hand stands against the others when all are known, as inputs for a critic."""

import numpy as np

from pandaspin_env.engine.encoding.move_fields import Holding
from pandaspin_env.engine.encoding.observation import MOST, SEATS, field
from pandaspin_env.engine.jit.compiler import kernel
from pandaspin_env.engine.jit.layout import Record, array
from pandaspin_env.engine.jit.primitives import blank, each, ones, opened
from pandaspin_env.engine.jit.sets import among, overlaps
from pandaspin_env.engine.rules.bets import ALL_TOPS, KIND, LENGTH, SIZE, Kind
from pandaspin_env.engine.rules.betting import beating_tops, element_beats
from pandaspin_env.engine.rules.cards import ELEMENTS, NONE, VALUES
from pandaspin_env.engine.rules.edition import PackedEdition
from pandaspin_env.engine.rules.payment import Supply, payable_tops
from pandaspin_env.engine.rules.state import State
from pandaspin_env.typing import Array, Bytes

from .rivals import best_bomb, highest, stock_all
from .splits import COUNTS, SHAPES, Tallies, split_twice, tally, tops_of

STANDING, BOMB = len(SHAPES), len(SHAPES) + 1
CONTESTS = len(SHAPES) + 2


class Matchup(Record):
    kept: Array = field(COUNTS, "The best split of the hand: see `splits`", MOST)
    spun: Array = field(COUNTS, "The same with the laid cards back, after a pass", MOST)
    ahead: Array = field(
        CONTESTS, "By shape, then for the standing bet and bombs: 1 has one, 2 ties, 3 leads", 3
    )
    raises: int = field((), "The bets of the standing one's shape with which it tops it", VALUES)
    finishes: int = field((), "One of them would empty its hand")
    trumps: int = field((), "It may beat the standing bet with an element card")


class Contests(Record):
    best: Array = array(SEATS, CONTESTS, dtype=np.int16)  # 0 for none


@kernel
def match_up(state: State, edition: PackedEdition, rows: Bytes, first: int) -> None:
    """Fill in each seat's matchup, which begins at `first`. A row begins with its holding."""
    contests, tallies = blank(Contests), blank(Tallies)
    for seat in range(state.players):
        best_bets(state, edition, seat, contests.best[seat], opened(rows[seat, first:], Matchup))
    for seat in range(state.players):
        matchup = opened(rows[seat, first:], Matchup)
        for contest in range(CONTESTS):
            own, rival = contests.best[seat, contest], 0
            for other in range(state.players):
                rival = max(rival, contests.best[other, contest] * (other != seat))
            matchup.ahead[contest] = (own > 0) * (1 + (own >= rival) + (own > rival))
            if contest < STANDING:
                like = SHAPES[contest]
                for low in range(tops_of(like)):
                    tallies.of[like + low] = (
                        tally(1.0) if low + LENGTH[like] < rival else tally(0.0)
                    )
        split_twice(opened(rows[seat], Holding), tallies, matchup.kept, matchup.spun)


@kernel
def best_bets(
    state: State, edition: PackedEdition, seat: int, best: Array, matchup: Matchup
) -> None:
    supply, hand, bet = blank(Supply), state.hands[seat], state.standing
    values = stock_all(supply, state, edition, hand)
    for shape, like in enumerate(SHAPES):
        best[shape] = 1 + highest(payable_tops(supply, like, ALL_TOPS))
    best[BOMB] = best_bomb(supply)
    if bet == NONE or not state.in_trick[seat] or KIND[bet] == Kind.BOMB:
        return
    raises = payable_tops(supply, bet, beating_tops(state))
    if raises:
        lowest = highest(raises & -raises)
        best[STANDING] = VALUES - lowest if state.inverted else 1 + highest(raises)
        matchup.raises = ones(raises)
        matchup.finishes = values == SIZE[bet] and not overlaps(hand, ELEMENTS)
    for card in each(among(hand, ELEMENTS)):
        matchup.trumps |= element_beats(edition, card, bet) and not state.forbidden
