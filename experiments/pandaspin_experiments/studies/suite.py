"""The benchmark's tasks, and scoring an agent on one."""

from typing import Any

from pandaspin_env import Edition
from pandaspin_env.typing import FilePath

from ..reporting.estimates import Estimate
from ..tasks import TASKS, Task, task_named
from ..tournaments.entrants import enter

__all__ = ["TASKS", "Task", "evaluate"]


def evaluate(
    agent: Any, task: str, edition: Edition | FilePath | None = None
) -> dict[str, Estimate]:
    """Score an agent on one of the suite's tasks.

    Args:
        agent: A name for `make`, or a class or an object with `act`.
        task: One of the names in `TASKS`.
        edition: Other cards to play the task with. None is the house edition.

    Returns:
        A win rate, with its interval, for each of the task's scores.

    Raises:
        SettingError: There is no such task or agent.

    Example:
        >>> evaluate("greedy", "pocket-small-v0")["greedy"].mean
        0.5
    """
    chosen = task_named(task)
    cards = chosen.edition(edition)
    return chosen.measure(enter(agent, cards).agent(chosen.seed, cards), cards)
