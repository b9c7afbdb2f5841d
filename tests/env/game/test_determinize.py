"""`determinize` draws uniformly from what agrees with the seat's observation, and knows no more."""

from collections import Counter
from itertools import combinations

import pytest
from scipy.stats import chisquare

from pandaspin_env import Game, RecordError, SettingError
from pandaspin_env.engine.rules.cards import ANIMAL_NAMES
from pandaspin_env.formats.names import CARD_IDS, CARD_NAMES
from support.invariants import members
from support.stacking import dealt, edition_with, hand, play


def assert_uniform(samples, outcomes):
    counts = Counter(samples)
    assert set(counts) <= set(outcomes)
    assert chisquare([counts[outcome] for outcome in outcomes]).pvalue > 0.001


def guesses(game, count):
    return (game.determinize(0, seed) for seed in range(count))


def unseen(*known):
    """In a game of the first three suits."""
    return [card for card, name in enumerate(CARD_NAMES[:42]) if name not in known]


def held(game, seat):
    return members(game._state.hands[seat].tolist())


def as_sets(hands):
    return [sum(1 << card for card in cards) for cards in hands]


def test_every_hand_that_an_opponent_could_hold_is_equally_likely():
    game = dealt("fire-3 fire-4", "fire-K earth-K")
    hands = as_sets(combinations(unseen("fire-3", "fire-4"), 2))
    assert_uniform((held(guess, 1) for guess in guesses(game, 10 * len(hands))), hands)


def test_a_hidden_card_and_the_top_of_the_pile_are_drawn_together_uniformly():
    game, cards = dealt("fire-3", "fire-K", "earth-K"), unseen("fire-3")
    pairs = [(1 << card, top) for card in cards for top in cards if card != top]
    samples = (
        (held(guess, 2), guess._state.deck[guess._state.drawn])
        for guess in guesses(game, 6 * len(pairs))
    )
    assert_uniform(samples, pairs)


def test_an_open_question_stays_answerable_and_the_rest_is_uniform():
    game = dealt("fire-3 fire-4 fire-5", "fire-K fire-7 earth-K", mandate="goat")
    play(game, "single 3: fire-3", "single K: fire-K")  # seat 1 is asked, so it holds a 7
    heralds = {CARD_IDS[f"{suit}-7"] for suit in ("fire", "earth", "wood")}
    pairs = combinations(unseen("fire-3", "fire-4", "fire-5", "fire-K"), 2)
    hands = as_sets(pair for pair in pairs if heralds & set(pair))
    assert_uniform((held(guess, 1) for guess in guesses(game, 20 * len(hands))), hands)


def test_which_of_its_own_cards_a_blind_swap_takes_is_unknown_to_a_seat():
    game = dealt("fire-3 fire-4 fire-5 fire-9", "fire-6 earth-K wood-K fire-K", mandate="monkey")
    play(game, "single 3: fire-3", "single 6: fire-6", "activate", "target 0")

    def kept(guess):
        guess.play("take hidden")
        return held(guess, 0)

    cards = [CARD_IDS[name] for name in ("fire-4", "fire-5", "fire-9")]
    assert_uniform(map(kept, guesses(game, 300)), as_sets(combinations(cards, 2)))


def test_the_next_mandate_is_any_not_yet_seen_even_if_the_record_stacks_it():
    game = Game(2, 0, edition=edition_with(hand_size=1))
    record, first = game.record(), game.view().mandate
    record["rounds"].append(record["rounds"][0] | {"mandate": "pig" if first == "rat" else "rat"})

    def next_mandate(guess):
        while guess.round == 1:
            guess.play(guess.legal_moves()[0])
        return ANIMAL_NAMES[guess._state.mandate]

    samples = map(next_mandate, guesses(Game.from_record(record), 220))
    assert_uniform(samples, [animal for animal in ANIMAL_NAMES if animal != first])


def test_games_that_differ_only_in_secrets_give_the_same_guess():
    one = dealt("fire-3 fire-4", "fire-K earth-K", pile="wood-5")
    other = dealt("fire-4 fire-3", "wood-2 fire-element", pile="earth-9")
    assert one.determinize(0, 7)._data.tobytes() == other.determinize(0, 7)._data.tobytes()


def test_a_guess_keeps_public_cards_and_leaves_the_game_alone():
    game = dealt("fire-K fire-4 fire-5", "fire-3 earth-K wood-K")
    play(game, "single 4: fire-4", "single K: earth-K", "pass")
    before = game.record()
    assert all("fire-4[8 fire]" in hand(game.determinize(1, seed), 0) for seed in range(5))
    assert game.record() == before


def test_a_guess_has_no_record():
    with pytest.raises(RecordError, match="no true past"):
        Game(seed=0).determinize(0).record()


def test_a_seat_that_is_not_at_the_table_is_named():
    with pytest.raises(SettingError, match="seat must be a whole number from 0 to 2, not 3"):
        Game(seed=0).determinize(3)
