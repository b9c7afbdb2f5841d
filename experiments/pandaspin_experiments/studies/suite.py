"""The benchmark's tasks. A name's settings and deals never change: a change is a new version."""

from collections.abc import Mapping
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any, NamedTuple

from pandaspin_agents import Agent, make
from pandaspin_env import Edition, SettingError
from pandaspin_env.errors import unknown
from pandaspin_env.formats.arguments import as_edition
from pandaspin_env.typing import FilePath

from ..exact.pockets import POCKETS
from ..reporting.estimates import Estimate
from ..tournaments.entrants import enter
from ..tournaments.matches import win_rate

__all__ = ["TASKS", "Task", "evaluate"]

# Each side of the split has abilities that change the legal bets, ask a question, or do neither.
SEEN = ("rat", "ox", "rabbit", "dragon", "goat", "monkey", "rooster", "pig")
UNSEEN = ("tiger", "snake", "horse", "dog")


class Score(NamedTuple):
    """One column of a task's results: a win rate against a table of one opponent."""

    opponent: str
    mandate: tuple[str, ...] | None = None
    """In place of the task's own."""


@dataclass(frozen=True)
class Task:
    """A fixed game, with the opponents and the deals that agents are scored on."""

    name: str
    settings: Mapping[str, Any]
    """What to train on: keywords for any of the environments."""
    scores: Mapping[str, Score]
    deals: int
    seed: int

    def edition(self, cards: Edition | FilePath | None = None) -> Edition:
        """The edition that the task plays: the one given, with a pocket task's deck.

        Args:
            cards: An edition or its file. None is the house edition.
        """
        return POCKETS[self.name].edition(cards) if self.name in POCKETS else as_edition(cards)

    def measure(
        self, agent: Agent, edition: Edition, deals: int | None = None
    ) -> dict[str, Estimate]:
        """Score an agent.

        Args:
            agent: It is reseeded, and takes on the task's edition.
            edition: The cards, as for `edition`.
            deals: Play only so many of the task's deals.

        Returns:
            A win rate for each of `scores`.
        """
        rates, edition = {}, self.edition(edition)
        if self.name in POCKETS:
            agent.edition = edition
        for name, (opponent, mandate) in self.scores.items():
            settings = {
                **self.settings,
                "edition": edition,
                **({"mandate": mandate} if mandate else {}),
            }
            agent.reseed(self.seed)
            rival = make(opponent, self.seed, edition)
            rates[name] = win_rate(agent, rival, deals or self.deals, self.seed, **settings)
        return rates


_LADDER = {"greedy": Score("greedy"), "heuristic": Score("heuristic")}
_SPLIT = {"seen": Score("heuristic"), "unseen": Score("heuristic", UNSEEN)}
_ROUND = {"players": 2, "episode": "round"}
_SMALL = {**_ROUND, "mandate": ("goat",), "suits": ("fire", "earth", "wood"), "panda": "hungry"}

TASKS: Mapping[str, Task] = MappingProxyType(
    {
        name: Task(name, MappingProxyType(settings), MappingProxyType(scores), deals, seed)
        for name, settings, scores, deals, seed in (
            ("small-v0", _SMALL, _LADDER, 2000, 900_001),
            ("two-player-v0", {"players": 2, "episode": "game"}, _LADDER, 2000, 900_002),
            ("four-player-v0", {"players": 4, "episode": "game"}, _LADDER, 1000, 900_003),
            ("unseen-mandates-v0", {**_ROUND, "mandate": SEEN}, _SPLIT, 2000, 900_004),
            *(
                (name, pocket.settings(), _LADDER, 2000, seed)
                for seed, (name, pocket) in enumerate(POCKETS.items(), 900_005)
            ),
        )
    }
)


def task_named(name: str) -> Task:
    if not isinstance(name, str) or name.lower() not in TASKS:
        raise SettingError(unknown("task", name, TASKS))
    return TASKS[name.lower()]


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
