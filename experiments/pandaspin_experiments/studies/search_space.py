"""Where an algorithm's settings are searched for."""

import math
from numbers import Real
from typing import Any

from pandaspin_env import SettingError
from pandaspin_env.errors import shown

from ..exact import POCKETS
from ..training import TrainOptions
from ..training.algorithm import split_call
from ..training.filling import for_the_table

Range = tuple[Any, Any] | list[Any]
# For each algorithm that reads them, on a pocket task and on any other.
SMALL_GAMES = {"entropy": (0.1, 2.0), "gae_lambda": (0.6, 1.0)}
WHOLE_GAMES = {"entropy": (0.005, 0.1), "gae_lambda": (0.5, 0.95)}
# These depend on the optimiser and on the horizon, so are multiples of the algorithm's default.
SMALL_GAMES_TIMES = {"learning_rate": (0.7, 6)}
WHOLE_GAMES_TIMES = {"learning_rate": (1 / 3, 3), "points": (1 / 3, 10)}
DIGITS = 2


def search_space(algo: str, task: str) -> dict[str, Range]:
    """The usual ranges, then those of the trainer's `@ranges`, less what is fixed."""
    small = task in POCKETS
    usual = TrainOptions(algo=algo, exact=small).filled()  # with no task, so nothing tuned
    space: dict[str, Any] = {
        name: tuple(rounded(float(default * factor)) for factor in times)
        for name, times in (SMALL_GAMES_TIMES if small else WHOLE_GAMES_TIMES).items()
        if (default := getattr(usual, name))
    }
    for name, ends in (SMALL_GAMES if small else WHOLE_GAMES).items():
        if getattr(usual, name) is not None:
            space[name] = ends
    space |= getattr(usual.algorithm.train, "ranges", {})
    fixed = split_call(algo)[1] | held_settings(algo, task)
    space = {name: each for name, each in space.items() if each is not None and name not in fixed}
    if not space:
        raise SettingError(f"{shown(algo)} leaves nothing to tune: give its trainer @ranges")
    for name, each in space.items():
        _check(name, each)
        for value in each:
            TrainOptions(algo=with_settings(algo, {name: value}), task=task).check()
    return space


def held_settings(algo: str, task: str) -> dict[str, Any]:
    """Those for a large table. A trial is too short to show the stall that they prevent."""
    usual = TrainOptions(algo=algo, task=task).filled()
    return {name: getattr(usual, name) for name in for_the_table(usual, usual.algorithm)}


def middle(each: Range) -> Any:
    if isinstance(each, list):
        return each[len(each) // 2]
    value = math.sqrt(each[0] * each[1]) if each[0] > 0 else sum(each) / 2
    return round(value) if is_whole(each) else value


def is_whole(each: Range) -> bool:
    return all(type(end) is int for end in each)


def rounded(value: Any) -> Any:
    """A setting that is short enough to print and to type."""
    return float(f"{value:.{DIGITS}g}") if isinstance(value, float) else value


def with_settings(algo: str, settings: dict[str, Any]) -> str:
    """The algorithm as `--algo` takes it, with more in its brackets."""
    name, given = split_call(algo)
    keywords = ", ".join(f"{key}={value!r}" for key, value in (given | settings).items())
    return f"{name}({keywords})" if keywords else name


def _check(name: str, each: Any) -> None:
    pair = isinstance(each, tuple) and len(each) == 2 and all(isinstance(n, Real) for n in each)
    if not ((pair and each[0] < each[1]) or (isinstance(each, list) and each)):
        raise SettingError(
            f"@ranges: {name} needs (least, most) or a list of values, not {shown(each)}"
        )
