"""The intervals cover the truth about 95% of the time, with the deal as the unit."""

import numpy as np
import pytest

from pandaspin_agents import make
from pandaspin_env import Edition
from pandaspin_experiments.reporting.estimates import Estimate, bounded_mean, over_seeds, ratio
from pandaspin_experiments.tournaments import ratings
from pandaspin_experiments.tournaments.matches import Match, deal_seeds, win_rate
from pandaspin_experiments.tournaments.standings import Outcomes
from pandaspin_experiments.tournaments.tables import seating

HOUSE = Edition.house().to_dict()
SHORT = Edition(HOUSE | {"name": "short", "rules": HOUSE["rules"] | {"hand_size": 5}})


def coverage(estimates, truth):
    return np.mean([each.low <= truth <= each.high for each in estimates])


@pytest.mark.parametrize(("table", "resamples"), [((0, 1), 60), ((0, 1, 1), 1)])
def test_intervals_cover_the_truth_on_equal_agents(table, resamples, monkeypatch):
    monkeypatch.setattr(ratings, "RESAMPLES", resamples)
    runs, deals, players = 200, 40, len(table)
    seats = seating(table, runs * deals)
    agents = [make("random", seed) for seed in (1, 2)]
    seeds = deal_seeds(0, runs * deals).repeat(players)
    match = Match(agents, seats.reshape(-1, players), seeds, episode="round", edition=SHORT).play()
    shape = (runs, deals, 1, players, players)
    won = (match.winners[:, None] == np.arange(players)).reshape(shape)
    scores = match.scores.reshape(shape)
    rows = [
        Outcomes("ab", *arrays, np.zeros(shape[1:], bool)).standings(seed=0)[0]
        for arrays in zip(seats.reshape(shape), won, scores, strict=True)
    ]
    # Of 200 true 95% intervals, fewer than 90% cover once in a thousand times.
    assert 0.9 <= coverage([row["win_rate"] for row in rows], 1 / players) <= 0.99
    assert 0.9 <= coverage([row["points"] for row in rows], scores.mean()) <= 0.99
    if resamples > 1:  # so few of them narrow the interval by a few per cent
        assert 0.88 <= coverage([row["rating"] for row in rows], 0) <= 0.99


def test_nothing_but_wins_still_leaves_an_interval():
    estimate = bounded_mean([1] * 20)
    assert estimate.mean == estimate.high == 1
    assert 0.75 < estimate.low < 0.87  # Wilson's interval gives 0.84


def test_a_ratio_covers_its_truth():
    rng = np.random.default_rng(0)
    rounds = rng.integers(1, 9, (1000, 80))
    assert 0.93 <= coverage(map(ratio, rng.poisson(3 * rounds), rounds), 3) <= 0.97


def test_seeds_that_agree_leave_the_luck_of_the_deals_and_others_add_to_it():
    def runs(*means):
        return over_seeds([Estimate(mean, mean - 0.02, mean + 0.02) for mean in means])

    assert runs(0.5, 0.5, 0.5) == pytest.approx((0.5, 0.48, 0.52))
    assert runs(0.45, 0.5, 0.55).high == pytest.approx(0.5 + np.hypot(0.02, 0.1242), abs=1e-4)


def test_ratings_recover_known_strengths():
    truth, rng = np.array([0, 200, 500]), np.random.default_rng(0)
    chance = 1 / (1 + 10 ** ((truth[None] - truth[:, None]) / 400))
    upper = np.triu(rng.binomial(2, chance, (3000, 3, 3)), 1)
    beaten = upper + np.triu(2 - upper, 1).transpose(0, 2, 1)
    found = np.array(ratings.ratings(beaten, ~np.eye(3, dtype=bool), seed=0))
    assert found[:, 0] - found[0, 0] == pytest.approx(truth, abs=15)
    assert (found[:, 2] - found[:, 1] < 30).all()


@pytest.mark.parametrize("players", [2, 3, 4, 5])
def test_duplicate_deals_give_an_agent_exactly_its_share_against_itself(players):
    rate = win_rate(make("greedy"), make("greedy"), 20, seed=0, players=players)
    assert rate.mean == pytest.approx(1 / players)
