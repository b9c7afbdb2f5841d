"""Summaries of a few training runs, with 95% percentile bootstrap intervals.

They are those of Agarwal et al. (arXiv 2108.13264), for a single task.
"""

from collections.abc import Sequence

import numpy as np

from pandaspin_env.typing import Array

from .estimates import Estimate, Z

RESAMPLES = 4000


def interquartile_mean(runs: Sequence[Estimate]) -> Estimate:
    """The mean of the middle half. Its interval has the luck of the seeds and of the deals."""
    from scipy.stats import trim_mean  # slow to import

    means, lows, highs = np.array(runs).T
    centre = float(trim_mean(means, 0.25))
    resampled = trim_mean(_resampled(means, np.random.default_rng(0)), 0.25, axis=1)
    low, high = np.percentile(resampled, [2.5, 97.5])
    deals = (means - lows).mean(), (highs - means).mean()
    below, above = np.hypot([centre - low, high - centre], deals).tolist()
    return Estimate(centre, max(centre - below, 0.0), min(centre + above, 1.0))


def improvement(ones: Sequence[float], others: Sequence[float]) -> Estimate:
    """The probability that one of the first scores is above one of the others. A tie is half.

    If every pair agrees, so does every resample. So the interval is at least Wilson's for as many
    trials as the smaller side has runs, whose variance is the most that this share's can be.
    """

    def share(first: Array, second: Array) -> Array:
        return (1 + np.sign(first[..., :, None] - second[..., None, :])).mean(axis=(-2, -1)) / 2

    rng, samples = np.random.default_rng(0), (np.array(ones), np.array(others))
    low, high = np.percentile(share(*(_resampled(each, rng) for each in samples)), [2.5, 97.5])
    found, pull = float(share(*samples)), Z**2 / min(len(ones), len(others))
    centre, half = found + pull / 2, np.sqrt(pull * found * (1 - found) + pull**2 / 4)
    least, most = np.clip([(centre - half) / (1 + pull), (centre + half) / (1 + pull)], 0, 1)
    return Estimate(found, float(min(low, least)), float(max(high, most)))


def _resampled(values: Array, rng: np.random.Generator) -> Array:
    return rng.choice(values, (RESAMPLES, len(values)))
