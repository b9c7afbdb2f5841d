import numpy as np
import pytest

from pandaspin_agents import Agent, Assessment, make
from pandaspin_env import Game, Move, SettingError
from pandaspin_experiments.play.replay.review import REVIEWER, Reviewer, mistake_words
from support.remembering import Historian, Recurrent
from support.stacking import dealt

pytestmark = pytest.mark.filterwarnings("ignore::pandaspin_agents.EditionWarning")


class Valuing(Agent):
    """Has no preference among its actions, and gives every position one value."""

    value = 0.0

    def decide(self, observations, masks):
        return masks.argmax(axis=1)

    def assess(self, observation):
        masks = observation["action_mask"]
        values = np.full(masks.shape[:-1], self.value)
        return Assessment(masks / masks.sum(axis=-1, keepdims=True), values)


def positions(game, *moves):
    found = []
    for move in moves:
        found.append((game.copy(), Move.parse(move)))
        game.play(move)
    return [*found, (game, None)]


def test_a_win_thrown_away_is_told_with_its_cost_and_the_better_move():
    """The set wins unless a redeal gives an answer to it. A single leaves a position worth 0."""
    game = dealt("fire-9 earth-9 wood-9", "wood-4 wood-5 wood-K", target_score=2)
    played = positions(game, "single 9: fire-9", "single K: wood-K")
    review = Reviewer("even", Valuing(0, game.edition)).review(played, 0)
    assert review.chances == {0: 0.5, 2: 0.5}
    assert list(review.mistakes) == [0]
    better = round(100 * review.mistakes[0].better_chance)
    assert 90 < better < 100
    assert mistake_words(review.mistakes[0], played[0][0], 0) == (
        "You chose to bet a single 9 with fire-9, for a winning chance of 50%. It was better to "
        f"bet a set of three 9s with fire-9, earth-9 and wood-9, for {better}%. "
        f"That cost {better - 50} percentage points."
    )


def test_the_best_move_costs_nothing_and_the_graph_ends_with_the_result():
    game = dealt("fire-9 earth-9 wood-9", "wood-4 wood-5 wood-K", target_score=2)
    played = positions(game, "set 9x3: fire-9 earth-9 wood-9", "pass")
    reviewer = Reviewer("even", Valuing(0, game.edition))
    assert reviewer.review(played, 0) == ({0: 0.5, 2: 1}, {})
    assert reviewer.review(played, 1) == ({1: 0.5, 2: 0}, {})


@pytest.mark.parametrize(
    ("players", "value", "chance"), [(2, 0.5, 0.75), (5, 0, 0.2), (3, -0.9, 0)]
)
def test_a_value_is_read_as_a_winning_chance(players, value, chance):
    agent, game = Valuing(), Game(players, 0)
    agent.value = value
    review = Reviewer("even", agent).review([(game, None)], game.to_move)
    assert review.chances == {0: pytest.approx(chance)}


def test_a_move_is_judged_by_what_the_seat_knew():
    def reviewed(other_hand):
        game = dealt("fire-3 earth-3 wood-3", other_hand, target_score=4)
        reviewer = Reviewer(REVIEWER, make(REVIEWER, 0, game.edition))
        return reviewer.review(positions(game, "single 3: fire-3"), 0)

    first = reviewed("wood-4 wood-5 wood-6")
    assert first.mistakes
    assert first == reviewed("wood-2 wood-A wood-K")


@pytest.mark.parametrize(
    ("agent", "reason"),
    [
        (make("greedy"), "has no value"),
        (Recurrent(), "needs a past"),
        (Historian(), "needs a past"),
    ],
)
def test_an_agent_that_cannot_review_is_refused(agent, reason):
    with pytest.raises(SettingError, match=f"'mine' cannot review, as it {reason}"):
        Reviewer("mine", agent)
