"""`Mixture`: one member for each game and seat."""

import copy
import pickle

import numpy as np
import pytest

from pandaspin_agents import Agent, Mixture, make
from pandaspin_env import BatchEnv, Edition, Game, SettingError
from pandaspin_env.envs.opponents import Lineup
from support.observing import some_observations
from support.remembering import Plain, Recurrent, plain_loop

ROUND = {"episode": "round"}


class End(Agent):
    """Takes the first legal action, or the last."""

    def __init__(self, last):
        super().__init__(0)
        self.last = last

    def decide(self, observations, masks):
        self.tallies["rows"] += len(masks)
        return 408 - masks[:, ::-1].argmax(axis=1) if self.last else masks.argmax(axis=1)


def test_a_member_is_drawn_by_weight_and_plays_the_whole_game():
    mixture = Mixture({End(True): 3, End(False): 1, "random": 0}, seed=0)
    batch, lineup = BatchEnv(100, 2, seed=0, **ROUND), Lineup([mixture], [[0, 0]] * 100)
    step, games, styles = batch.reset(), np.zeros(100, int), {}
    for _ in range(100):
        actions = lineup.act(step)
        for row, is_last in enumerate(actions != step.action_mask.argmax(axis=1)):
            styles.setdefault((row, games[row], step.seat[row]), set()).add(bool(is_last))
        step = lineup.step(batch, actions)
        games += step.terminated
    assert {len(style) for style in styles.values()} == {1}
    assert np.mean([True in style for style in styles.values()]) == pytest.approx(0.75, abs=0.07)
    assert any(
        styles[row, 0, 0] != styles.get((row, 1, 0), styles[row, 0, 0]) for row in range(100)
    )
    assert mixture.tallies == {"rows": 100 * 100}


def test_members_keep_their_own_memory():
    mixture = Mixture([Recurrent, Plain, Mixture([Recurrent(), Plain()])], seed=0)
    batch, lineup = BatchEnv(6, 2, seed=0, **ROUND), Lineup([mixture], [[0, 0]] * 6)
    step, seeds, going = batch.reset(), batch.seeds, np.ones(6, bool)
    while going.any():
        step = lineup.step(batch, lineup.act(step, going), going)
        for row in np.flatnonzero(step.terminated):
            assert step.scores[row].tolist() == plain_loop(int(seeds[row]), 2, **ROUND).scores
        going &= ~step.terminated


def test_choose_keeps_the_member_through_copies_and_hints():
    mixture, seen = Mixture([End(True), End(False)], seed=0), set()
    for seed in range(6):
        game, members = Game(2, seed, **ROUND), {0, 1}
        for _ in range(8):
            game = game.copy()
            move = [mixture.choose(game) for _ in range(2)][-1]
            if game.to_move == 0:
                members &= {
                    n for n, each in enumerate(mixture.members) if each.choose(game) == move
                }
            game.play(move)
        assert members
        seen.add(tuple(members))
    assert {(0,), (1,)} <= seen


def test_a_seed_fixes_the_draws_and_the_members():
    def actions(agent):
        return agent.act(seen, agent.new_memory(20)).tolist()

    seen, mixture = some_observations(20), Mixture({"random": 0.5, "greedy": 0.5}, seed=1)
    copies = [copy.deepcopy(mixture), pickle.loads(pickle.dumps(mixture))]
    first = actions(mixture)
    assert actions(mixture) != first
    mixture.reseed(1)
    assert [actions(each) for each in (mixture, *copies)] == [first] * 3


def test_its_probabilities_and_opinion_are_the_drawn_members():
    seen, mixture = some_observations(8), Mixture(["random", "ppo"], seed=0)
    memory = mixture.new_memory(8)
    trained = memory[:, 0] == 1
    assert 0 < trained.sum() < 8
    expected = np.where(trained[:, None], *(make(n).probabilities(seen) for n in ("ppo", "random")))
    assert mixture.probabilities(seen, memory) == pytest.approx(expected)
    values = np.where(trained, make("ppo").assess(seen).value, np.nan)
    assert mixture.assess(seen, memory).value == pytest.approx(values, nan_ok=True)


def test_its_members_follow_its_edition():
    mixture, game = Mixture(["greedy", "heuristic"]), Game(seed=0, edition=Edition.random(1))
    assert mixture.choose(game) in game.legal_moves()
    assert {member.edition.fingerprint for member in mixture.members} == {game.edition.fingerprint}


@pytest.mark.parametrize(
    ("members", "message"),
    [
        ({}, "at least one member"),
        ("greedy", "a dict or a list"),
        ({"gredy": 1}, "did you mean 'greedy'"),
        *(({"greedy": 0, "random": weight}, "weights") for weight in (0, -1, np.nan, np.inf, "1")),
    ],
)
def test_bad_members_are_explained(members, message):
    with pytest.raises(SettingError, match=message):
        Mixture(members)


def test_a_hint_does_not_ask_a_member_with_no_memory_about_the_past():
    game, mixture = Game(2, 0), Mixture([End(False)])
    for _ in range(10):
        game.play(game.legal_moves()[-1])
    mixture.recall(game)
    assert not mixture.tallies
