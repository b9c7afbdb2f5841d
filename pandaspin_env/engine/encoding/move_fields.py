"""The fields of whole moves and their context. The encoder, decoder and docs all read these.

They hold values, symbols and counts, and no card ids, so they mean the same in every edition.
"""

from ...typing import Array
from ..jit.layout import Record
from ..rules.bets import MAX_LENGTH, MAX_SIZE, MAX_WIDTH, Kind
from ..rules.cards import CARDS, SUITS, VALUES, Ability
from .observation import MOST, OPPONENTS, QUESTIONS, SEATS, field
from .verbs import MOVE_VERBS

SYMBOL_ORDER = "bamboo, pandas, fires and water"


class Holding(Record):
    """Your hand and your laid cards. A move's row and the context both begin with this."""

    values: Array = field(VALUES, "Copies of each value in your hand", MOST)
    white: Array = field(VALUES, "Of those, the ones on white cards", SUITS)
    blue: Array = field(VALUES, "The ones on blue cards", MOST)
    bound: Array = field(VALUES, "The ones on cards that hold two or three values", MOST)
    symbols: Array = field(4, f"The {SYMBOL_ORDER} on your blue cards", MOST)
    spun_values: Array = field(VALUES, "Copies that your white cards would show if spun", MOST)
    spun_symbols: Array = field(4, "The symbols that they would show", MOST)
    elements: int = field((), "Element cards in your hand", SUITS)
    element_kinds: Array = field(4, "Those that can beat a single, set, run and formation", SUITS)
    element_values: int = field((), "The values that they need beyond one, added up", MOST)
    element_tops: int = field((), "The lowest top values that they need, added up", MOST)
    hand_size: int = field((), "Cards in your hand", CARDS)
    blue_size: int = field((), "Of those, the blue ones", CARDS)
    public_size: int = field((), "The public ones", CARDS)
    heralds: int = field((), "The heralds", SUITS)
    laid_size: int = field((), "Cards that you have laid in this trick", CARDS)
    laid_blue: int = field((), "One of them is blue, so a pass discards them")
    laid_values: Array = field(VALUES, "Copies that they would return as, after a pass", MOST)
    laid_symbols: Array = field(4, "The symbols that they would return with", MOST)


class MoveRow(Holding):
    """One whole move. The holding is what the move leaves, without any card that it draws."""

    verb: Array = field(MOVE_VERBS, "What the move is: a flag for each verb up to `spin`")
    variant: int = field((), "It plays heralds as symbols")
    bet_kind: Array = field(len(Kind), "The kind of the bet that it makes")
    bet_top: Array = field(VALUES, "Its top value")
    bet_length: int = field((), "How many different values it has", MAX_LENGTH)
    bet_width: int = field((), "How many of each", MAX_WIDTH)
    bet_cards: int = field((), "How many cards it lays", MAX_SIZE)
    bet_heralds: int = field((), "How many of them could activate the mandate", SUITS)
    needs_ability: int = field((), "The bet is legal only by `match` or `extend`")
    shown_answers: int = field(
        (), "Tops that beat it, for which an opponent in the trick shows the copies", VALUES
    )
    open_answers: int = field((), "The same, if any unseen card may be theirs", VALUES)
    element_answers: int = field((), "Element cards that beat it, and may be an opponent's", SUITS)
    earns: Array = field(3, "The bamboo, pandas and fires that it sets off", MOST)
    points: int = field((), "The points that it gains at once, by `graze` or a hungry panda")
    drawn: int = field((), "Cards that it gives you which you have not seen", SUITS)
    target: Array = field(OPPONENTS, "The opponent that it aims at")
    target_score: int = field((), "That opponent's points", MOST)
    target_hand_size: int = field((), "Their cards in hand", CARDS)
    target_hidden_size: int = field((), "Of those, how many are not public", CARDS)
    target_laid_size: int = field((), "Their laid cards", CARDS)
    target_laid_blue: int = field((), "One of those is blue")
    target_in_trick: int = field((), "They are in the trick")


class Context(Holding):
    """What is the same for all the moves of a decision. The holding is before the move."""

    question: Array = field(QUESTIONS, "What you are asked; `turn` in the middle of a turn's move")
    pending: Array = field(3, "Your bamboo, pandas and fires that are still to resolve", MOST)
    passing: int = field((), "Variant: your turn will count as a pass")
    target: Array = field(OPPONENTS, "The opponent that you are swapping with")

    standing_kind: Array = field(len(Kind), "The standing bet's kind; all 0 for the leader")
    standing_top: Array = field(VALUES, "Its top value")
    standing_length: int = field((), "How many different values it has", MAX_LENGTH)
    standing_width: int = field((), "How many of each", MAX_WIDTH)
    forbidden: int = field((), "`forbid` holds for this trick")
    inverted: int = field((), "`invert` holds for this trick")

    seated: Array = field(SEATS, "The seat is in the game")
    scores: Array = field(SEATS, "Points", MOST)
    short: Array = field(SEATS, "The target score less those points", MOST, -MOST)
    gains: Array = field(SEATS, "Change in points this round", MOST, -MOST)
    hand_sizes: Array = field(SEATS, "Cards in hand", CARDS)
    hidden_sizes: Array = field(SEATS, "Of those, how many are not public", CARDS)
    laid_sizes: Array = field(SEATS, "Cards laid in this trick", CARDS)
    laid_blues: Array = field(SEATS, "One of them is blue")
    in_trick: Array = field(SEATS, "Has neither passed nor shown out")
    has_bet: Array = field(SEATS, "Has bet in this trick")
    maker: Array = field(SEATS, "Made the standing bet")
    shown_out: Array = field(SEATS, "1 for the first to show out, and so on; 0 if not yet", SEATS)
    starter: Array = field(SEATS, "Started this round")

    public_values: Array = field(
        (OPPONENTS, VALUES), "Copies of each value in each opponent's public cards", MOST
    )
    public_symbols: Array = field((OPPONENTS, 4), f"The {SYMBOL_ORDER} on them", MOST)
    public_elements: Array = field(OPPONENTS, "The element cards among them", SUITS)
    returning_values: Array = field(
        (OPPONENTS, VALUES), "Copies that each opponent's laid cards would return as", MOST
    )
    returning_symbols: Array = field((OPPONENTS, 4), "The symbols that they would have", MOST)
    unseen: Array = field(VALUES + 1, "Unseen cards of each white value, then elements", SUITS)
    unseen_heralds: int = field((), "The heralds among them", SUITS)
    recoverable: Array = field(VALUES, "Under `recover`: copies on the discards' blue sides", MOST)
    pile: int = field((), "Cards in the draw pile", CARDS)

    spinning: int = field((), "The panda tile is `spinning`, not `hungry`")
    variant: int = field((), "The variant is on")
    last_round: int = field((), "The episode ends with this round")
    dealt: int = field((), "The edition's `hand_size`", CARDS)
    show_out_cap: int = field((), "Its `show_out_cap`", CARDS)
    element_draw: int = field((), "Its `element_draw`", SUITS)
    bombs_may_lead: int = field((), "Its `bombs_may_lead`")
    herald_value: Array = field(VALUES, "The white value of the heralds; all 0 in the base game")
    # Last, so that a new ability moves no other field.
    ability: Array = field(len(Ability), "The ability in force; all 0 if abilities are off")


MOVE_SIZE = MoveRow.nbytes
CONTEXT_SIZE = Context.nbytes
