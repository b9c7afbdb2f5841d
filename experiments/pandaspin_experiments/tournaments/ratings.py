"""Elo-scale ratings: a Bradley-Terry model, fitted by maximum likelihood with choix."""

import numpy as np

from pandaspin_env.typing import Array

from ..reporting.estimates import Estimate

ELO = 400 / np.log(10)
RESAMPLES = 400
# Jeffreys' half a win for each side of a pair that met: an unbeaten agent's rating stays finite.
PRIOR = 0.5


def ratings(beaten: Array, met: Array, seed: int) -> list[Estimate]:
    """From `beaten[deal, a, b]`, the number of b's seats in the games of a deal that a won.

    The intervals are from a Bayesian bootstrap over deals, which unlike the plain one leaves room
    for a win by an agent that had none.
    """
    from choix import ilsr_pairwise_dense  # slow to import, and no worker needs it

    wins = beaten.sum(axis=0) + PRIOR * met
    best = ilsr_pairwise_dense(wins, max_iter=10_000)
    # Only differences mean anything. Zero is the field's mean, weighted by how well each agent is
    # measured, so that one which never wins does not blur all the others.
    games = wins + wins.T
    weights = np.divide(wins * wins.T, games, out=np.zeros(wins.shape), where=met).sum(axis=1)

    rng, fits = np.random.default_rng(seed), [best]
    by_deal = beaten.reshape(len(beaten), -1).astype(float)
    for _ in range(RESAMPLES):
        prior = rng.gamma(PRIOR, size=met.shape).clip(1e-3) * met
        resampled = (rng.exponential(size=len(beaten)) @ by_deal).reshape(met.shape) + prior
        fits.append(ilsr_pairwise_dense(resampled, initial_params=best, max_iter=10_000, tol=1e-5))
    centred = ELO * (np.array(fits) - np.average(fits, axis=1, weights=weights)[:, None])
    lows, highs = np.quantile(centred[1:], [0.025, 0.975], axis=0)
    return [Estimate(*each) for each in np.stack([centred[0], lows, highs], axis=1).tolist()]
