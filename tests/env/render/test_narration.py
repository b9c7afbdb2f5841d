import re

import pytest

from pandaspin_env import Game, Move
from pandaspin_env.formats.names import CARD_NAMES
from pandaspin_env.game.telling import play_and_tell
from pandaspin_env.render.phrases import bet_words
from support.recorded import before_any_move, conformance_records
from support.stacking import dealt


def told(game, *moves, viewer=1):
    tellings = [play_and_tell(game, Move.parse(move), viewer) for move in moves]
    return [sentence for telling in tellings for sentence in telling.sentences]


@pytest.mark.parametrize(
    ("bet", "words"),
    [
        ("single A", "a single ace"),
        ("set Qx2", "a pair of queens"),
        ("set 7x3", "a set of three 7s"),
        ("run 9-J", "a run from 9 to J"),
        ("formation 5-6x2", "a formation of pairs from 5 to 6"),
        ("bomb 2x4", "a bomb of four 2s"),
    ],
)
def test_bets_in_words(bet, words):
    assert bet_words(bet) == words


def test_a_round_is_told_from_first_bet_to_next_deal():
    game = dealt("water-3 fire-K", "wood-4 wood-5")
    moves = ["single 3: water-3", "single 4: wood-4", "pass", "single 5: wood-5"]
    assert told(game, *moves, "single K: fire-K", "pass", "run 10-J: water-3", "pass") == [
        "Seat 0 bet a single 3 with water-3.",
        "You bet a single 4 with wood-4.",
        "Seat 0 passed, and their laid cards came back spun: water-3 (blue 10 + water).",
        "You won the trick.",
        "You bet a single 5 with wood-5.",
        "Seat 0 bet a single king with fire-K.",
        "You passed, and your laid cards came back spun: wood-5 (blue K).",
        "Seat 0 won the trick.",
        "Seat 0 bet a run from 10 to J with water-3 (blue 10 + water); "
        "the water symbol stood for J.",
        "You passed.",
        "Seat 0 won the trick.",
        "Seat 0 showed out, having no cards left, and gained 1 point.",
        "The round ended, with 2 points for seat 0 and 1 for you.",
        "Round 2 began.",
    ]


@pytest.mark.parametrize(
    ("mandate", "herald", "answers", "last"),
    [
        ("rat", "A", ["discard fire-2"], "Seat 0 discarded fire-2 by the mandate."),
        ("tiger", "Q", ["target 1"], "Seat 0 won the trick."),
        ("rabbit", "J", ["target 1"], "Seat 0 burdened you, and you drew wood-2."),
        ("goat", "7", [], "Seat 0 activated the mandate of the goat and gained 1 point."),
        ("monkey", "6", ["target 1", "take hidden"], "Seat 0 took earth-2 from you."),
        ("rooster", "5", ["target 1"], "Seat 0 made you reveal earth-9 and earth-2."),
    ],
)
def test_an_ability_is_told_by_what_it_did(mandate, herald, answers, last):
    game = dealt(f"fire-{herald} fire-2", "earth-2 earth-9", pile="wood-2", mandate=mandate)
    assert told(game, f"single {herald}: fire-{herald}", "activate", *answers)[-1] == last


@pytest.mark.parametrize(("target_score", "winner"), [(15, None), (2, 0)])
def test_a_round_is_shown_as_it_ended(target_score, winner):
    game = dealt("fire-4", "wood-3", target_score=target_score)
    game.play("single 4: fire-4")
    view = play_and_tell(game, Move("pass"), 1).story.after
    assert (view.round, view.to_move, view.winner, view.last_round) == (1, None, winner, False)
    assert [(seat.gain, seat.hand_size) for seat in view.seats] == [(1, 0), (0, 1)]


def test_a_skip_does_not_betray_a_herald():
    with_herald = dealt("fire-3 fire-7", "earth-4 earth-5", mandate="goat")
    without = dealt("fire-3 fire-8", "earth-4 earth-5", mandate="goat")
    assert told(with_herald, "single 3: fire-3", "skip") == told(without, "single 3: fire-3")


@pytest.mark.parametrize("number", range(0, 128, 16))
def test_the_sentences_account_for_every_point_and_name_no_hidden_card(number):
    record = conformance_records()[number]
    game = Game.from_record(before_any_move(record))
    points = dict(zip(["you", *(f"seat {n}" for n in range(1, 5))], game.scores, strict=False))
    for move in (move for round_ in record["rounds"] for move in round_["moves"]):
        hidden, round_ = hidden_from_seat_0(game), game.round
        sentences = told(game, move, viewer=0)
        assert sentences or move == "skip"
        if game.round == round_:
            named = set(re.findall(r"\w+-\w+", " ".join(sentences)))
            assert not named & hidden & hidden_from_seat_0(game)
        for sentence in map(str.lower, sentences):
            if gain := re.match(r"(you|seat \d).* (?:gained|took) (\d+) point", sentence):
                points[gain[1]] += int(gain[2])
            if loss := re.search(r"point from (you|seat \d)", sentence):
                points[loss[1]] -= 1
        assert list(points.values()) == game.scores
    assert sentences[-1].endswith("won the game.")


def hidden_from_seat_0(game):
    view = game.view(0)
    known = {card.name for seat in view.seats for card in (*seat.hand, *seat.laid)}
    return set(CARD_NAMES) - known - set(view.discards)
