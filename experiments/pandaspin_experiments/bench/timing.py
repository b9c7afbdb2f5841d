"""Timing workloads by turns, so that a noisy moment falls on all of them alike."""

import gc
from collections.abc import Callable, Mapping
from time import perf_counter

Workload = Callable[[], int]
"""Does a little work, and returns how many decisions or calls that was."""


def rate(workload: Workload, seconds: float) -> float:
    workload()  # the one before has had the caches
    done, began = 0, perf_counter()
    while (elapsed := perf_counter() - began) < seconds or not done:
        done += workload()
    return done / elapsed


def by_turns(
    workloads: Mapping[str, Workload], rounds: int, seconds: float
) -> dict[str, list[float]]:
    """Each workload's rate in each round. Every other round runs them in reverse."""
    rates: dict[str, list[float]] = {name: [] for name in workloads}
    gc.freeze()  # or one workload would now and then pay to sweep the libraries of all the others
    try:
        for number in range(rounds):
            for name in reversed(rates) if number % 2 else rates:
                rates[name].append(rate(workloads[name], seconds))
    finally:
        gc.unfreeze()
    return rates
