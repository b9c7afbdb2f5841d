"""Summaries of a few training runs, with 95% percentile bootstrap intervals.

They are those of Agarwal et al. (arXiv 2108.13264), for a single task.
"""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from pandaspin_env.typing import Array

from .estimates import Estimate, Z, mean

RESAMPLES = 4000


def interquartile_mean(runs: Sequence[Estimate]) -> Estimate:
    """The mean of the middle half. Its interval has the luck of the seeds and of the deals.

    The bootstrap's interval is too narrow for a few runs, so it is at least as wide as Student's.
    """
    from scipy.stats import trim_mean  # slow to import

    means, lows, highs = np.array(runs).T
    centre = float(trim_mean(means, 0.25))
    low, high = _bootstrap(partial(trim_mean, proportiontocut=0.25), means)
    students = mean(means).high - means.mean() if len(runs) > 1 else 0.0
    seeds = np.maximum([centre - low, high - centre], students)
    below, above = np.hypot(seeds, [(means - lows).mean(), (highs - means).mean()]).tolist()
    return Estimate(centre, max(centre - below, 0.0), min(centre + above, 1.0))


def improvement(ones: Sequence[float], others: Sequence[float]) -> Estimate:
    """The probability that one of the first scores is above one of the others. A tie is half.

    If every pair agrees, so does every resample. So the interval is at least Wilson's for as many
    trials as the smaller side has runs, whose variance is the most that this share's can be.
    """

    def share(first: Array, second: Array, axis: int = -1) -> Array:
        return (1 + np.sign(first[..., :, None] - second[..., None, :])).mean(axis=(-2, -1)) / 2

    samples = np.array(ones), np.array(others)
    low, high = _bootstrap(share, *samples)
    found, pull = float(share(*samples)), Z**2 / min(len(ones), len(others))
    centre, half = found + pull / 2, np.sqrt(pull * found * (1 - found) + pull**2 / 4)
    least, most = np.clip([(centre - half) / (1 + pull), (centre + half) / (1 + pull)], 0, 1)
    return Estimate(found, float(min(low, least)), float(max(high, most)))


def _bootstrap(statistic: Callable[..., Array], *samples: Array) -> tuple[float, float]:
    from scipy.stats import bootstrap

    # scipy needs two values. A single run, given twice, resamples to itself as it should.
    data = [np.resize(sample, max(len(sample), 2)) for sample in samples]
    settings = {"method": "percentile", "random_state": np.random.default_rng(0)}
    return bootstrap(data, statistic, n_resamples=RESAMPLES, **settings).confidence_interval
