import numpy as np
import pytest

from pandaspin_agents import Agent, Assessment, make
from pandaspin_env import Game, Move, SettingError
from pandaspin_env.formats.names import CARD_IDS
from pandaspin_env.pandaspin_v0 import decode
from pandaspin_experiments.play.advice import Adviser
from pandaspin_experiments.play.replay.review import (
    REVIEWER,
    Mistake,
    Reviewer,
    check_reviewer,
    mistake_words,
)
from pandaspin_experiments.play.roster import STRONGEST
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


def reviewer_of(agent, adviser="master"):
    return Reviewer("judge", agent, Adviser(adviser, None, agent.edition))


def positions(game, *moves):
    found = []
    for move in moves:
        found.append((game.copy(), Move.parse(move)))
        game.play(move)
    return [*found, (game, None)]


def test_a_win_thrown_away_is_told_with_its_cost_and_the_better_move():
    """The set wins unless a redeal gives an answer to it, and a single often loses the lead."""
    game = dealt("fire-9 earth-9 wood-9", "wood-4 wood-5 wood-K", target_score=2)
    played = positions(game, "single 9: fire-9", "single K: wood-K")
    review = reviewer_of(make(REVIEWER, 0, game.edition)).review(played, 0)
    assert (list(review.chances), list(review.mistakes)) == ([0, 2], [0])
    chance, better, cost = review.mistakes[0].percents
    assert chance + cost == better > 90
    assert mistake_words(review.mistakes[0], played[0][0], 0) == (
        f"You chose to bet a single 9 with fire-9, for a winning chance of {chance}%. It was "
        f"better to bet a set of three 9s with fire-9, earth-9 and wood-9, for {better}%. "
        f"That cost {cost} percentage points."
    )


def test_an_error_in_the_reviewers_value_within_the_round_makes_no_mistake():
    """Either single wins the round, but this reviewer thinks that holding the 2 is all."""

    class Mistaken(Valuing):
        def assess(self, observation):
            holds = decode(observation)["hand_white"][..., CARD_IDS["fire-2"]]
            return super().assess(observation)._replace(value=2.0 * holds - 1)

    game = dealt("fire-A fire-2", "wood-4 wood-5", target_score=2)
    reviewer = reviewer_of(Mistaken(0, game.edition), "greedy")
    assert str(reviewer.adviser.hint(game)) == "single A: fire-A"
    assert reviewer.review(positions(game, "single 2: fire-2"), 0).mistakes == {}


def test_the_best_move_costs_nothing_and_the_graph_ends_with_the_result():
    game = dealt("fire-9 earth-9 wood-9", "wood-4 wood-5 wood-K", target_score=2)
    played = positions(game, "set 9x3: fire-9 earth-9 wood-9", "pass")
    reviewer = reviewer_of(Valuing(0, game.edition))
    assert reviewer.review(played, 0)[1:] == ({0: 0.5, 2: 1}, {})
    assert reviewer.review(played, 1)[1:] == ({1: 0.5, 2: 0}, {})


@pytest.mark.parametrize(
    ("players", "value", "chance"), [(2, 0.5, 0.75), (5, 0, 0.2), (3, -0.9, 0)]
)
def test_a_value_is_read_as_a_winning_chance(players, value, chance):
    agent, game = Valuing(), Game(players, 0)
    agent.value = value
    review = reviewer_of(agent).review([(game, None)], game.to_move)
    assert review.chances == {0: pytest.approx(chance)}


def test_a_move_is_judged_by_what_the_seat_knew():
    def reviewed(other_hand):
        game = dealt("fire-3 earth-3 wood-3", other_hand, target_score=4)
        reviewer = reviewer_of(make(REVIEWER, 0, game.edition))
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
        check_reviewer("mine", agent)


def test_a_hint_is_never_a_mistake_and_the_better_move_is_always_the_hint():
    """The hints come from another instance with another seed, as in `play` before `replay`."""
    game, adviser, played, hints = Game(2, 1, episode="round"), Adviser(STRONGEST, 5, None), [], {}
    while game.to_move is not None:
        if game.to_move == 0:
            hints[len(played)] = adviser.hint(game)
        follows = game.to_move == 0 and len(hints) % 2
        move = hints[len(played)] if follows else game.legal_moves()[0]
        played.append((game.copy(), move))
        game.play(move)
    mistakes = reviewer_of(make(REVIEWER), STRONGEST).review([*played, (game, None)], 0).mistakes
    assert mistakes
    for at, mistake in mistakes.items():
        assert mistake.played != mistake.better == hints[at]
        assert mistake.cost > max(2.5 * mistake.error, 0.02)


def test_heralds_that_count_as_a_pass_are_told_in_plain_words():
    game = dealt("fire-Q fire-5", "earth-4 wood-9", mandate="dog", variant=True)
    game.play("single Q: fire-Q")
    move = next(move for move in game.legal_moves() if move.symbols == ("panda",))
    words = mistake_words(Mistake(move, 0.2, Move("pass"), 0.3, 0), game, 1)
    assert words.startswith("You chose to play earth-4 as a panda symbol, and pass, for a")
