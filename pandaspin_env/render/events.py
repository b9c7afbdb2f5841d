"""A move and its effects as data, for a program to animate or translate.

As in the sentences, there is nothing here that the viewer may not know.
"""

from collections.abc import Iterator, Sequence
from typing import Any

from .narration import Story, water_values
from .views import Card, View

Event = dict[str, Any]

# By question, why a card is discarded from a hand. Any other is the mandate's.
_DISCARD_CAUSES = {"offer": "offering", "fire": "fire"}


def deal_event(view: View) -> Event:
    """The round that is in play, with the cards that the viewer now holds."""
    return {
        "type": "deal",
        "round": view.round,
        "mandate": view.mandate,
        "ability": view.ability,
        "hand_sizes": [seat.hand_size for seat in view.seats],
        "cards": [] if view.viewer is None else _listed(view.seats[view.viewer].hand),
    }


def move_events(story: Story) -> Iterator[Event]:
    """What one move did, in order, up to the end of its trick."""
    mover = story.mover
    # By seat, the laid cards whose fate is still to be told.
    laid = {seat: list(held.laid) for seat, held in enumerate(story.before.seats)}
    if story.asked.question == "turn":
        laid[mover] += _bet_cards(story)
        yield from _turn(story)
    else:
        yield from _answer(story)
    for seat in _passing(story):
        yield _event("pass", seat, forced=seat != mover)
        yield from _picked_up(story, seat, laid.pop(seat), "pass")
    if story.activates:
        yield _event("activate", mover, mandate=story.before.mandate, ability=story.before.ability)
        if story.trick_winner is None:
            yield from _picked_up(story, mover, laid.pop(mover), "mandate")
    for cause, points in (("mandate", story.mandate_points), ("bamboo", story.bamboo)):
        if points:
            yield _event("points", mover, points=points, cause=cause)
    if story.trick_winner is not None:
        yield _event("trick", story.trick_winner)
        for seat, cards in laid.items():
            yield from _picked_up(story, seat, cards, "trick")
    for seat in story.shown_out:
        yield _event("show_out", seat, points=story.show_out_points)


def _turn(story: Story) -> Iterator[Event]:
    move, mover, cards = story.move, story.mover, _bet_cards(story)
    if move.symbols:
        symbols = dict(zip(move.cards, move.symbols, strict=True))
        yield _event("heralds", mover, symbols=symbols)
        if spent := [card for card in story.used if card not in cards]:
            yield _discard(mover, spent, "hand", "variant")
    if move.bet:
        water = water_values(move.bet, [("water",) if move.symbols else c.face for c in cards])
        yield _event("bet", mover, bet=move.bet, cards=_listed(cards), water=water)
    elif move.verb == "play":
        yield _event("element", mover, cards=_listed(story.used))
        yield _draw(story, mover, "element")


def _answer(story: Story) -> Iterator[Event]:
    verb, question, mover, other = story.move.verb, story.asked.question, story.mover, story.target
    if verb == "skip" and not story.secret:
        yield _event("skip", mover, question=question)
    elif verb == "offer":
        yield _draw(story, mover, "offering")
    elif verb == "discard":
        yield _discard(mover, story.used, "hand", _DISCARD_CAUSES.get(question or "", "mandate"))
    elif verb == "spin":
        spun = [card for card in story.after.seats[mover].hand if card.name == story.card]
        yield _event("spin", mover, cards=_listed(spun), source="hand")
    elif verb == "take":
        source = None if question == "recover" else other
        yield _event("take", mover, other=source, cards=_listed(story.new_cards(mover)))
    elif verb == "give":
        yield _event("give", mover, other=other, cards=_listed(story.used))
    elif question == "steal":
        yield _event("points", other, points=-1, cause="panda")
        yield _event("points", mover, points=1, cause="panda")
    elif verb == "target":
        yield _event("target", mover, other=other, ability=story.before.ability)
        if story.before.ability == "burden":
            yield _draw(story, other, "mandate")
        elif story.before.ability == "reveal":
            yield _event("reveal", other, cards=_listed(story.after.seats[other].hand))


def _passing(story: Story) -> list[int]:
    """The seats that leave the trick, by choice or by force."""
    if story.move.verb == "play":
        seats = enumerate(story.before.seats)
        return [seat for seat, held in seats if held.in_trick and seat != story.mover]
    if story.asked.question == "target" and story.before.ability == "scare":
        return [story.target]
    return [story.mover] if story.move.verb == "pass" else []


def _bet_cards(story: Story) -> list[Card]:
    """The cards that a turn lays. Of heralds played as symbols, only those that are water."""
    move = story.move
    spent = {card for card, role in zip(move.cards, move.symbols, strict=False) if role != "water"}
    return [card for card in story.used if move.bet and card.name not in spent]


def _picked_up(story: Story, seat: int, laid: Sequence[Card], cause: str) -> Iterator[Event]:
    """What became of a seat's laid cards."""
    names = {card.name for card in laid}
    if spun := [card for card in story.after.seats[seat].hand if card.name in names]:
        yield _event("spin", seat, cards=_listed(spun), source="laid")
    if gone := [card for card in laid if card.name in story.after.discards]:
        yield _discard(seat, gone, "laid", cause)


def _draw(story: Story, seat: int, cause: str) -> Event:
    count = story.before.pile - story.after.pile
    return _event("draw", seat, count=count, cards=_listed(story.new_cards(seat)), cause=cause)


def _discard(seat: int, cards: Sequence[Card], source: str, cause: str) -> Event:
    return _event("discard", seat, cards=_listed(cards), source=source, cause=cause)


def _event(kind: str, seat: int, **details: Any) -> Event:
    return {"type": kind, "seat": seat, **details}


def _listed(cards: Sequence[Card]) -> list[dict[str, Any]]:
    return [{"name": card.name, "blue": card.blue, "face": list(card.face)} for card in cards]
