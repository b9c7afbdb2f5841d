"""How each agent plays, as worked examples."""

import pytest

from pandaspin_agents import make
from pandaspin_env import Game
from support.stacking import dealt, play


def move(name, game):
    return str(make(name, 0).choose(game))


def test_greedy_makes_the_lowest_of_its_bets_with_the_most_cards():
    game = dealt("fire-3 fire-7 earth-7 fire-K earth-K", "wood-3 wood-5 wood-7 wood-9 wood-J")
    assert move("greedy", game) == "set 7x2: fire-7 earth-7"


def test_greedy_plays_an_element_before_it_passes():
    game = dealt("wood-2 wood-A wood-3", "fire-3 fire-element earth-5")
    play(game, "single 2: wood-2")
    assert move("greedy", game) == "play fire-element"


def test_greedy_activates_but_never_offers():
    game = dealt("fire-7 fire-K wood-3", "earth-3 earth-5 earth-9", mandate="goat")
    with_herald, without = game.copy(), game.copy()
    play(with_herald, "single 7: fire-7")
    play(without, "single K: fire-K")
    assert (move("greedy", with_herald), move("greedy", without)) == ("activate", "skip")


def test_the_heuristic_keeps_a_run_whole():
    game = dealt("fire-5 fire-6 earth-7 fire-8 fire-9", "wood-3 wood-5 wood-7 wood-9 wood-J")
    assert move("heuristic", game).startswith("run 5-9")


def test_the_heuristic_loses_a_cheap_card_on_purpose_to_spin_it():
    game = dealt("wood-4 fire-7 earth-9 fire-K", "earth-A fire-2 earth-5 fire-8")
    assert move("heuristic", game) == "single 4: wood-4"  # it comes back as `10 bamboo`


def test_the_heuristic_offers_a_spare_herald_for_a_point():
    game = dealt("fire-7 fire-K wood-3", "earth-3 earth-5 earth-9", mandate="goat")
    play(game, "single K: fire-K")
    assert move("heuristic", game) == "offer"


def test_the_heuristic_does_not_recover_a_card_when_it_could_show_out():
    game = dealt("fire-2 fire-8", "earth-3 earth-5", mandate="horse")
    play(game, "single 2: fire-2", "skip", "pass", "single 8: fire-8")
    assert move("heuristic", game) == "skip"


@pytest.mark.parametrize("name", ["search", "champion"])
@pytest.mark.filterwarnings("ignore::pandaspin_agents.EditionWarning")
def test_a_searcher_keeps_its_winner_to_take_the_trick_back(name):
    game = dealt("fire-2 fire-3", "earth-9 earth-J", start_score=14)
    assert move(name, game) == "single 3: fire-3"  # led after the 2, it would be beaten for good


@pytest.mark.parametrize("name", ["ppo", "champion"])
def test_a_trained_agent_knows_a_good_hand_from_a_bad_one(name):
    good = "fire-2 earth-2 wood-2 fire-A earth-A wood-A fire-K earth-K wood-K fire-Q earth-Q wood-Q"
    bad = "fire-3 fire-4 earth-4 fire-6 fire-8 wood-8 fire-10 fire-J wood-3 earth-10 fire-element "
    bad += "earth-element"
    agent = make(name)
    ahead, behind = (
        agent.assess(dealt(*hands, mandate="rooster").observe(0))
        for hands in [(good, bad), (bad, good)]
    )
    assert ahead.value > behind.value


def test_an_assessment_spreads_its_probability_over_the_legal_actions():
    game, agent = Game(3, seed=2), make("ppo")
    seen = game.observe(game.to_move)
    probabilities = agent.assess(seen).probabilities
    assert probabilities[seen["action_mask"] == 1].sum() == pytest.approx(1)
    assert probabilities.argmax() == agent.act(seen)
