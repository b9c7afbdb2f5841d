"""`Lineup`, the loop that plays agents in a batch."""

from types import SimpleNamespace

import numpy as np
import pytest

from pandaspin_agents import Agent, ForfeitError, make
from pandaspin_agents.adapters import as_agent
from pandaspin_env import BatchEnv, Edition, IllegalMoveError, SettingError
from pandaspin_env.envs.opponents import Lineup
from support.remembering import Plain, Recurrent, plain_loop

ROUND = {"episode": "round"}


def test_memory_is_by_game_and_seat_and_new_with_each_game():
    agents = [Recurrent(), as_agent(Plain, 0, Edition.house())]
    lineup = Lineup(agents, [[0, 0, 1], [1, 0, 1], [0, 0, 0]])
    batch = BatchEnv(3, 3, seed=0, **ROUND)
    step, finished = batch.reset(), 0
    while finished < 7:
        seeds = batch.seeds
        step = lineup.step(batch, lineup.act(step))
        for row in np.flatnonzero(step.terminated):
            game = plain_loop(int(seeds[row]), 3, **ROUND)
            assert (step.winner[row], step.scores[row].tolist()) == (game.winner, game.scores)
            finished += 1


class Allergic(Agent):
    """Raises on one observation."""

    def __init__(self, observation, error):
        super().__init__(0)
        self.observation, self.error = observation.copy(), error

    def decide(self, observations, masks):
        if (observations == self.observation).all(axis=1).any():
            raise self.error
        return masks.argmax(axis=1)


def test_it_names_the_agent_and_the_game_that_raised():
    step = BatchEnv(5, 2, seed=0).reset()
    lineup = Lineup([make("greedy"), Allergic(step.observation[3], KeyError())], [[1, 1]] * 5)
    with pytest.raises(KeyError):
        lineup.act(step)
    assert lineup.failure == (1, 3, None)


def test_a_forfeit_loses_only_its_own_game():
    batch = BatchEnv(5, 2, seed=0, on_illegal="lose")
    step = batch.reset()
    quitter, seat = Allergic(step.observation[3], ForfeitError("no")), step.seat[3]
    with pytest.raises(ForfeitError):
        Lineup([quitter], [[0, 0]] * 5).act(step)
    lineup = Lineup([quitter], [[0, 0]] * 5, forfeits=True)
    step = lineup.step(batch, lineup.act(step))
    assert lineup.forfeited.tolist() == step.terminated.tolist() == [0, 0, 0, 1, 0]
    assert step.rewards[3, seat] == -1


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        (lambda masks: masks.argmin(axis=1), "is illegal here"),
        (lambda masks: masks.argmax(axis=1) * 1.0, "must be an integer"),
        (lambda masks: masks.argmax(axis=1) - 409, "out of range"),
        (lambda masks: masks.argmax(axis=1)[1:], "shape"),
    ],
)
def test_an_illegal_answer_is_explained(answer, reason):
    class Wrong(Agent):
        def decide(self, observations, masks):
            return answer(masks)

    lineup = Lineup([Wrong()], [[0, 0]] * 3)
    with pytest.raises(IllegalMoveError, match=reason):
        lineup.act(BatchEnv(3, 2, seed=0).reset())
    assert reason in lineup.failure.illegal


@pytest.mark.parametrize("seating", [[0, 0], [[0, 1]], [[0, -2]], [[0.0, 0.0]]])
def test_a_bad_seating_is_refused(seating):
    with pytest.raises(SettingError, match="seating"):
        Lineup([make("greedy")], seating)


@pytest.mark.parametrize("batched", [True, False])
@pytest.mark.parametrize("mistake", [408, -1, 0.5])
def test_an_illegal_action_can_lose_only_its_own_game(batched, mistake):
    step = BatchEnv(4, 2, seed=0).reset()
    assert not step.action_mask[2, 408]

    def player(seen):
        wrong = (seen["observation"] == step.observation[2]).all(axis=-1)
        return np.where(wrong, np.array(mistake, object), seen["action_mask"].argmax(axis=-1))[()]

    agent = SimpleNamespace(act=player, batched=True) if batched else make(player)
    lineup = Lineup([agent], [[0, 0]] * 4, on_illegal="lose")
    actions = lineup.act(step)
    assert lineup.forfeited.tolist() == [0, 0, 1, 0]
    assert step.action_mask[range(4), actions].tolist() == [1, 1, 0, 1]
