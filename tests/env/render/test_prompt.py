import re

import pytest

from pandaspin_env import Edition, Game, Move, SettingError
from pandaspin_env.formats.names import ABILITY_NAMES
from pandaspin_env.game.prompting import make_prompt
from pandaspin_env.render.abilities import ABILITY_WORDS
from support.activating import facing_a_run
from support.designing import with_deck
from support.recorded import before_any_move, conformance_records
from support.stacking import dealt, play


def section(prompt, heading):
    return prompt.split(f"## {heading}\n")[1].split("\n\n")[0].split("\n")


def test_a_prompt_has_the_round_the_cards_and_the_numbered_moves():
    hands = "fire-3 fire-6 fire-K", "earth-4 earth-9 wood-element"
    game = dealt(*hands, pile="wood-2", mandate="monkey")
    play(game, "single 3: fire-3", "offer", "discard fire-6", "target 1", "take hidden")
    play(game, "give fire-K", "single K: fire-K", "pass")
    prompt = game.prompt(1)
    assert section(prompt, "This round so far") == [
        "- You were dealt earth-4 earth-9 wood-element. Seat 0 started.",
        "- Seat 0: single 3: fire-3",
        "- Seat 0: offer",
        "- Seat 0 drew 1 card.",
        "- Seat 0: discard fire-6 (the offering)",
        "- Seat 0: target 1 (by the mandate)",
        "- Seat 0: take hidden, which was earth-4 (by the mandate)",
        "- Seat 0: give fire-K (by the mandate)",
        "- You: single K: fire-K",
        "- Seat 0: pass",
    ]
    assert "    hand: earth-4 fire-3[7 fire] ?" in section(prompt, "The table")
    assert section(prompt, "Your hand") == [
        "- earth-9: white side up, spins to A",
        "- wood-element: beats any run or formation",
    ]
    assert section(prompt, "Your move")[:-1] == [
        "You lead. Open the trick with a bet.",
        "1. single 9: earth-9",
    ]
    assert section(game.prompt(0), "Your move") == ["You are not to move."]
    assert "- Seat 0 drew" not in game.prompt(0)
    assert "- You drew wood-2." in game.prompt(0)


@pytest.mark.parametrize("number", [0, 70, 127])
def test_the_prompts_of_a_round_list_its_moves_and_hide_what_is_hidden(number):
    record = conformance_records()[number]
    game, round_ = Game.from_record(before_any_move(record)), record["rounds"][0]
    for count, move in enumerate(round_["moves"][:-1]):
        seat = game.to_move
        listed = re.findall(r"^(\d+)\. (.*)$", game.prompt(seat), re.MULTILINE)
        assert listed == [(str(n), str(each)) for n, each in enumerate(game.legal_moves(), 1)]
        if count % 9 == 0:
            for other in (seat, (seat + 1) % game.players):
                assert game.determinize(other, count).prompt(other) == game.prompt(other)
        game.play(move)
    # Every move is told as it was written, but for other seats' skips.
    told = re.findall(r"^- (You|Seat \d): ([^(,\n]*)", game.prompt(1), re.MULTILINE)
    assert [(who, Move.parse(re.sub(r"\[.*?\]", "", move))) for who, move in told] == [
        ("You" if seat == 1 else f"Seat {seat}", Move.parse(move))
        for seat, move in zip(round_["seats"], round_["moves"][:-1], strict=False)
        if seat == 1 or move != "skip"
    ]


def test_another_seats_skip_leaves_no_trace():
    with_herald = dealt("fire-3 fire-7", "earth-4 earth-5", mandate="goat")
    without = dealt("fire-3 fire-8", "earth-4 earth-5", mandate="goat")
    play(with_herald, "single 3: fire-3", "skip")
    play(without, "single 3: fire-3")
    assert with_herald.prompt(1) == without.prompt(1)


@pytest.mark.parametrize("ability", ABILITY_NAMES)
def test_a_prompt_gives_the_ability(ability):
    assert ABILITY_WORDS[ability].rule in facing_a_run(ability).prompt(1)


def test_a_prompt_gives_every_blue_side_and_element_of_the_edition():
    edition = Edition.random(3)
    game = Game(2, 0, edition=edition)
    prompt, view = game.prompt(0), game.view(0)
    held = {card.name: card for card in view.seats[0].hand}
    for suit in view.suits:
        (line,) = re.findall(f"In the {suit} suit.*?: (.*)", prompt)
        for value, side in edition.to_dict()["blue"][suit].items():
            if f"{suit}-{value}" in held:
                assert f"- {suit}-{value}: white side up, spins to {side}" in prompt
            else:
                assert f"{value} to {side}" in line.split("; ")
        assert prompt.count(f"- {suit}-element: beats any") == 1


def test_a_small_deck_lists_only_its_cards():
    game = Game(2, 0, edition=with_deck(["fire-3", "fire-4", "fire-5", "fire-6"], hand_size=2))
    (line,) = section(game.prompt(0, rules=True), "The other cards in play")
    assert line.count(";") == 1


def test_the_rules_come_on_request_and_only_those_in_force():
    game = Game(2, 0)
    assert "Rules" not in game.prompt(0)
    assert "## Rules: the mandate" in game.prompt(0, rules=True)
    assert "variant" not in game.prompt(0, rules=True)
    variant = Game(2, 0, abilities=False, variant=True).prompt(0, rules=True)
    assert "## Rules: the variant" in variant
    assert "ability" not in variant


def test_a_half_made_move_lists_its_completions():
    game = dealt("fire-3 earth-3", "fire-4 earth-4")
    game.apply(game.actions("single 3: fire-3")[0])
    assert section(game.prompt(0), "Your move")[1:3] == [
        "1. single 3: fire-3",
        "2. single 3: earth-3",
    ]


def test_bad_arguments_are_refused():
    game = Game(2, 0)
    with pytest.raises(SettingError, match="seat"):
        game.prompt(2)
    with pytest.raises(SettingError, match="rules"):
        game.prompt(0, rules="no")
    with pytest.raises(SettingError, match="history"):
        make_prompt(game.observe(0)["observation"], game.history(0) + 50, game.edition)
