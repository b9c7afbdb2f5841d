"""A move and its effects in plain sentences, found by comparing the table before and after it.

The sentences tell a viewer nothing that the viewer may not know.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from ..engine.rules import bets
from ..engine.rules.cards import VALUE_NAMES
from ..formats.names import BET_NAMES
from ..formats.notation import Move
from .abilities import ability_words
from .phrases import bet_words, counted, role_words, seat_words, series
from .questions import open_question
from .views import Card, View

_DECLINED = {"mandate": "use the mandate", "spin": "spin a card", "fire": "discard a card"}


@dataclass(frozen=True)
class Story:
    """One move, with the views that it is told from."""

    move: Move
    asked: View
    """The mover's view. Only its question, and the cards that the move shows, are told."""
    before: View
    """The listener's view before the move."""
    after: View
    """The listener's view after it, and before any new deal."""
    open_hands: bool = False
    """The listener is told what only other seats know."""

    def sentences(self) -> Iterator[str]:
        """The move, then its bamboo, the trick's end and who showed out."""
        yield from self.turn() if self.asked.question == "turn" else self.answer()
        if self.bamboo:
            yield f"{self.who} gained {counted(self.bamboo, 'point')} from bamboo."
        if self.trick_winner is not None:
            yield f"{self.name(self.trick_winner)} won the trick."
        for seat in self.shown_out:
            gain = counted(self.show_out_points, "point")
            yield f"{self.name(seat)} showed out, having no cards left, and gained {gain}."

    def turn(self) -> Iterator[str]:
        move = self.move
        if move.symbols:
            roles = role_words(move.cards, move.symbols)
            outcome = f"and bet {bet_words(move.bet)}" if move.bet else "which counts as a pass"
            heralds = "heralds" if len(move.cards) > 1 else "herald"
            yield f"{self.who} played the {heralds} {roles}, {outcome}."
        elif move.bet:
            water = water_values(move.bet, [card.face for card in self.used])
            symbols = "symbols" if len(water) > 1 else "symbol"
            stands = f"; the water {symbols} stood for {series(water)}" if water else ""
            yield f"{self.who} bet {bet_words(move.bet)} with {_cards(self.used)}{stands}."
        elif move.verb == "play":
            yield f"{self.who} played {move.cards[0]} and {self.drew(self.mover)}."
            for seat, held in enumerate(self.before.seats):
                if held.in_trick and seat != self.mover:
                    yield f"{self.name(seat)} had to pass{self.laid_fate(seat)}."
        else:
            yield f"{self.who} passed{self.laid_fate(self.mover)}."

    def answer(self) -> Iterator[str]:
        verb = self.move.verb
        if verb == "skip":
            if not self.secret:
                yield f"{self.who} chose not to {_DECLINED[self.asked.question or '']}."
        elif verb == "activate":
            yield f"{self.who} activated {self.activation}."
        elif verb == "offer":
            yield f"{self.who} chose to offer a herald, and first {self.drew(self.mover)}."
        else:
            yield open_question(self.asked).told.format_map(self)

    def laid_fate(self, seat: int) -> str:
        laid = {card.name for card in self.before.seats[seat].laid}
        cards = f"{'your' if seat == self.before.viewer else 'their'} laid cards"
        if back := [card for card in self.after.seats[seat].hand if card.name in laid]:
            return f", and {cards} came back spun: {_cards(back)}"
        return f", and {cards} were discarded, as one was already blue" if laid else ""

    def drew(self, seat: int) -> str:
        count = self.before.pile - self.after.pile
        if count == 0:
            return "drew nothing" + ", as the pile is empty" * (self.before.pile == 0)
        seen = self.new_cards(seat)
        return f"drew {_cards(seen) if seen else counted(count, 'card')}"

    def new_cards(self, seat: int) -> list[Card]:
        """The cards that the viewer now sees in the seat's hand, and did not before."""
        had = {card.name for card in self.before.seats[seat].hand}
        return [card for card in self.after.seats[seat].hand if card.name not in had]

    def name(self, seat: int | None) -> str:
        return seat_words(seat, self.before.viewer)

    @property
    def mover(self) -> int:
        return self.asked.to_move or 0

    @property
    def target(self) -> int:
        return (self.asked.target or 0) if self.move.target is None else self.move.target

    @property
    def secret(self) -> bool:
        """Another seat's `skip` is not told, as being asked can betray a card."""
        known = self.open_hands or self.before.viewer in (None, self.mover)
        return self.move.verb == "skip" and not known

    @property
    def used(self) -> list[Card]:
        """The move's cards, as they lay in the mover's hand."""
        return [card for card in self.asked.seats[self.mover].hand if card.name in self.move.cards]

    @property
    def activates(self) -> bool:
        return self.move.verb == "activate" or self.asked.question == "offer"

    @property
    def mandate_points(self) -> int:
        return ability_words(self.before.ability).points if self.activates else 0

    @property
    def bamboo(self) -> int:
        """The mover's gain that nothing else explains."""
        gain = self.after.seats[self.mover].score - self.before.seats[self.mover].score
        gain -= self.show_out_points * (self.mover in self.shown_out)
        return gain - self.mandate_points - (self.asked.question == "steal")

    @property
    def trick_winner(self) -> int | None:
        if self.after.standing is not None:
            return None
        return self.mover if self.move.verb in ("bet", "play") else self.before.maker

    @property
    def shown_out(self) -> list[int]:
        """The seats that show out by this move."""
        return [
            seat
            for seat, held in enumerate(self.after.seats)
            if held.shown_out and not self.before.seats[seat].shown_out
        ]

    @property
    def show_out_points(self) -> int:
        return min(max(held.hand_size for held in self.after.seats), self.after.show_out_cap)

    # The fields of `QuestionWords.told`.

    def __getitem__(self, field: str) -> str:
        return str(getattr(self, field))

    @property
    def who(self) -> str:
        return self.name(self.mover)

    @property
    def card(self) -> str:
        return self.move.cards[0]

    @property
    def spun(self) -> str:
        return _cards(card for card in self.after.seats[self.mover].hand if card.name == self.card)

    @property
    def gained(self) -> str:
        return _cards(self.new_cards(self.mover))

    @property
    def activation(self) -> str:
        effect = ability_words(self.before.ability).activated
        return f"the mandate of the {self.before.mandate}{effect}"

    @property
    def other(self) -> str:
        return self.name(self.target)

    @property
    def other_hand(self) -> str:
        return _cards(self.after.seats[self.target].hand)

    @property
    def other_laid(self) -> str:
        return self.laid_fate(self.target)

    @property
    def other_drew(self) -> str:
        return self.drew(self.target)


def _cards(cards: Iterable[Card]) -> str:
    return series(card.words for card in cards)


def water_values(name: str, faces: list[tuple[str, ...]]) -> list[str]:
    """The bet's values that no card shows. An extended run's cards pay for its top values only."""
    bet, shown = BET_NAMES.index(name), [word for face in faces for word in face]
    values = [
        value
        for value in VALUE_NAMES[bets.LOW[bet] : bets.TOP[bet] + 1]
        for _ in range(bets.WIDTH[bet])
    ]
    paid = sum(word == "water" or word in VALUE_NAMES for word in shown)
    return list((Counter(values[-paid:]) - Counter(shown)).elements())
