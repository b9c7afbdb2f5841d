"""The fields of an observation. The encoder, decoder, spaces and docs all read these."""

from typing import Any

import numpy as np

from pandaspin_env.typing import Array

from ..jit.layout import Field, Record
from ..rules.actions import MAX_PLAYERS
from ..rules.bets import MAX_LENGTH, MAX_SIZE, MAX_WIDTH, Kind
from ..rules.cards import CARDS, MANDATES, SUITS, SYMBOLS, VALUES
from ..rules.state import Question

QUESTIONS = int(Question.NOTHING)
MOST = 127  # counts stop here
SEATS = MAX_PLAYERS
OPPONENTS = MAX_PLAYERS - 1


def field(shape: int | tuple[int, ...], meaning: str, high: int = 1, low: int = 0) -> Any:
    return Field(shape if isinstance(shape, tuple) else (shape,), np.int8, low, high, meaning)


class Summary(Record):
    """The start of an observation: counts and flags that a small network learns from directly."""

    hand_white: Array = field(CARDS, "Your cards that are white side up, and your element cards")
    hand_blue: Array = field(CARDS, "Your cards that are blue side up")
    values: Array = field(VALUES, "Copies of each value in your hand, less picked cards", MOST)
    water: int = field((), "Water symbols in your hand, less picked cards", MOST)
    laid_values: Array = field(VALUES, "Copies that your laid cards would return as, spun", MOST)
    laid_water: int = field((), "Water symbols that they would return with", MOST)
    heralds: int = field((), "Heralds in your hand", SUITS)
    unseen: Array = field(VALUES + 1, "Unseen cards of each white value, then elements", SUITS)
    public_values: Array = field(
        (OPPONENTS, VALUES), "Copies of each value in each opponent's public cards", MOST
    )
    public_water: Array = field(OPPONENTS, "Water symbols in each opponent's public cards", MOST)

    standing_kind: Array = field(len(Kind), "The standing bet's kind; all 0 for the leader")
    standing_top: Array = field(VALUES, "Its top value")
    standing_length: int = field((), "How many different values it has", MAX_LENGTH)
    standing_width: int = field((), "How many of each", MAX_WIDTH)
    forbidden: int = field((), "`forbid` holds for this trick")
    inverted: int = field((), "`invert` holds for this trick")

    seated: Array = field(SEATS, "The seat is in the game")
    scores: Array = field(SEATS, "Points", MOST)
    hand_sizes: Array = field(SEATS, "Cards in hand", CARDS)
    hidden_sizes: Array = field(SEATS, "Of those, how many are not public", CARDS)
    laid_sizes: Array = field(SEATS, "Cards laid in this trick", CARDS)
    laid_blue: Array = field(SEATS, "One of them is blue, so a pass discards them")
    in_trick: Array = field(SEATS, "Has neither passed nor shown out")
    has_bet: Array = field(SEATS, "Has bet in this trick")
    maker: Array = field(SEATS, "Made the standing bet")

    question: Array = field(QUESTIONS, "What you are asked; all 0 if you are not to move")
    declared_kind: Array = field(len(Kind), "The kind of the bet that you are paying for")
    declared_values: Array = field(VALUES, "How many of each value it has", MAX_WIDTH)
    due: int = field((), "How many values are still to pay", MAX_SIZE)
    needs_ability: int = field((), "Your bet is legal only by `match` or `extend`")
    herald: Array = field(SUITS, "Variant: the suit of the herald that you are asked about")
    roles: Array = field(SUITS, "Variant, by suit: 1 bamboo, 2 panda, 3 fire, 4 water", SYMBOLS)
    passing: int = field((), "Variant: your turn will count as a pass")
    symbols: Array = field(3, "Your bamboo, pandas and fires that are still to resolve", MOST)
    target: Array = field(OPPONENTS, "The opponent that you are swapping with")

    mandate: Array = field(MANDATES, "This round's mandate; all 0 in the base game")
    abilities: int = field((), "Abilities are on")
    variant: int = field((), "The variant is on")
    spinning: int = field((), "The panda tile is `spinning`, not `hungry`")
    suits: Array = field(SUITS, "The suits in play")
    pile: int = field((), "Cards in the draw pile", CARDS)


class Observation(Summary):
    """All that a seat may know. The fields after the summary complete it, card by card."""

    public: Array = field(
        CARDS, "1 + the seat that holds this public card; negative if blue", SEATS, -SEATS
    )
    laid: Array = field(CARDS, "1 + the seat that laid this card; negative if blue", SEATS, -SEATS)
    discards: Array = field(CARDS, "The card is discarded")
    picked: Array = field(CARDS, "The cards of the move that you are making")
    mandates_seen: Array = field(MANDATES, "Revealed since the mandates were last shuffled")
    gains: Array = field(SEATS, "Change in points this round", MOST, -MOST)
    shown_out: Array = field(SEATS, "1 for the first to show out, and so on; 0 if not yet", SEATS)
    starter: Array = field(SEATS, "Started this round")
    last_round: int = field((), "The episode ends with this round")


class Position(Observation):
    """The whole position: the observation of the seat to move, then what that seat cannot see."""

    hidden_values: Array = field(
        (OPPONENTS, VALUES + 1), "Each opponent's hidden cards by white value, then elements", SUITS
    )
    hidden: Array = field(CARDS, "1 + the seat that holds this hidden card", SEATS)
    order: Array = field(CARDS, "1 + the place in the deck of a hidden or undrawn card", CARDS)
    seat: Array = field(SEATS, "Which seat, counted from seat 0, is to move")


OBSERVATION_SIZE = Observation.nbytes
POSITION_SIZE = Position.nbytes
