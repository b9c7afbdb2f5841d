"""The table as one viewer sees it, and as plain text.

In text, a blue card is followed by what it shows: `fire-3[7 fire]`.
"""

from collections.abc import Iterable
from dataclasses import dataclass

from ..engine.encoding.observation import MOST
from .abilities import ability_words
from .phrases import QUESTIONS, TIE_BREAK, bet_words, capital, counted, seat_words, series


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


def table_text(view: View, ending: str = "") -> str:
    """Write a view as lines of text.

    Args:
        view: The table as a seat or an onlooker sees it.
        ending: Why play has stopped, if it has.

    Returns:
        The lines, with no newline after the last.
    """
    if view.to_move is None and not ending:
        ending = "The game is over." if view.winner is None else f"Seat {view.winner} has won."
    if ending and view.tie_break:
        ending = f"{ending} {view.tie_break}"
    trick = [ending] if ending else [*trick_lines(view), _turn(view)]
    setting = f"Panda tile: {view.panda}. {view.goal}"
    return "\n".join([_mandate(view), setting, *seat_lines(view, bool(ending)), *trick])


def seat_lines(view: View, ended: bool = False) -> list[str]:
    """Each seat's points and cards, then the pile and the discards."""
    lines = []
    for number, seat in enumerate(view.seats):
        status = "" if ended else f", {seat.status}"
        marker = ">" if number == view.to_move and not ended else " "
        name = f"Seat {number}{' (you)' * (number == view.viewer)}"
        lines.append(f"{marker} {name}: score {seat.score}, hand {seat.hand_size}{status}")
        unseen = ["?"] * (seat.hand_size - len(seat.hand))
        if seat.hand_size:
            lines.append(f"    hand: {_row([*seat.hand, *unseen])}")
        if seat.laid:
            lines.append(f"    laid: {_row(seat.laid)}")
    return [*lines, f"Pile: {view.pile}. Discards: {_row(view.discards) or 'none'}"]


def trick_lines(view: View) -> list[str]:
    """The standing bet, what the mandate has changed, and a move that is half made."""
    lines = [f"Standing bet: {view.standing}, by seat {view.maker}."] if view.standing else []
    lines += view.trick_rules
    if view.declared:
        lines.append(f"Declared: {view.declared}. Picked: {_row(view.picked) or 'none yet'}")
    return lines


def _row(cards: Iterable[object]) -> str:
    return " ".join(map(str, cards))


def _mandate(view: View) -> str:
    if view.mandate is None:
        return "Base game: no mandate."
    ability = f" {ability_words(view.ability).rule}" if view.ability else ""
    variant = " The variant is on." if view.variant else ""
    return f"Mandate: {view.mandate} (white {view.herald_value}).{ability}{variant}"


def _turn(view: View) -> str:
    return f"Seat {view.to_move} is to {QUESTIONS[view.question] if view.question else 'move'}."
