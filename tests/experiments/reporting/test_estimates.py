"""The intervals cover the truth about 95% of the time, with the deal as the unit."""

import numpy as np
import pytest
from scipy.stats import binomtest, mannwhitneyu

from pandaspin_agents import make
from pandaspin_env import Edition
from pandaspin_experiments.reporting.estimates import Estimate, bounded_mean, ratio
from pandaspin_experiments.reporting.over_runs import improvement, interquartile_mean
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


def test_the_interquartile_mean_drops_each_outer_quarter():
    exact = [Estimate(x, x, x) for x in (0.0, 0.4, 0.5, 0.6, 0.7)]
    found = interquartile_mean(exact)
    assert found.mean == pytest.approx(0.5)
    assert found.low < 0.4 < 0.6 < found.high
    assert interquartile_mean([Estimate(0.5, 0.4, 0.7)] * 5) == pytest.approx((0.5, 0.4, 0.7))


def test_the_probability_of_improvement_is_mann_and_whitneys():
    ones, others = [1, 3, 5, 7], [2, 3, 4]
    found = improvement(ones, others)
    assert found.mean == pytest.approx(mannwhitneyu(ones, others).statistic / 12)
    assert found.low < 0.5 < found.high


@pytest.mark.parametrize(("seeds", "clear"), [(2, False), (3, False), (5, True)])
def test_a_few_runs_that_all_improve_are_not_certain_to(seeds, clear):
    better, worse = range(10, 10 + seeds), range(seeds)
    found, wilson = (
        improvement(better, worse),
        binomtest(seeds, seeds).proportion_ci(method="wilson"),
    )
    assert found == pytest.approx((1, wilson.low, 1), abs=1e-4)
    assert (found.low > 0.5) == clear
    assert improvement(worse, better) == pytest.approx((0, 0, 1 - found.low))


@pytest.mark.parametrize("seeds", [2, 3, 5])
def test_the_interval_over_a_few_seeds_covers_the_truth(seeds, monkeypatch):
    monkeypatch.setattr("pandaspin_experiments.reporting.over_runs.RESAMPLES", 200)
    scores = np.random.default_rng(0).normal(0.5, 0.02, (200, seeds))
    found = [interquartile_mean([Estimate(x, x, x) for x in runs]) for runs in scores]
    assert coverage(found, 0.5) >= 0.9
