"""The suite's tasks."""

import pytest

from pandaspin_agents import make
from pandaspin_env import BatchEnv, Edition, SettingError
from pandaspin_env.engine.rules.cards import ANIMAL_NAMES
from pandaspin_experiments import tasks
from pandaspin_experiments.studies import suite
from pandaspin_experiments.tournaments.matches import win_rate


def test_the_unseen_mandates_are_scored_and_never_trained_on(monkeypatch):
    task, played, play = suite.TASKS["unseen-mandates-v0"], [], tasks.play_against

    def noting(agent, opponent, deals, seed, **settings):
        played.append(settings["mandate"])
        return play(agent, opponent, 1, seed, **settings)

    monkeypatch.setattr(tasks, "play_against", noting)
    suite.evaluate("greedy", task.name)
    seen, unseen = played
    assert (seen, len(seen), len(unseen)) == (task.settings["mandate"], 8, 4)
    assert {*seen, *unseen} == set(ANIMAL_NAMES)


def test_a_task_scores_on_its_fixed_deals():
    scores = suite.evaluate("greedy", "small-v0")
    assert scores["greedy"].mean == 0.5
    settings = {"players": 2, "episode": "round", "mandate": "goat", "panda": "hungry"}
    agents, suits = (make("greedy"), make("heuristic", 900_001)), ("fire", "earth", "wood")
    assert scores["heuristic"] == win_rate(*agents, 2000, 900_001, suits=suits, **settings)


def test_unseen_cards_trains_on_some_editions_and_is_scored_on_others():
    class Noting(type(make("greedy"))):
        def decide(self, observations, masks):
            met.add(self.edition.name)
            return super().decide(observations, masks)

    task, agent, met = suite.TASKS["unseen-cards-v0"], Noting(), set()
    trained = {edition.name for _, edition in BatchEnv(128, **task.settings).editions}
    task.measure(agent, Edition.house(), deals=4, only="seen")
    assert len(met) == 4
    assert met < trained
    met.clear()
    assert task.measure(agent, Edition.house(), deals=16, only="unseen")["unseen"].high < 0.5
    assert len(met - trained) == 16
    assert agent.edition == Edition.house()
    with pytest.raises(SettingError, match="own editions"):
        suite.evaluate("greedy", "unseen-cards-v0", Edition.random(0))
