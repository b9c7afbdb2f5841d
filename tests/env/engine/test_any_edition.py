"""Any edition that passes the check plays safely, and by the rules."""

import random
from collections import Counter
from itertools import combinations
from xml.etree import ElementTree

import pytest

from pandaspin_env import Game
from pandaspin_env.engine.rules.cards import VALUE_NAMES
from pandaspin_env.formats.names import BET_NAMES
from support.designing import some_edition
from support.invariants import check_random_play, some_settings
from support.processes import run_python


def test_random_editions_stay_within_every_array_and_space():
    script = """
        import pytest
        from support.designing import some_edition
        from support.invariants import some_settings
        from pandaspin_env import BatchEnv
        from pandaspin_env.engine.rules.state import State

        ended = 0
        for number in range(200):
            settings = some_settings(number) | {"edition": some_edition(number)}
            batch = BatchEnv(16, seed=number, threads=1, **settings)
            space, step = batch.single_observation_space["observation"], batch.reset()
            for _ in range(200):
                assert (space.low <= step.observation).all(), number
                assert (step.observation <= space.high).all(), number
                assert step.action_mask.sum(axis=1).min() > 1, number
                step = batch.step(batch.sample())
                ended += step.terminated.sum()
        print(ended)

        for slot in batch._slots:  # to show that the bounds were being checked
            State(slot).mandate = 99
        with pytest.raises(IndexError):
            batch.step(batch.sample())
    """
    assert int(run_python(script, NUMBA_BOUNDSCHECK="1")) > 1000


@pytest.mark.parametrize("number", range(24))
def test_random_editions_keep_every_invariant(number):
    settings = some_settings(number) | {"edition": some_edition(number), "max_cycles": 120}
    assert check_random_play(settings, seed=number).total() > 0


@pytest.mark.parametrize("number", range(6))
def test_random_editions_are_told_and_drawn(number):
    game = Game(5, number, variant=True, edition=some_edition(number, hand_size=6))
    for _ in range(30):
        if game.to_move is not None:
            game.play(game.legal_moves()[-1 if game._state.actions % 3 else 0])
    assert f"score {game.scores[4]}" in str(game)
    assert ElementTree.fromstring(game.svg()).tag.endswith("svg")


def needs(bet):
    """The values that a bet's name asks for."""
    span, _, width = bet.split()[1].partition("x")
    low, _, top = span.partition("-")
    values = VALUE_NAMES[VALUE_NAMES.index(low) : VALUE_NAMES.index(top or low) + 1]
    return Counter(values * int(width or 1))


BETS_BY_SIZE = {
    size: [(bet, needs(bet)) for bet in BET_NAMES if needs(bet).total() == size]
    for size in range(1, 13)
}


def leads_by_brute_force(hand):
    """Every subset of the hand against every bet: slow, and sharing nothing with the engine."""
    animals = [card for card in hand if card.blue_side]
    for cards in (cards for size in range(1, 9) for cards in combinations(animals, size)):
        shown = [word for card in cards for word in card.face]
        values, water = Counter(word for word in shown if word in VALUE_NAMES), shown.count("water")
        for bet, needed in BETS_BY_SIZE.get(values.total() + water, []):
            bomb = not water and len(values) == 1 and values.total() >= 4
            if values <= needed and bomb == bet.startswith("bomb"):
                yield bet, frozenset(card.name for card in cards)


@pytest.mark.parametrize("number", range(12))
def test_a_leader_may_lay_just_the_bets_that_the_cards_make(number):
    edition = some_edition(number, hand_size=6, bombs_may_lead=True, start_score=0, target_score=99)
    game, rng = Game(5, number, panda="spinning", edition=edition), random.Random(number)
    checked = 0
    while checked < 8 and game.to_move is not None:
        moves = game.legal_moves()
        if game._state.standing < 0:
            hand = game.view().seats[game.to_move].hand
            if sum(card.blue for card in hand) > 1 and len(hand) <= 8:
                bets = {(move.bet, frozenset(move.cards)) for move in moves if move.bet}
                assert bets == set(leads_by_brute_force(hand))
                checked += 1
        game.play(rng.choice(moves))
    assert checked
