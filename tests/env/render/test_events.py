"""A program that keeps the table from a viewer's events alone must end with that viewer's view."""

import json
import re

import pytest

from pandaspin_env import Game, Move
from pandaspin_env.formats.names import CARD_NAMES
from pandaspin_env.game.telling import play_and_tell
from pandaspin_env.render.events import deal_event
from support.recorded import before_any_move, conformance_records
from support.stacking import dealt


class Table:
    def __init__(self, scores):
        self.scores = scores

    def follow(self, event):
        kind, seat = event["type"], event.get("seat")
        names = {card["name"] for card in event.get("cards", ())}
        if kind == "deal":
            self.sizes, self.own, self.discards = event["hand_sizes"], names, set()
            self.laid = [set() for _ in self.sizes]
        elif kind in ("points", "show_out"):
            self.scores[seat] += event["points"]
        elif kind == "draw":
            self.hold(seat, names, event["count"])
        elif kind in ("bet", "element"):
            self.hold(seat, names, -len(names))
            (self.laid[seat] if kind == "bet" else self.discards).update(names)
        elif kind in ("discard", "spin") and event["source"] == "laid":
            assert names <= self.laid[seat]
            self.laid[seat] -= names
            self.hold(seat, names, len(names)) if kind == "spin" else self.discards.update(names)
        elif kind == "discard":
            self.hold(seat, names, -len(names))
            self.discards |= names
        elif kind in ("take", "give"):
            sign = 1 if kind == "take" else -1
            self.hold(seat, names, sign)
            if event["other"] is None:
                self.discards -= names
            else:
                self.hold(event["other"], names, -sign)

    def hold(self, seat, names, change):
        self.sizes[seat] += change
        if seat == 0:
            self.own = self.own | names if change > 0 else self.own - names


def known(view):
    cards = (card.name for seat in view.seats for card in (*seat.hand, *seat.laid))
    return {*cards, *view.discards}


@pytest.mark.parametrize("number", range(0, 128, 5))
def test_the_events_account_for_every_card_and_point_and_name_no_hidden_card(number):
    record = conformance_records()[number]
    game = Game.from_record(before_any_move(record))
    table, view = Table(game.scores), game.view(0)
    table.follow(deal_event(view))
    for move in (move for round_ in record["rounds"] for move in round_["moves"]):
        told = play_and_tell(game, Move.parse(move), 0)
        text, seen, view = json.dumps(told.events), known(view) | known(told.story.after), told.now
        assert set(re.findall(r"\w+-\w+", text)) & set(CARD_NAMES) <= seen | known(view)
        for event in json.loads(text):
            table.follow(event)
        assert (table.scores, table.discards) == (game.scores, set(view.discards)), move
        assert table.sizes == [seat.hand_size for seat in view.seats], move
        assert table.laid == [{card.name for card in seat.laid} for seat in view.seats], move
        assert table.own == {card.name for card in view.seats[0].hand}, move
    assert told.events[-1]["type"] == "game_end"


def test_a_skip_does_not_betray_a_herald():
    def events(hand, *moves):
        game = dealt(hand, "earth-4 earth-5", mandate="goat")
        return [each for move in moves for each in play_and_tell(game, Move.parse(move), 1).events]

    bet = "single 3: fire-3"
    assert events("fire-3 fire-7", bet, "skip") == events("fire-3 fire-8", bet)
