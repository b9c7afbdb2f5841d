"""Counting cards for each whole move: who can answer it, and how the hand that is left plays."""

from pandaspin_env.engine.encoding.holdings import clipped
from pandaspin_env.engine.encoding.move_fields import MOVE_SIZE, Holding
from pandaspin_env.engine.encoding.observation import MOST, field
from pandaspin_env.engine.encoding.reading import read
from pandaspin_env.engine.jit.compiler import entry, kernel
from pandaspin_env.engine.jit.layout import Record
from pandaspin_env.engine.jit.primitives import blank, each, ones, opened, signed
from pandaspin_env.engine.jit.sets import Cards, among, without
from pandaspin_env.engine.rules.bets import KIND, LENGTH, LOW, SIZE, TOP, WIDTH, Kind
from pandaspin_env.engine.rules.betting import beating_tops, element_beats
from pandaspin_env.engine.rules.cards import ELEMENTS, VALUES
from pandaspin_env.engine.rules.edition import PackedEdition
from pandaspin_env.engine.rules.payment import Supply, payable_tops, stretch_tops
from pandaspin_env.engine.rules.state import Question, State
from pandaspin_env.typing import Array, Bytes

from .move_ratings import UNIT, Rating, bet_made, is_declaration
from .rivals import (
    LATER,
    NOW,
    Rival,
    Rivals,
    best_bomb,
    bomb_chance,
    element_chance,
    estimate_topped,
    highest,
    model_rivals,
    stock_all,
)
from .splits import COUNTS, SHAPES, Tallies, split_twice, tally, tops_of

FIRST = MOVE_SIZE + Rating.nbytes


class Tactics(Record):
    """Chances are out of UNIT. The fields from `topped` on are for a bet that is paid in cards."""

    kept: Array = field(COUNTS, "The best split of the hand that is left: see `splits`", MOST)
    spun: Array = field(COUNTS, "The same with the laid cards back, after a pass", MOST)
    control: Array = field(len(SHAPES), "The chance that its top bet of each shape stands", UNIT)
    bombed: int = field((), "The chance that a rival in the trick may play a bomb", UNIT)
    topped: int = field((), "The chance that one can top the bet in kind", UNIT)
    trumped: int = field((), "The chance that one can beat it with an element card", UNIT)
    rival_left: int = field((), "1 + the fewest values that one would have after topping it", MOST)
    raises: int = field((), "The higher bets of its shape that the hand can still pay for", VALUES)
    last_word: int = field((), "The chance that the best of them stands", UNIT)
    own_bomb: int = field((), "The hand still holds a bomb that may be played")
    own_element: int = field((), "It holds an element card that beats such a bet")


@entry
def count_cards(
    observations: Bytes, counts: Array, actions: Array, packed: Bytes, rows: Bytes
) -> None:
    """Fill in the zeros after each row's rating. The moves must be of these very observations."""
    edition, state, first = opened(packed, PackedEdition), blank(State), 0
    for game in range(len(counts)):
        if counts[game] > 1 and read(observations[game], edition, state):
            rivals, tallies = blank(Rivals), blank(Tallies)
            model_rivals(state, edition, rivals)
            for like in SHAPES:
                estimate_topped(state, rivals, like)
                for bet in range(like, like + tops_of(like)):
                    tallies.of[bet] = tally(rivals.topped[LATER, bet])
            bombed = 0 if state.forbidden else in_units(bomb_chance(rivals))
            for row in range(first, first + counts[game]):
                holding, tactics = opened(rows[row], Holding), opened(rows[row, FIRST:], Tactics)
                split_twice(holding, tallies, tactics.kept, tactics.spun)
                describe_control(holding, rivals, tactics)
                tactics.bombed = bombed
                if state.question == Question.PAY or is_declaration(state, signed(actions[row, 0])):
                    bet, laid = bet_made(state, actions[row])
                    left = without(state.hands[state.seat], laid)
                    describe_bet(state, edition, rivals, bet, left, tactics)
        first += counts[game]


@kernel
def describe_control(holding: Holding, rivals: Rivals, tactics: Tactics) -> None:
    width, values = 0, 0
    for shape, like in enumerate(SHAPES):
        if WIDTH[like] != width:
            width, values = WIDTH[like], 0
            for value in range(VALUES):
                copies = holding.values[value]
                values |= int((copies - holding.bound[value] >= width) | (copies == width)) << value
        low = highest(stretch_tops(values, LENGTH[like])) - LENGTH[like] + 1
        tactics.control[shape] = in_units(1 - rivals.topped[LATER, like + max(low, 0)]) * (low >= 0)


@kernel
def describe_bet(
    state: State, edition: PackedEdition, rivals: Rivals, bet: int, left: Cards, tactics: Tactics
) -> None:
    supply, like, fewest, bomb = blank(Supply), bet - LOW[bet], MOST, 0
    stock_all(supply, state, edition, left)
    for index in range(rivals.count):
        rival = opened(rivals.each[index], Rival)
        if rival.in_trick:
            bomb = max(bomb, rival.bomb)
            fewest = min(
                fewest, 1 + rival.values - SIZE[bet] if rival.values >= SIZE[bet] else MOST
            )
    tactics.rival_left, tactics.own_bomb = (
        clipped(fewest),
        best_bomb(supply) > bet and not state.forbidden,
    )
    if KIND[bet] == Kind.BOMB:
        tactics.topped = UNIT * (bomb > bet)
        return
    estimate_topped(state, rivals, like)
    tactics.topped = in_units(rivals.topped[NOW, bet])
    standing, state.standing = state.standing, bet
    beating, state.standing = beating_tops(state), standing
    raises = payable_tops(supply, like, beating)
    if raises:
        best = highest(raises & -raises if state.inverted else raises)
        tactics.raises = ones(raises)
        tactics.last_word = in_units(1 - rivals.topped[NOW, bet + best - TOP[bet]])
    if not state.forbidden:
        tactics.trumped = in_units(element_chance(state, edition, rivals, bet))
        for card in each(among(left, ELEMENTS)):
            tactics.own_element |= element_beats(edition, card, bet)


@kernel
def in_units(chance: float) -> int:
    return int(chance * UNIT + 0.5)
