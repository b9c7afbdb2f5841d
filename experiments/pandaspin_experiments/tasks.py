"""The benchmark's tasks. A name's settings and deals never change: a change is a new version."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from types import MappingProxyType
from typing import Any, NamedTuple

from pandaspin_agents import Agent, EditionWarning, make
from pandaspin_env import Edition, SettingError
from pandaspin_env.errors import unknown
from pandaspin_env.formats.arguments import as_edition
from pandaspin_env.typing import FilePath

from .exact.pockets import POCKETS
from .reporting.estimates import Estimate
from .tournaments.matches import Played, play_against

random_edition = lru_cache(1024)(Edition.random)


@dataclass(frozen=True)
class RandomEditions(Sequence[Edition]):
    """`Edition.random` for each of some seeds, made when it is asked for."""

    seeds: range

    def __len__(self) -> int:
        return len(self.seeds)

    def __getitem__(self, place: Any) -> Any:
        seeds = self.seeds[place]
        return RandomEditions(seeds) if isinstance(seeds, range) else random_edition(seeds)

    def __str__(self) -> str:
        """As an entry of `--editions`."""
        return f"random:{self.seeds[0]}-{self.seeds[-1]}"


# Each side of the split has abilities that change the legal bets, ask a question, or do neither.
SEEN = ("rat", "ox", "rabbit", "dragon", "goat", "monkey", "rooster", "pig")
UNSEEN = ("tiger", "snake", "horse", "dog")
# The editions of unseen-cards-v0.
TRAINING, HELD_OUT = RandomEditions(range(128)), RandomEditions(range(1_000_000, 1_000_016))


class Score(NamedTuple):
    """One column of a task's results: a win rate against a table of one opponent."""

    opponent: str
    mandate: tuple[str, ...] | None = None
    """In place of the task's own."""


@dataclass(frozen=True)
class Task:
    """A protocol: a game, a budget and seeds to train with, and opponents and deals to score on."""

    name: str
    settings: Mapping[str, Any]
    """What to train on: keywords for any environment, or for `BatchEnv` if they hold `editions`."""
    scores: Mapping[str, Score]
    deals: int
    seed: int
    """Decides the deals."""
    samples: int = 2_000_000
    """The budget of a run, in decisions."""
    seeds: int = 5
    """The runs of a method. Their seeds count from 0."""

    def edition(self, cards: Edition | FilePath | None = None) -> Edition:
        """The edition that the task plays: the one given, with a pocket task's deck.

        Args:
            cards: An edition or its file. None is the house edition.
        """
        if "editions" in self.settings and as_edition(cards) != Edition.house():
            raise SettingError(f"{self.name} has its own editions, so leave out edition")
        return POCKETS[self.name].edition(cards) if self.name in POCKETS else as_edition(cards)

    def game_settings(self, cards: Edition | FilePath | None = None) -> dict[str, Any]:
        """Keywords for one game of the task, with its edition.

        Args:
            cards: As for `edition`.
        """
        rules = {name: value for name, value in self.settings.items() if name != "editions"}
        return rules | {"edition": self.edition(cards)}

    def measure(
        self, agent: Agent, edition: Edition, deals: int | None = None, only: str | None = None
    ) -> dict[str, Estimate]:
        """Score an agent.

        Args:
            agent: It is reseeded, and takes on the task's edition.
            edition: The cards, as for `edition`.
            deals: Play only so many of the task's deals.
            only: The name of one score, to leave out the others.

        Returns:
            A win rate for each of `scores`.
        """
        return {
            score: play_score(self, score, agent, edition, deals).win_rate_with_warning()
            for score in ([only] if only else self.scores)
        }


def play_score(task: Task, score: str, agent: Agent, cards: Edition, deals: int | None) -> Played:
    """The games of one of a task's scores. `deals` is as for `Task.measure`."""
    (opponent, mandate), settings = task.scores[score], task.game_settings(cards)
    settings |= {"mandate": mandate} if mandate else {}

    def play(edition: Edition, deals: int, seed: int) -> Played:
        agent.edition, rival = edition, make(opponent, task.seed, edition)
        return play_against(agent, rival, deals, seed, **settings | {"edition": edition})

    agent.reseed(task.seed)
    deals, before = deals or task.deals, agent.edition
    if "editions" not in task.settings:
        return play(settings["edition"], deals, task.seed)
    # The deals are shared among editions: some that were trained on, or the held-out ones.
    editions = (HELD_OUT if score == "unseen" else TRAINING[: len(HELD_OUT)])[:deals]
    with warnings.catch_warnings(action="ignore", category=EditionWarning):
        parts = [
            play(edition, len(range(number, deals, len(editions))), task.seed * 100 + number)
            for number, edition in enumerate(editions)
        ]
        agent.edition = before
    return Played.joined(parts)


_LADDER = {"greedy": Score("greedy"), "heuristic": Score("heuristic")}
_LONGER_LADDER = {name: Score(name) for name in ("greedy", "heuristic", "ppo", "master")}
_CARDS = {"seen": Score("heuristic"), "unseen": Score("heuristic")}
_SPLIT = {"seen": Score("heuristic"), "unseen": Score("heuristic", UNSEEN)}
_TWO: dict[str, Any] = {"players": 2, "episode": "game"}
_FOUR = _TWO | {"players": 4}
_ROUND = {"players": 2, "episode": "round"}
_SMALL = {**_ROUND, "mandate": ("goat",), "suits": ("fire", "earth", "wood"), "panda": "hungry"}

TASKS: Mapping[str, Task] = MappingProxyType(
    {
        name: Task(name, MappingProxyType(settings), MappingProxyType(scores), deals, seed)
        for name, settings, scores, deals, seed in (
            ("small-v0", _SMALL, _LADDER, 2000, 900_001),
            ("two-player-v0", _TWO, _LADDER, 2000, 900_002),
            ("four-player-v0", _FOUR, _LADDER, 1000, 900_003),
            ("unseen-mandates-v0", {**_ROUND, "mandate": SEEN}, _SPLIT, 2000, 900_004),
            *(
                (name, pocket.settings(), _LADDER, 2000, seed)
                for seed, (name, pocket) in enumerate(POCKETS.items(), 900_005)
            ),
            ("two-player-v1", _TWO, _LONGER_LADDER, 1000, 900_102),
            ("four-player-v1", _FOUR, _LONGER_LADDER, 500, 900_103),
            ("unseen-cards-v0", {**_TWO, "editions": TRAINING}, _CARDS, 1024, 900_104),
        )
    }
)


def task_named(name: str) -> Task:
    if not isinstance(name, str) or name.lower() not in TASKS:
        raise SettingError(unknown("task", name, TASKS))
    return TASKS[name.lower()]
