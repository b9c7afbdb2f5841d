"""Each seat's history of the round: what it has seen, one event a row.

`events[seat]` is a ring that holds the seat's last events, and `totals[seat]` counts all that it
has had this round. Each ring is written as its seat may know, so reading one needs no filter.
"""

from ...typing import Array, Bytes
from ..jit.compiler import kernel
from ..jit.layout import Record
from ..jit.primitives import blank, copy_record, each, opened
from ..jit.sets import has
from ..rules.actions import FIRST_BET, FIRST_SYMBOL, SKIP, first_action
from ..rules.bets import KIND, LENGTH, MAX_LENGTH, MAX_WIDTH, TOP, WIDTH, Kind
from ..rules.cards import CARDS, MANDATES, NONE, SUIT_OF, SUIT_SIZE, SUITS, SYMBOLS, VALUES, Ability
from ..rules.edition import PackedEdition
from ..rules.mandates import blind_card
from ..rules.rounds import deal, shuffle_round
from ..rules.state import Question, State, hidden
from ..rules.turns import take_action, target_of
from .observation import MOST, QUESTIONS, SEATS, field
from .verbs import Verb, is_mid_move, verb_of

EVENT_CARDS = SUIT_SIZE  # the largest hand that can be dealt
MOST_EVENTS = 1 + CARDS // EVENT_CARDS  # from one action: a target, and the hand that it reveals


class Event(Record):
    """One row of a history. Seats count clockwise from you, and 0 means "none" in every field."""

    number: int = field((), "1 for your first event of the round, and so on, up to 127", MOST)
    verb: int = field((), "What happened: 1 + its place in the list of verbs", len(Verb))
    seat: int = field((), "1 + the seat that moved, or that drew or revealed cards", SEATS)
    question: int = field((), "1 + the question that the move answered", QUESTIONS)
    target: int = field((), "1 + the seat aimed at or swapped with; in a deal, the starter", SEATS)
    mandate: int = field((), "In a deal, 1 + the round's mandate", MANDATES)
    bet_kind: int = field((), "1 + the bet's kind", len(Kind))
    bet_top: int = field((), "1 + its top value", VALUES)
    bet_length: int = field((), "How many different values it has", MAX_LENGTH)
    bet_width: int = field((), "How many of each", MAX_WIDTH)
    count: int = field((), "How many cards, whether or not you saw them", EVENT_CARDS)
    cards: Array = field(EVENT_CARDS, "1 + each card that you saw; negative if blue", CARDS, -CARDS)
    roles: Array = field(SUITS, "Variant: 1 + the symbol that each card was played as", SYMBOLS)


EVENT_SIZE = Event.nbytes


@kernel
def play_on_noted(
    state: State, edition: PackedEdition, action: int, events: Bytes, totals: Array
) -> None:
    """As `play_on`, noting each action and each deal."""
    before = blank(State)
    while True:
        copy_record(state, before)
        take_action(state, edition, action)
        if action != NONE:
            note_action(before, state, action, events, totals)
        if state.question == Question.DEAL:
            shuffle_round(state, edition)
            deal(state, edition)
            note_deal(state, events, totals)
        elif state.choices != 1:
            return
        action = first_action(state.legal)  # NONE after a deal


@kernel
def note_deal(state: State, events: Bytes, totals: Array) -> None:
    """Begin each seat's history anew, with its hand."""
    for seat in range(state.players):
        event, totals[seat] = blank(Event), 0
        event.verb, event.seat = 1 + Verb.DEAL, 1 + seat
        event.target, event.mandate = 1 + state.starter, 1 + state.mandate
        for card in each(state.hands[seat]):
            add_card(event, card, False)
        tell(event, seat, state.players, events, totals)


@kernel
def note_action(before: State, after: State, action: int, events: Bytes, totals: Array) -> None:
    """Add what an action showed to each seat. Nothing is shown until a move is whole."""
    if is_mid_move(after.question):
        return
    event, mover = blank(Event), before.seat
    describe_move(before, action, event)
    for seat in range(before.players):
        # Being asked a question can betray a card, so others are not shown a skip.
        if seat == mover or event.verb != 1 + Verb.SKIP:
            tell(event, seat, before.players, events, totals)
    aimed = before.question == Question.TARGET
    if after.drawn > before.drawn:
        note_draw(before, after, event.target - 1 if aimed else mover, events, totals)
    if aimed and before.ability == Ability.REVEAL:
        note_reveal(before, event.target - 1, events, totals)


