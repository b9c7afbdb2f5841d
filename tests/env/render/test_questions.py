"""A question offers exactly the kinds of move that are legal, and the rules say how a game ends."""

import pytest

from pandaspin_env import Edition, Game, Move
from pandaspin_env.game.telling import play_and_tell
from pandaspin_env.render.questions import answer_words, question_words
from pandaspin_experiments.play.rules import rules_in_brief
from support.designing import with_deck
from support.stacking import dealt, edition_with, play

TWOS = "fire-2 earth-2 fire-3 fire-4"
HIGHER = "make a higher bet of the same kind and size"


def asked(game):
    return question_words(game.view(game.to_move), game.legal_moves())


@pytest.mark.parametrize(
    ("hand", "settings", "offer"),
    [
        ("wood-3 wood-4 wood-5 earth-element", {}, "play an element card"),
        ("fire-9 earth-9 wood-9 metal-9", {"players": 4}, "bet a bomb"),
        ("wood-2 metal-2 wood-K wood-3", {"players": 4, "mandate": "ox"}, "equal the standing bet"),
        ("wood-7 wood-3 wood-4 wood-5", {"mandate": "goat", "variant": True}, "play heralds as"),
    ],
)
def test_nobody_is_asked_for_a_higher_pair_than_2s(hand, settings, offer):
    settings = dict(settings)
    others = ["fire-5 fire-6 fire-8 fire-J", "earth-5 earth-6 earth-8 earth-J"]
    game = dealt(TWOS, hand, *others[: settings.pop("players", 2) - 2], **settings)
    game.play("set 2x2: fire-2 earth-2")
    assert asked(game).startswith(f"You face a pair of 2s. You may {offer}")
    assert "higher" not in asked(game)


def test_each_kind_of_answer_is_offered_once():
    game = dealt(
        "fire-3 fire-4 fire-K fire-A", "earth-4 earth-5 earth-9 wood-element", mandate="snake"
    )
    game.play("run 3-4: fire-3 fire-4")
    assert asked(game) == (
        f"You face a run from 3 to 4. You may play an element card, {HIGHER}, "
        "continue a standing run upward by the mandate, or pass."
    )


def test_an_inverted_trick_asks_for_a_lower_bet():
    game = dealt("fire-9 fire-3", "earth-4 earth-K", mandate="pig")
    play(game, "single 9: fire-9", "offer", "discard fire-3")
    assert "a lower bet" in asked(game)


def test_a_hand_of_element_cards_is_not_asked_for_a_bet():
    assert "bet" not in asked(dealt("fire-element", "wood-3"))
    assert "with a bet" in asked(dealt("fire-3", "wood-3"))


def test_a_forced_pass_says_why():
    game = dealt("fire-4", "wood-3")
    game.play("single 4: fire-4")
    assert asked(game) == "Nothing in your hand beats a single 4, so you must pass."
    game = dealt("fire-3", "wood-4")
    play(game, "single 3: fire-3", "single 4: wood-4")
    assert asked(game) == "Your hand is empty, so you must pass."


def test_an_offering_promises_no_card_from_an_empty_pile():
    edition = with_deck(["fire-3", "fire-7", "wood-3", "wood-7"], hand_size=2)
    view = Game(2, 0, mandate="goat", edition=edition).view(0)
    assert "draw" not in answer_words(Move("offer"), view, edition)
    assert "draw" in answer_words(Move("offer"), Game(2, 0).view(0), Edition.house())


def test_the_rules_give_the_start_the_tie_break_and_the_marks_on_the_cards():
    edition = edition_with(start_score=4)
    page = str(rules_in_brief(edition))
    for words in ("starts with 4 points", "tie goes to whoever showed out", "blue strip", "An eye"):
        assert words in page
    assert "strip" not in str(rules_in_brief(edition, picture=False))


def test_the_rules_list_only_the_element_cards_of_the_deck():
    cards = ["fire-3", "fire-7", "wood-3", "wood-7"]
    assert "Element cards" not in rules_in_brief(with_deck(cards))
    _, *conditions = rules_in_brief(with_deck([*cards, "fire-element"]))["Element cards"]
    assert conditions == ["The fire element beats any single."]


def test_the_table_says_that_the_most_points_wins():
    assert "someone on 15 points or more, the most points wins" in str(Game(seed=0))
    assert "the largest gain in it wins" in str(Game(seed=0, episode="round"))


@pytest.mark.parametrize(
    ("settings", "level"), [({}, "2 points"), ({"last_round": 1}, "a gain of 1 point")]
)
def test_a_tie_is_told_with_its_reason(settings, level):
    stacked = dealt("fire-3 fire-4", "wood-7 wood-3", mandate="goat", target_score=2)
    game = Game.from_record(stacked.record() | settings)
    play(game, "single 3: fire-3", "single 7: wood-7", "activate", "pass")  # a point for seat 1
    play(game, "single 3: wood-3", "single 4: fire-4", "pass")
    play(game, "single 7: fire-3")
    told = play_and_tell(game, Move("pass"), 1).sentences
    reason = f"tied on {level}, and a tie goes to whoever showed out earlier in the last round."
    assert told[-2:] == [f"Seat 0 and you {reason}", "Seat 0 won the game."]
    assert str(game).endswith(f"Seat 0 has won. Seat 0 and seat 1 {reason}")


def test_a_clear_win_has_no_tie_break():
    game = dealt("fire-4", "wood-3", target_score=2)
    play(game, "single 4: fire-4", "pass")
    assert (game.winner, game.view().tie_break) == (0, None)


def test_a_printed_view_is_the_table_as_the_seat_sees_it():
    game = dealt("fire-3 fire-4", "wood-7 wood-3")
    game.play("single 3: fire-3")
    assert str(game.view(1)).split("\n")[2:] == [
        "  Seat 0: score 1, hand 1, in the trick",
        "    hand: ?",
        "    laid: fire-3",
        "> Seat 1 (you): score 1, hand 2, in the trick",
        "    hand: wood-3 wood-7",
        "Pile: 38. Discards: none",
        "Standing bet: single 3, by seat 0.",
        "Seat 1 is to take a turn.",
    ]
