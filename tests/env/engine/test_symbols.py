"""A worked example of each symbol, and of the variant, in which heralds are played as symbols."""

from support.stacking import dealt, discards, hand, legal, play


def having_spun(card, others="fire-5 fire-6", **settings):
    """Seat 0 has lost a trick with this white 3, which came back spun, and now faces a 4."""
    game = dealt(f"{card} {others}", "fire-K fire-4 fire-J", **settings)
    play(game, f"single 3: {card}", "single K: fire-K", "pass", "single 4: fire-4")
    return game


def test_bamboo_gains_a_point():
    game = having_spun("wood-3")
    assert hand(game, 0) == "fire-5 fire-6 wood-3[9 bamboo]"
    game.play("single 9: wood-3")
    assert game.scores == [2, 1]


def test_a_hungry_panda_takes_a_point():
    game = having_spun("earth-3", panda="hungry")
    play(game, "single 8: earth-3", "target 1")
    assert game.scores == [2, 0]


def test_a_hungry_panda_asks_nothing_if_no_opponent_has_a_point():
    game = having_spun("earth-3", panda="hungry", start_score=0)
    game.play("single 8: earth-3")
    assert (game.to_move, game.scores) == (1, [0, 0])


def test_a_spinning_panda_may_spin_a_white_animal():
    game = having_spun("earth-3", "fire-5 fire-element", panda="spinning")
    game.play("single 8: earth-3")
    assert legal(game) == {"spin fire-5", "skip"}
    game.play("spin fire-5")
    assert hand(game, 0, seen_by=1) == "fire-5[10 fire]"


def test_fire_may_discard_any_card():
    game = having_spun("fire-3", "fire-5 fire-element")
    game.play("single 7: fire-3")
    assert legal(game) == {"discard fire-5", "discard fire-element", "skip"}
    game.play("discard fire-5")
    assert hand(game, 0) == "fire-element"


def test_water_is_one_more_value_of_the_players_choice():
    game = having_spun("water-3", "fire-A fire-Q")
    play(game, "single A: fire-A", "pass")
    assert hand(game, 0) == "fire-Q water-3[10 water]"
    assert legal(game) == {
        "single Q: fire-Q",
        "set 10x2: water-3",
        "run 9-10: water-3",
        "run 10-J: water-3",
        "run 10-Q: fire-Q water-3",
    }


def test_metal_has_several_copies_and_uses_them_all():
    game = having_spun("metal-3", "fire-A fire-7")
    play(game, "single A: fire-A", "pass")
    assert hand(game, 0) == "fire-7 metal-3[7 7 7]"
    assert legal(game) == {"single 7: fire-7", "set 7x3: metal-3"}  # four would be a bomb


def test_a_blue_card_that_loses_is_discarded():
    game = having_spun("wood-3")
    play(game, "single 9: wood-3", "single J: fire-J", "pass")
    assert game.scores == [2, 1 + 2]  # seat 1 shows out against two cards, not three


def test_by_the_variant_a_herald_is_a_symbol_and_the_turn_a_pass():
    game = dealt("fire-K fire-3", "fire-8 earth-3", mandate="horse", variant=True)
    game.play("single K: fire-K")
    assert legal(game) == {
        "pass",
        *(f"pass: fire-8={symbol}" for symbol in ("bamboo", "panda", "fire")),
        *(f"single {value}: fire-8=water" for value in "A2"),
    }
    game.play("pass: fire-8=bamboo")
    assert (game.scores, discards(game), game.to_move) == ([1, 2], "fire-8 fire-K", 0)


def test_heralds_as_water_make_a_bet_with_no_ability_and_spin_if_it_loses():
    hands = ("fire-Q earth-Q fire-A earth-A fire-3", "fire-4 earth-4 wood-4 wood-5 wood-6")
    game = dealt(*hands, mandate="dog", variant=True)
    play(game, "set Qx2: fire-Q earth-Q", "set Kx2: fire-4=water earth-4=bamboo wood-4=water")
    assert (game.view().standing, game.scores, game.to_move) == ("set Kx2", [1, 2], 0)
    play(game, "set Ax2: fire-A earth-A", "pass")
    assert hand(game, 1) == "fire-4[8 fire] wood-4[10 bamboo] wood-5 wood-6"


def test_the_variant_is_closed_to_a_leader_and_to_one_who_has_bet():
    game = dealt("fire-3 fire-8", "fire-K earth-3", mandate="horse", variant=True, abilities=False)
    assert legal(game) == {"single 3: fire-3", "single 8: fire-8"}
    play(game, "single 3: fire-3", "single K: fire-K")
    assert legal(game) == {"pass"}
