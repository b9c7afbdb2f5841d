"""A worked example of each ability. A herald is a white card of the mandate's animal."""

from support.stacking import dealt, discards, hand, legal, play


def test_a_herald_in_the_bet_activates_and_one_in_the_hand_may_be_offered():
    game = dealt("fire-7 earth-7 fire-3", "fire-K earth-K wood-K", mandate="goat")
    game.play("single 7: fire-7")
    assert legal(game) == {"activate", "offer", "skip"}


def test_an_offer_draws_first_and_may_discard_the_herald_just_drawn():
    game = dealt("fire-3 fire-7", "fire-K earth-K", pile="wood-7", mandate="goat")
    play(game, "single 3: fire-3", "offer")
    assert legal(game) == {"discard fire-7", "discard wood-7"}
    game.play("discard wood-7")
    assert (hand(game, 0), discards(game), game.scores) == ("fire-7", "wood-7", [2, 1])


def test_with_no_herald_the_mandate_is_not_asked():
    game = dealt("fire-3 fire-4", "fire-K earth-K", mandate="goat")
    game.play("single 3: fire-3")
    assert game.to_move == 1


def test_a_spun_card_is_no_longer_a_herald():
    game = dealt("fire-7 fire-3 fire-4", "fire-K earth-5 wood-K", mandate="goat")
    play(game, "single 7: fire-7", "skip", "single K: fire-K", "pass", "single 5: earth-5")
    game.play("single Q: fire-7")
    assert game.view().question == "fire"


def test_the_rat_discards_a_card():
    game = dealt("fire-A fire-3 fire-4", "fire-K earth-K wood-K", mandate="rat")
    play(game, "single A: fire-A", "activate")
    assert legal(game) == {"discard fire-3", "discard fire-4"}
    game.play("discard fire-3")
    assert (hand(game, 0), discards(game)) == ("fire-4", "fire-3")


def test_the_ox_matches_the_standing_bet_and_must_then_be_used():
    game = dealt("fire-A fire-3", "earth-A earth-K", mandate="ox")
    play(game, "single A: fire-A", "single A: earth-A")
    assert legal(game) == {"offer"}
    play(game, "offer", "discard earth-K")
    assert (game.view().standing, game.view().maker) == ("single A", 1)


def test_the_ox_cannot_match_without_a_herald():
    game = dealt("fire-A fire-3", "earth-A earth-Q", mandate="ox")
    game.play("single A: fire-A")
    assert legal(game) == {"pass"}


def test_the_tiger_scares_an_opponent_into_passing():
    game = dealt("fire-3 fire-A", "earth-Q earth-4", "wood-K wood-4", mandate="tiger")
    play(game, "single 3: fire-3", "single Q: earth-Q", "activate")
    assert legal(game) == {"target 0", "target 2"}
    game.play("target 0")
    assert hand(game, 0) == "fire-3[7 fire] fire-A"
    assert [seat.in_trick for seat in game.view().seats] == [False, True, True]


def test_the_rabbit_burdens_an_opponent_with_a_card():
    game = dealt("fire-J fire-3", "earth-4 earth-5", pile="wood-9", mandate="rabbit")
    play(game, "single J: fire-J", "activate", "target 1")
    assert hand(game, 1) == "earth-4 earth-5 wood-9"
    assert hand(game, 1, seen_by=0) == ""


def test_the_dragon_forbids_elements_for_the_rest_of_the_trick():
    game = dealt("fire-10 fire-3 fire-4", "fire-element earth-3 wood-3", mandate="dragon")
    game.play("single 10: fire-10")
    spared = game.copy()
    spared.play("skip")
    assert legal(spared) == {"pass", "play fire-element"}
    game.play("activate")
    assert legal(game) == {"pass"}
    play(game, "pass", "single 3: fire-3")
    assert legal(game) == {"pass", "play fire-element"}


def test_the_dragon_forbids_bombs():
    hands = ("fire-10 fire-4 fire-5 fire-6", "fire-3 earth-3 wood-3 water-3")
    hands += ("earth-4 earth-5 earth-6 earth-7", "wood-4 wood-5 wood-6 wood-7")
    for answer, bombs in [("skip", {"bomb 3x4: " + hands[1]}), ("activate", set())]:
        game = dealt(*hands, mandate="dragon")
        play(game, "single 10: fire-10", answer)
        assert legal(game) == {"pass"} | bombs


def test_the_snake_extends_a_run_with_only_the_new_values():
    game = dealt("fire-5 fire-6 fire-7 fire-K", "earth-8 earth-9 earth-10 wood-3", mandate="snake")
    game.play("run 5-7: fire-5 fire-6 fire-7")
    assert legal(game) == {
        "pass",
        "run 8-10: earth-8 earth-9 earth-10",
        "run 5-8: earth-8",
        "run 5-9: earth-8 earth-9",  # and no longer: a run has at most five values
    }
    play(game, "run 5-9: earth-8 earth-9", "activate")
    assert game.view().standing == "run 5-9"
    assert [len(seat.laid) for seat in game.view().seats] == [3, 2]


def test_the_horse_recovers_a_discard_blue_side_up():
    game = dealt("fire-K fire-8 fire-3", "earth-3 earth-4 earth-5", mandate="horse")
    play(game, "single K: fire-K", "skip", "pass", "single 8: fire-8", "activate", "take fire-K")
    assert (hand(game, 0), discards(game)) == ("fire-3 fire-K[2]", "")


def test_the_goat_grazes_for_a_point():
    game = dealt("fire-7 fire-3", "earth-3 earth-4", mandate="goat")
    play(game, "single 7: fire-7", "activate")
    assert game.scores == [2, 1]


def test_the_monkey_swaps_and_both_cards_become_public():
    game = dealt("fire-6 fire-3", "wood-A earth-4", mandate="monkey")
    play(game, "single 6: fire-6", "activate", "target 1")
    assert legal(game) == {"take hidden"}
    game.play("take hidden")  # the one that came earliest in the deck
    assert legal(game) == {"give fire-3", "give wood-A"}
    game.play("give fire-3")
    assert (hand(game, 0, seen_by=1), hand(game, 1, seen_by=0)) == ("wood-A", "fire-3")


def test_the_rooster_reveals_a_hand_to_everyone():
    game = dealt("fire-5 fire-3", "earth-4 earth-K", "wood-4 wood-K", mandate="rooster")
    play(game, "single 5: fire-5", "activate", "target 2")
    assert (hand(game, 2, seen_by=1), hand(game, 1, seen_by=2)) == ("wood-4 wood-K", "")


def test_the_dog_buries_a_bet_so_that_it_does_not_come_back():
    game = dealt("fire-4 fire-3", "earth-K earth-5", mandate="dog")
    play(game, "single 4: fire-4", "activate")
    assert (game.view().standing, discards(game)) == ("single 4", "fire-4")
    play(game, "single K: earth-K", "pass")
    assert hand(game, 0) == "fire-3"


def test_the_pig_makes_lower_beat_higher():
    game = dealt("fire-9 fire-3 fire-K", "earth-4 earth-A wood-9", mandate="pig")
    play(game, "single 9: fire-9", "offer", "discard fire-3")
    assert legal(game) == {"pass", "single 4: earth-4"}