@kernel
def describe_move(state: State, action: int, event: Event) -> None:
    """The move that ends with this action, with seats counted from seat 0."""
    question, verb = state.question, verb_of(state.question, action)
    event.verb, event.seat = 1 + verb, 1 + state.seat
    event.question = 1 + (Question.TURN.value if is_mid_move(question) else question)
    if is_mid_move(question):
        for card in each(state.picked):
            if question != Question.PAY:
                event.roles[event.count] = state.roles[SUIT_OF[card]]
            add_card(event, card, has(state.blue, card))
    if question == Question.ROLE and action != SKIP:
        event.roles[event.count] = 1 + action - FIRST_SYMBOL
        add_card(event, state.herald, False)
    if action < CARDS:
        spun = question == Question.SPIN or question == Question.RECOVER
        add_card(event, action, spun or has(state.blue, action))
    if verb == Verb.TAKE_HIDDEN:
        add_card(event, blind_card(state), False)
    if verb == Verb.TARGET:
        event.target = 1 + target_of(state, action)
    if question == Question.TAKE or question == Question.GIVE:
        event.target = 1 + state.target
    if verb == Verb.BET:
        bet = state.declared if question == Question.PAY else action - FIRST_BET
        event.bet_kind, event.bet_top = 1 + KIND[bet], 1 + TOP[bet]
        event.bet_length, event.bet_width = LENGTH[bet], WIDTH[bet]


@kernel
def note_draw(before: State, after: State, drawer: int, events: Bytes, totals: Array) -> None:
    for seat in range(before.players):
        event = blank(Event)
        event.verb, event.seat = 1 + Verb.DRAW, 1 + drawer
        if seat == drawer:
            for index in range(before.drawn, after.drawn):
                add_card(event, int(before.deck[index]), False)
        event.count = after.drawn - before.drawn
        tell(event, seat, before.players, events, totals)


@kernel
def note_reveal(state: State, holder: int, events: Bytes, totals: Array) -> None:
    """The cards that became public, in as many events as they need."""
    for seat in range(state.players):
        event = blank(Event)
        event.verb, event.seat = 1 + Verb.REVEAL, 1 + holder
        for card in each(hidden(state, holder)):
            if event.count == EVENT_CARDS:
                tell(event, seat, state.players, events, totals)
                event.count = 0
                for place in range(EVENT_CARDS):
                    event.cards[place] = 0
            add_card(event, card, False)
        if event.count > 0:
            tell(event, seat, state.players, events, totals)


@kernel
def add_card(event: Event, card: int, blue: bool) -> None:
    event.cards[event.count] = -1 - card if blue else 1 + card
    event.count += 1


@kernel
def tell(event: Event, seat: int, players: int, events: Bytes, totals: Array) -> None:
    """Write an event into a seat's ring, with the seats counted from that one."""
    row = opened(events[seat, totals[seat] % events.shape[1]], Event)
    copy_record(event, row)
    totals[seat] += 1
    row.number = min(totals[seat], MOST)
    row.seat += players - seat if event.seat <= seat else -seat
    if event.target > 0:
        row.target += players - seat if event.target <= seat else -seat


@kernel
def show_history(ring: Bytes, total: int, history: Bytes) -> None:
    """Copy a ring to an array of its size: zero rows, then the events, oldest first."""
    size, nothing = len(ring), blank(Event)
    place = total % size
    for row in range(size):
        source = opened(ring[place], Event) if row >= size - total else nothing
        copy_record(source, opened(history[row], Event))
        place = 0 if place + 1 == size else place + 1


@kernel
def copy_histories(events: Bytes, totals: Array, new_events: Bytes, new_totals: Array) -> None:
    for seat in range(len(events)):
        new_totals[seat] = totals[seat]
        for row in range(min(totals[seat], events.shape[1])):
            copy_record(opened(events[seat, row], Event), opened(new_events[seat, row], Event))
