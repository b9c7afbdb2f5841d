"""An observation in words. A view is built from the observation alone, so it can tell no more."""

from dataclasses import dataclass

import numpy as np

from ..engine.encoding.determinize import declared_bet, standing_bet, which
from ..engine.encoding.observation import MOST, POSITION_SIZE, Position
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
from .abilities import ability_words
from .phrases import TIE_BREAK, bet_words, capital, counted, element_words, seat_words, series
from .text import table_text

_ORDER = (*VALUE_NAMES, "water", "element")


@dataclass(frozen=True)
class Card:
    """A card as it lies."""

    name: str
    """Such as `fire-3`, whichever side is up."""
    blue: bool
    """It lies blue side up."""
    public: bool
    """Every seat has seen it."""
    blue_side: str | None
    """What it shows when spun; None for an element card."""
    beats: str | None = None
    """The bets that an element card beats, in words."""

    @property
    def suit(self) -> str:
        """Such as `fire`."""
        return self.name.partition("-")[0]

    @property
    def face(self) -> tuple[str, ...]:
        """The values and symbols on the side that is up, or `element`."""
        side = self.blue_side if self.blue and self.blue_side else self.name.partition("-")[2]
        return tuple(side.split())

    @property
    def words(self) -> str:
        """The card for a sentence: `fire-3`, or `fire-3 (blue 7 + fire)`."""
        return f"{self.name} (blue {' + '.join(self.face)})" if self.blue else self.name

    def __str__(self) -> str:
        return f"{self.name}[{self.blue_side}]" if self.blue else self.name


@dataclass(frozen=True)
class Seat:
    """What a viewer sees of one player."""

    score: int
    hand: tuple[Card, ...]
    """The cards that the viewer can see, lowest first by the side that is up."""
    hand_size: int
    laid: tuple[Card, ...]
    in_trick: bool
    shown_out: bool
    gain: int = 0
    """The change in its points this round."""

    @property
    def status(self) -> str:
        """`in the trick`, `passed` or `shown out`."""
        return "shown out" if self.shown_out else "in the trick" if self.in_trick else "passed"


@dataclass(frozen=True)
class View:
    """The table as one seat sees it, or with all hands shown. Seats count from seat 0.

    `Game.view` makes one, and `print` shows it as text.

    Example:
        >>> from pandaspin_env import Game
        >>> view = Game(players=2, seed=0).view(0)
        >>> [len(seat.hand) for seat in view.seats]  # the cards that seat 0 can see
        [12, 0]
    """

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
    show_out_cap: int
    edition: str
    round: int | None
    winner: int | None
    last_round: bool = False
    """The game ends with this round, and is won by the largest gain in it."""

    def __str__(self) -> str:
        return table_text(self)

    @property
    def goal(self) -> str:
        """When the game ends and who then wins, in words."""
        if self.last_round:
            return "The game ends with this round, and the largest gain in it wins."
        points = counted(self.target_score, "point")
        return f"When a round ends with someone on {points} or more, the most points wins."

    @property
    def tie_break(self) -> str | None:
        """Why the winner won, in words, if the game ended in a tie."""
        points = [seat.gain if self.last_round else seat.score for seat in self.seats]
        best = max(points)
        # An observation's counts stop at MOST, so two that reach it may differ.
        if self.winner is None or points.count(best) == 1 or best == MOST:
            return None
        tied = series(seat_words(n, self.viewer) for n, each in enumerate(points) if each == best)
        level = f"{'a gain of ' * self.last_round}{counted(best, 'point')}"
        return f"{capital(tied)} tied on {level}, and {TIE_BREAK}."

    @property
    def bet_to_beat(self) -> str:
        """The standing bet, in words."""
        if self.standing is None:
            return "A new trick: nothing to beat"
        if self.maker == self.viewer:
            return f"Your bet stands: {bet_words(self.standing)}"
        return f"To beat: {bet_words(self.standing)}, by seat {self.maker}"

    @property
    def trick_rules(self) -> list[str]:
        """What the mandate has changed for this trick, in words."""
        holds = {"invert": self.inverted, "forbid": self.forbidden}
        return [f"{capital(ability_words(name).lasting)}." for name in holds if holds[name]]

    def is_herald(self, card: Card) -> bool:
        """Whether the card is a white one of the mandate's animal."""
        return not card.blue and card.face == (self.herald_value,)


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
        found = (card_of(int(card), edition, marks[card]) for card in np.flatnonzero(held))
        return tuple(sorted(found, key=lambda card: _ORDER.index(card.face[0])))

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
