"""Means with 95% intervals. The unit is a deal: the games of one deal are not independent."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtrit

Z = 1.959964  # the normal distribution's 97.5% point


class Estimate(NamedTuple):
    """A mean, and the ends of its 95% interval.

    Example:
        >>> f"{Estimate(0.61, 0.582, 0.637):.1%}"
        '61.0% (58.2% to 63.7%)'
    """

    mean: float
    low: float
    high: float

    def __format__(self, spec: str) -> str:
        return f"{self.mean:{spec}} ({self.low:{spec}} to {self.high:{spec}})"


def bounded_mean(values: ArrayLike, least: float = 0.0, most: float = 1.0) -> Estimate:
    """The mean of one value a deal, such as the share of its games that were won.

    As Agresti and Coull do for a proportion, it adds about two made-up deals at each bound. So
    a run of equal values, such as nothing but wins, still leaves an interval of the right width.
    """
    seen = np.asarray(values, float)
    padded, weights = np.append(seen, [least, most]), np.append(np.ones(len(seen)), [Z**2 / 2] * 2)
    centre = np.average(padded, weights=weights)
    half = Z * np.sqrt(np.average((padded - centre) ** 2, weights=weights) / weights.sum())
    low, high = np.clip([centre - half, centre + half], least, most)
    average = seen.mean()
    return Estimate(float(average), float(min(low, average)), float(max(high, average)))


def mean(values: ArrayLike) -> Estimate:
    """The mean of two or more independent values, with Student's interval."""
    return ratio(values, np.ones(np.shape(values)))


def ratio(amounts: ArrayLike, sizes: ArrayLike) -> Estimate:
    """One total over another, such as turns over rounds, from a pair of values for each deal."""
    amounts, sizes = np.asarray(amounts, float), np.asarray(sizes, float)
    deals, centre = len(amounts), amounts.sum() / sizes.sum()
    error = np.std(amounts - centre * sizes, ddof=1) / np.sqrt(deals) / sizes.mean()
    half = stdtrit(deals - 1, 0.975) * error
    return Estimate(float(centre), float(centre - half), float(centre + half))
