"""`Game` by actions, and the one table of its settings."""

import inspect

import numpy as np
import pytest

from pandaspin_env import Game, IllegalMoveError
from pandaspin_env.game.settings import ENV_DEFAULTS, GAME_DEFAULTS, EnvSettings
from pandaspin_env.pandaspin_v0 import action_id
from support.positions import by_actions
from support.stacking import dealt


def test_apply_takes_one_action_and_advance_takes_the_forced_ones_too():
    game = dealt("fire-3 earth-3 wood-K", "fire-4 earth-4 wood-2")
    actions = game.actions("set 3x2: earth-3 fire-3")
    assert actions == [action_id(name) for name in ("set 3x2", "fire-3", "earth-3")]
    other = game.copy()
    game.apply(actions[0])
    assert (game.to_move, game.legal_actions()) == (0, actions[1:2])
    assert game.actions("set 3x2: earth-3 fire-3") == actions[1:]
    for seen in (game.advance(), other.advance(actions[0])):
        assert np.array_equal(seen["observation"], game.observe(1)["observation"])
    assert game.record() == other.record()


def test_a_game_played_by_actions_has_the_record_that_replays_it():
    game = Game(3, seed=1, variant=True)
    for position in by_actions(game, 0, most=5000):
        assert (
            position.legal_actions()
            == game.observe(game.to_move)["action_mask"].nonzero()[0].tolist()
        )
    assert (game.legal_actions(), game.advance()) == ([], None)
    assert Game.from_record(game.record()).scores == game.scores
    with pytest.raises(IllegalMoveError, match="the game is over"):
        game.apply(0)


@pytest.mark.parametrize("action", [-1, 409, 70, 1.0, True, "pass"])
@pytest.mark.parametrize("method", [Game.apply, Game.advance])
def test_a_bad_action_changes_nothing(method, action):
    game = Game(2, seed=0)
    before = game.record(), game.state().tobytes()
    with pytest.raises(IllegalMoveError):
        method(game, action)
    assert (game.record(), game.state().tobytes()) == before


def test_the_signatures_agree_with_the_table_of_settings():
    keywords = [*inspect.signature(Game).parameters.values()][2:]
    assert {each.name: each.default for each in keywords} == GAME_DEFAULTS
    assert ENV_DEFAULTS.keys() == EnvSettings.__optional_keys__


def test_its_decisions_lead_from_the_rewound_game_to_it():
    *_, game = by_actions(Game(3, seed=1), 0, most=300)
    game.advance()
    again = game.rewound()
    assert (again.round, again.decisions, again.origin is game.origin) == (1, (), True)
    again.advance()
    for action in game.decisions:
        again.advance(action)
    assert game.round > 1
    assert again.record() == game.record()
    assert Game(3, seed=1).origin is not game.origin
