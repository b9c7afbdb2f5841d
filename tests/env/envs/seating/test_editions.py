"""Whatever seats an agent tells it the edition, however the agent is written."""

import gymnasium
import numpy as np
import pytest

from pandaspin_agents import Agent, Mixture, make
from pandaspin_env import BatchEnv, Edition, Game
from pandaspin_env.envs.opponents import Lineup
from pandaspin_experiments.studies import suite

EDITIONS = [Edition.random(seed) for seed in (1, 2)]


class Built:
    """Plays as `heuristic`, in the edition that its constructor was given."""

    def __init__(self, edition):
        self.inner = make("heuristic", edition=edition)

    def act(self, observation):
        return self.inner.act(observation)


class BuiltForEachGame(Built):
    def __init__(self, seed, edition):
        super().__init__(edition)

    def new_game(self): ...


class Told:
    edition = None

    def act(self, observation):
        return make("heuristic", edition=self.edition).act(observation)


class BuiltInBatches(Agent):
    def __init__(self, seed=None, edition=None):
        super().__init__(seed, edition)
        self.inner = make("heuristic", edition=edition)

    def decide(self, observations, masks):
        return self.inner.decide(observations, masks)


def in_a_batch(agent, **editions):
    batch = BatchEnv(4, 2, seed=0, **editions)
    lineup, step = Lineup([agent], np.zeros((4, 2), int)), batch.reset()
    for _ in range(12):
        step = lineup.step(batch, lineup.act(step))
    return step.observation.tolist()


def as_opponent(agent):
    env = gymnasium.make("pandaspin_env:PandaSpin-v0", opponents=agent, edition=EDITIONS[0])
    seen, _ = env.reset(seed=0)
    for _ in range(10):
        seen = env.step(seen["action_mask"].argmax())[0]
    return env.game.record()


def by_choosing(agent):
    agent, games = make(agent), [Game(2, 0, edition=edition) for edition in EDITIONS]
    for game in games * 12:
        game.play(agent.choose(game))
    return [game.record() for game in games]


@pytest.mark.parametrize(
    "play",
    [
        lambda agent: in_a_batch(agent, edition=EDITIONS[0]),
        lambda agent: in_a_batch(agent, editions=EDITIONS),
        as_opponent,
        by_choosing,
    ],
)
def test_every_kind_plays_the_edition_that_it_is_seated_in(play):
    expected = play("heuristic")
    for agent in (Built, BuiltForEachGame, Told, Told(), Mixture([Built]), make("heuristic")):
        assert play(agent) == expected, agent


def test_a_constructor_is_given_each_edition_of_a_task(monkeypatch):
    monkeypatch.setitem(vars(suite.TASKS["unseen-cards-v0"]), "deals", 3)
    told = []

    def noting(cls):
        class Noting(cls):
            def __init__(self, edition):
                told.append(edition)
                super().__init__(edition=edition)

        return Noting

    expected = suite.evaluate("heuristic", "unseen-cards-v0")
    for cls in (Built, BuiltInBatches):
        told.clear()
        assert suite.evaluate(noting(cls), "unseen-cards-v0") == expected
        assert len(set(told) - {Edition.house()}) == 6
