import random
from collections import Counter

import numpy as np
import pytest

from pandaspin_env import Game, pandaspin_v0
from pandaspin_env.engine.rules.cards import ANIMAL_NAMES
from pandaspin_env.formats.names import QUESTION_NAMES
from support.invariants import TABLES, check_cards, check_random_play, some_settings
from support.processes import run_python


@pytest.mark.parametrize("number", range(len(TABLES)))
def test_random_play_keeps_every_invariant(number):
    assert check_random_play(some_settings(number), seed=number, games=2).total() > 0


def test_every_mandate_keeps_them_and_every_question_is_met():
    questions = Counter()
    for number, mandate in enumerate(ANIMAL_NAMES):
        settings = {"players": 2 + number % 4, "variant": True, "episode": "round"}
        questions += check_random_play(settings | {"mandate": mandate}, seed=number, games=3)
    assert set(questions) == set(QUESTION_NAMES)


def test_the_checker_notices_a_card_in_two_places():
    game = Game(seed=0)
    game._state.hands[1] |= game._state.hands[0]
    with pytest.raises(AssertionError):
        check_cards(game._state)


def first_observations(disturb):
    env = pandaspin_v0.env(abilities=None, variant=None)
    env.reset(seed=5)
    for _ in range(100):
        disturb()
        seen = env.observe(env.agent_selection)
        yield seen["observation"].tobytes()
        env.step(seen["action_mask"].argmax())


def test_the_global_generators_are_neither_read_nor_changed():
    def states():
        return random.getstate(), np.random.get_state()[1:3]  # noqa: NPY002

    before = states()
    undisturbed = list(first_observations(lambda: None))
    np.testing.assert_equal(states(), before)
    disturbed = first_observations(lambda: (random.random(), np.random.rand()))  # noqa: NPY002
    assert list(disturbed) == undisturbed


def test_the_engine_plays_the_same_when_it_is_interpreted():
    script = """
        import inspect
        from support.invariants import check_random_play
        from support.recorded import check_conformance, conformance_records
        from pandaspin_env.engine import single_game

        assert inspect.isfunction(single_game.advance)
        check_conformance(conformance_records()[0])
        print(sorted(check_random_play({settings}, seed=1).items()))
    """
    settings = {"players": 2, "variant": True, "mandate": "monkey", "episode": "round"}
    interpreted = run_python(script.format(settings=settings), NUMBA_DISABLE_JIT="1")
    assert interpreted.strip() == str(sorted(check_random_play(settings, seed=1).items()))
