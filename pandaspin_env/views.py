"""An observation in words. A view is built from the observation alone, so it can tell no more."""

from dataclasses import dataclass

import numpy as np

from .editions import Edition
from .engine.cards import ANIMAL_NAMES, NONE, VALUE_NAMES
from .engine.edition import Table
from .engine.imagine import declared_bet, standing_bet, which
from .engine.layout import Array, Bytes
from .engine.observation import POSITION_SIZE, Position
from .engine.primitives import opened
from .names import ABILITY_NAMES, BET_NAMES, CARD_NAMES, QUESTION_NAMES, SUIT_NAMES, TILE_NAMES


@dataclass(frozen=True)
class Card:
    name: str
    blue: bool
    """It lies blue side up."""
    public: bool
    blue_side: str | None
    """What it shows when spun; None for an element card."""

    def __str__(self) -> str:
        return f"{self.name}[{self.blue_side}]" if self.blue else self.name


@dataclass(frozen=True)
class Seat:
    score: int
    hand: tuple[Card, ...]
    """The cards that the viewer can see."""
    hand_size: int
    laid: tuple[Card, ...]
    in_trick: bool
    shown_out: bool


@dataclass(frozen=True)
class View:
    """The table as one seat sees it, or with all hands shown. Seats count from seat 0."""

    viewer: int | None
    to_move: int | None
    question: str | None
    """What the seat to move is asked; None if that is not the viewer."""
    seats: tuple[Seat, ...]
    standing: str | None
    maker: int | None
    declared: str | None
    """The bet that is being paid for, in the middle of an environment's move."""
    picked: tuple[str, ...]
    target: int | None
    """The other seat in a swap."""
    forbidden: bool
    inverted: bool
    mandate: str | None
    herald_value: str | None
    ability: str | None
    """None if abilities are off."""
    variant: bool
    panda: str
    suits: tuple[str, ...]
    pile: int
    discards: tuple[str, ...]
    target_score: int


def view_of(data: Bytes, edition: Edition, seat: int, to_move: int | None) -> View:
    """From the seat's observation, or from a whole position with that seat to move."""
    padded = np.zeros(POSITION_SIZE, np.int8)
    padded[: len(data)] = data
    seen, table = opened(padded, Position), opened(edition._table, Table)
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
        herald_value=None if mandate == NONE else VALUE_NAMES[table.herald_value[mandate]],
        ability=ABILITY_NAMES[table.ability[mandate]] if seen.abilities else None,
        variant=bool(seen.variant),
        panda=TILE_NAMES[seen.spinning],
        suits=_flagged(SUIT_NAMES, seen.suits),
        pile=int(seen.pile),
        discards=_flagged(CARD_NAMES, seen.discards),
        target_score=int(table.target_score),
    )


def _seat(seen: Position, edition: Edition, steps: int) -> Seat:
    def cards(held: Array, marks: Array) -> tuple[Card, ...]:
        return tuple(
            Card(name, bool(marks[card] < 0), bool(marks[card]), edition.blue_side(name))
            for card, name in enumerate(CARD_NAMES)
            if held[card]
        )

    held = (abs(seen.public) == 1 + steps) | (seen.hidden == 1 + steps)
    return Seat(
        score=int(seen.scores[steps]),
        hand=cards(held | seen.hand_white if steps == 0 else held, seen.public),
        hand_size=int(seen.hand_sizes[steps]),
        laid=cards(abs(seen.laid) == 1 + steps, seen.laid),
        in_trick=bool(seen.in_trick[steps]),
        shown_out=bool(seen.shown_out[steps]),
    )


def _name(names: tuple[str, ...], index: int) -> str | None:
    return None if index == NONE else names[index]


def _flagged(names: tuple[str, ...], flags: Array) -> tuple[str, ...]:
    return tuple(names[index] for index in np.flatnonzero(flags))
