"""An observation in words. A view is built from the observation alone, so it can tell no more."""

from collections.abc import Iterable

import numpy as np

from ..engine.encoding.determinize import declared_bet, standing_bet, which
from ..engine.encoding.observation import POSITION_SIZE, Position
from ..engine.jit.primitives import bits, opened
from ..engine.rules.cards import ANIMAL_NAMES, NONE, RANK_OF, SUIT_OF, VALUE_NAMES, VALUES
from ..engine.rules.edition import PackedEdition
from ..formats.editions import Edition
from ..formats.names import (
    ABILITY_NAMES,
    BET_NAMES,
    CARD_NAMES,
    KIND_NAMES,
    QUESTION_NAMES,
    SUIT_NAMES,
    TILE_NAMES,
)
from ..typing import Array, Bytes
from .phrases import element_words
from .views import Card, Seat, View

_ORDER = (*VALUE_NAMES, "water", "element")


def view_of(
    data: Bytes,
    edition: Edition,
    seat: int,
    to_move: int | None,
    round_: int | None = None,
    winner: int | None = None,
) -> View:
    """Put an observation into words.

    Args:
        data: The seat's observation, or a whole position with that seat to move.
        edition: The game's edition.
        seat: The seat's number. An observation counts seats from its own.
        to_move: The seat to move. It and the rest are not in an observation.
        round_: The round's number.
        winner: The game's winner.

    Returns:
        The seat's view, or for a whole position an onlooker's.
    """
    padded = np.zeros(POSITION_SIZE, np.int8)
    padded[: len(data)] = data
    seen, packed = opened(padded, Position), opened(edition.packed, PackedEdition)
    players, mandate = int(seen.seated.sum()), which(seen.mandate)

    def absolute(steps: int) -> int:
        return (seat + steps) % players

    return View(
        viewer=None if len(data) == POSITION_SIZE else seat,
        to_move=to_move,
        question=_name(QUESTION_NAMES, which(seen.question)),
        seats=tuple(_seat(seen, edition, (other - seat) % players) for other in range(players)),
        standing=_name(BET_NAMES, standing_bet(seen)),
        maker=absolute(which(seen.maker)) if seen.maker.any() else None,
        declared=_name(BET_NAMES, declared_bet(seen)),
        picked=_flagged(CARD_NAMES, seen.picked),
        target=absolute(which(seen.target) + 1) if seen.target.any() else None,
        forbidden=bool(seen.forbidden),
        inverted=bool(seen.inverted),
        mandate=_name(ANIMAL_NAMES, mandate),
        herald_value=None if mandate == NONE else VALUE_NAMES[packed.herald_value[mandate]],
        ability=ABILITY_NAMES[packed.ability[mandate]] if seen.abilities else None,
        variant=bool(seen.variant),
        panda=TILE_NAMES[seen.spinning],
        suits=_flagged(SUIT_NAMES, seen.suits),
        pile=int(seen.pile),
        discards=_flagged(CARD_NAMES, seen.discards),
        target_score=int(packed.target_score),
        show_out_cap=int(packed.show_out_cap),
        edition=edition.name,
        round=round_,
        winner=winner,
        last_round=bool(seen.last_round),
    )


def _seat(seen: Position, edition: Edition, steps: int) -> Seat:
    def cards(held: Array, marks: Array) -> tuple[Card, ...]:
        return by_value(card_of(int(card), edition, marks[card]) for card in np.flatnonzero(held))

    held = (abs(seen.public) == 1 + steps) | (seen.hidden == 1 + steps)
    return Seat(
        score=int(seen.scores[steps]),
        hand=cards(held | seen.hand_white if steps == 0 else held, seen.public),
        hand_size=int(seen.hand_sizes[steps]),
        laid=cards(abs(seen.laid) == 1 + steps, seen.laid),
        in_trick=bool(seen.in_trick[steps]),
        shown_out=bool(seen.shown_out[steps]),
        gain=int(seen.gains[steps]),
    )


def by_value(cards: Iterable[Card]) -> tuple[Card, ...]:
    """Lowest first, by the side that is up."""
    return tuple(sorted(cards, key=lambda card: _ORDER.index(card.face[0])))


def card_of(card: int, edition: Edition, mark: int) -> Card:
    """`mark` is as in an observation: 0 for a hidden card, and negative for a blue one."""
    name, suit, beats = CARD_NAMES[card], SUIT_OF[card], None
    if RANK_OF[card] == VALUES:
        packed = opened(edition.packed, PackedEdition)
        kinds = [KIND_NAMES[kind] for kind in bits(packed.element_kinds[suit])]
        top = VALUE_NAMES[packed.element_min_top[suit]]
        beats = element_words(kinds, packed.element_min_values[suit], top)
    return Card(name, bool(mark < 0), bool(mark), edition.blue_side(name), beats)


def _name(names: tuple[str, ...], index: int) -> str | None:
    return None if index == NONE else names[index]


def _flagged(names: tuple[str, ...], flags: Array) -> tuple[str, ...]:
    return tuple(names[index] for index in np.flatnonzero(flags))
